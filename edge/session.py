"""One run from start to end: a source, the pipeline and the outputs."""

import time
from collections.abc import Iterator
from contextlib import ExitStack, closing
from pathlib import Path

import cv2

from edge import profiles
from edge.capture.handover import as_live, read_ahead
from edge.capture.source import Source
from edge.config import FILE_BUDGET, Config
from edge.court.layouts import SIZES_M
from edge.pacing import Pacer
from edge.publish.messages import Tracks
from edge.publish.outputs import Outputs, check_paths


class Session:
    """Making one checks every input and opens every output, which `stack` will close."""

    def __init__(
        self, config: Config, source: Source, stack: ExitStack, config_file: Path | None = None
    ) -> None:
        cv2.setNumThreads(1)  # its jobs here are too small to share out
        check_paths(
            config, filter(None, (*source.files, config.model, config.detections, config_file))
        )
        self._config, self._frames = config, source.frames
        self.pipeline = profiles.build(config)
        self.outputs = Outputs(config, SIZES_M.get(config.court), stack)
        if config.realtime or config.threads > 1:
            self._frames = stack.enter_context(
                closing((as_live if config.realtime else read_ahead)(source.frames))
            )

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
