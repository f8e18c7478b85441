"""One run from start to end: a source, the pipeline and the outputs."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import cv2
from msgspec import structs

from edge import profiles
from edge.capture.handover import as_live, read_ahead
from edge.capture.source import Source
from edge.config import FILE_BUDGET, Config
from edge.court.calibration import Calibration
from edge.court.keeping import Keeper
from edge.pacing import Pacer
from edge.publish.messages import Tracks
from edge.publish.outputs import Outputs, check_paths


class Session:
    """Making one checks every input and opens every output, which `stack` will close."""

    def __init__(
        self, config: Config, source: Source, stack: ExitStack, config_file: Path | None = None
    ) -> None:
        cv2.setNumThreads(1)  # its jobs here are too small to share out
        self._config, self._frames, self._keeper = config, source.frames, Keeper(config)
        inputs = (*source.files, config.model, config.detections, self._keeper.path, config_file)
        check_paths(config, filter(None, inputs))
        calibration = self._keeper.load()
        if calibration and calibration.projection.court and config.court == "auto":
            config = structs.replace(config, court=calibration.projection.court.name)
        self.pipeline = profiles.build(config, calibration)
        self.outputs = Outputs(self._config, profiles.named_court(config), stack, config.realtime)
        self.outputs.outlet.board.recalibrate = self._recalibrate
        if config.realtime or config.threads > 1:
            self._frames = stack.enter_context(
                closing((as_live if config.realtime else read_ahead)(source.frames))
            )

    def _recalibrate(self, calibration: Calibration | None) -> None:
        """From the page's thread. None goes back to finding the court automatically."""
        self._keeper.store(calibration)
        assert isinstance(self.pipeline.court, profiles.CourtStage)
        self.pipeline.court.metres = profiles.metres_finder(self._config, calibration)

    def play(self) -> Iterator[Tracks]:
        """Yields each frame's message once it has been published."""
        config = self._config
        pacer = Pacer(config.budget or FILE_BUDGET, config.budget)
        budgeted = config.profile == "live" and not config.detections
        for frame in self._frames:
            started_s = time.monotonic()
            tracks = self.pipeline.step(frame, pacer.budget)
            message = self.outputs.write(frame, tracks, pacer.budget if budgeted else None)
            if frame.captured_s is not None:
                pacer.finished(frame, time.monotonic() - started_s)
            yield message
