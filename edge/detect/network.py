"""Runs a `.tflite` model on one window of a picture."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from edge.arrays import Floats, Image
from edge.body import JOINT_COUNT, LIMBS, STRIDE_PX
from edge.detect.windows import Window
from edge.errors import UserError
from edge.litert import Interpreter, bundled, quiet_stderr
from edge.picture import Picture

HEATMAPS, FIELDS = JOINT_COUNT + 1, 2 * len(LIMBS)
OWN_OUTPUTS = ("joints", "fields", "people", "box")
PERSON, PLAYING, REFEREE, FLOOR = range(4)
"""The channels of `Maps.people`."""
PROBE_SIZE = (112, 80)
MOST_SIZES = 3
"""Resizing an interpreter costs a quarter of a window, and making one a whole window."""


@dataclass(frozen=True)
class Map:
    """A (rows, columns, channels) output. Indexing converts only the cells asked for."""

    raw: Any
    scale: float = 1
    zero: float = 0

    def __getitem__(self, index: Any) -> Floats:
        return (self.raw[index].astype(np.float32) - self.zero) * self.scale


@dataclass(frozen=True)
class Maps:
    window: Window
    joints: Map
    fields: Map
    people: Map | None = None  # a plain OpenPose model has neither this nor `box`
    box: Map | None = None


class Network:
    """Our own model, or a plain OpenPose one that takes BGR from 0 to 255."""

    def __init__(self, model: Path | None, threads: int) -> None:
        path = model or bundled("courtside.tflite")
        self._model, self._threads = path.read_bytes(), threads
        self._interpreters: dict[tuple[int, int], Interpreter] = {}
        try:
            with quiet_stderr():
                probe = self._interpreter(PROBE_SIZE)
            self._outputs = _find_outputs(probe)
            (self._input,) = probe.get_input_details()
        except (ValueError, RuntimeError):
            raise UserError(
                f"{path} is not a model that Courtside can run. Give a .tflite file that takes a "
                "colour "
                f"image of any size and returns {HEATMAPS} heatmaps and {FIELDS} affinity fields "
                "at stride "
                f"{STRIDE_PX}, or leave --model out."
            ) from None
        self._interpreters.clear()  # no window is the probe's size
        self.has_person_heads = len(self._outputs) == len(OWN_OUTPUTS)

    def _interpreter(self, size: tuple[int, int]) -> Interpreter:
        kept = self._interpreters
        if size not in kept:
            if len(kept) < MOST_SIZES:
                interpreter = Interpreter(model_content=self._model, num_threads=self._threads)
            else:  # the nearest in area, so that only one of them ever grows large
                nearest = min(
                    kept, key=lambda other: abs(math.log(math.prod(other) / math.prod(size)))
                )
                interpreter = kept.pop(nearest)
            interpreter.resize_tensor_input(
                interpreter.get_input_details()[0]["index"], (1, size[1], size[0], 3)
            )
            interpreter.allocate_tensors()
            kept[size] = interpreter
        return kept[size]

    def _feed(self, rgb: Image, tensor: Any) -> None:
        scale, zero = self._input["quantization"]
        if not self.has_person_heads:
            tensor[:] = np.rint(rgb[..., ::-1] / scale + zero) if scale else rgb[..., ::-1]
        elif scale:
            np.bitwise_xor(rgb, 128, out=tensor.view(np.uint8))  # minus 128, in one pass
        else:
            tensor[:] = rgb - np.float32(128)

    def run(self, picture: Picture, window: Window) -> Maps:
        interpreter = self._interpreter(window.size)
        self._feed(
            picture.rgb(window.region, window.size), interpreter.tensor(self._input["index"])()[0]
        )
        interpreter.invoke()
        maps = []
        for output in self._outputs:
            scale, zero = output["quantization"]
            maps.append(Map(interpreter.get_tensor(output["index"])[0], scale or 1, zero))
        if len(maps) == 1:
            parts = np.split(maps[0].raw, [HEATMAPS], axis=2)
            maps = [Map(part, maps[0].scale, maps[0].zero) for part in parts]
        return Maps(window, *maps)


def _find_outputs(probe: Interpreter) -> list[dict[str, Any]]:
    probe.invoke()
    outputs = sorted(probe.get_output_details(), key=lambda output: output["shape"][-1])
    if len(outputs) == len(OWN_OUTPUTS) and probe.get_signature_list():
        named = probe.get_signature_runner().get_output_details()
        outputs = [named[name] for name in OWN_OUTPUTS if name in named]
    channels = [int(output["shape"][-1]) for output in outputs]
    cells = [PROBE_SIZE[1] // STRIDE_PX, PROBE_SIZE[0] // STRIDE_PX]
    known = ([HEATMAPS, FIELDS, 4, 4], [HEATMAPS, FIELDS], [HEATMAPS + FIELDS])
    if channels not in known or any(list(output["shape"][1:-1]) != cells for output in outputs):
        raise ValueError("not OpenPose's outputs")
    return outputs
