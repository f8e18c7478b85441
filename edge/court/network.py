"""Runs the court network on a whole picture."""

import numpy as np

from edge.arrays import Floats
from edge.court.sighting import COURT_INPUT_PX, OUTPUTS, Sighting, read_sighting
from edge.geometry import scaling
from edge.litert import Interpreter, bundled, quiet_stderr
from edge.picture import Picture


def fitted_size(size_px: tuple[int, int]) -> tuple[int, int]:
    """The picture's size in the network's input, whose remainder stays black."""
    shrink = min(COURT_INPUT_PX[0] / size_px[0], COURT_INPUT_PX[1] / size_px[1])
    width, height = (max(round(side * shrink / 4) * 4, 4) for side in size_px)
    return width, height


def source_to_input(size_px: tuple[int, int]) -> Floats:
    return scaling(*np.divide(fitted_size(size_px), size_px))


class CourtNetwork:
    def __init__(self) -> None:
        with quiet_stderr():
            self._run = Interpreter(str(bundled("court.tflite"))).get_signature_runner()
            self._run(image=np.zeros((1, *COURT_INPUT_PX[::-1], 3), np.int8))
        details = self._run.get_output_details()
        self._quantisation = {name: details[name]["quantization"] for name in OUTPUTS}

    def look(self, picture: Picture) -> Sighting:
        width, height = size = fitted_size(picture.size_px)
        image = np.zeros((1, *COURT_INPUT_PX[::-1], 3), np.uint8)
        image[0, :height, :width] = picture.rgb(picture.whole, size)
        raw = self._run(image=(image ^ 128).view(np.int8))
        return read_sighting(
            *(
                (raw[k][0] - np.float32(zero)) * step
                for k, (step, zero) in self._quantisation.items()
            )
        )
