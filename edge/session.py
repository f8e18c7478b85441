"""One camera's run from start to end: a source, the pipeline and the outputs."""

import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

import cv2
from msgspec import structs

from edge import profiles
from edge.capture.handover import handed_over
from edge.capture.signal import SignalJudge
from edge.capture.source import Source
from edge.config import Config
from edge.court.calibration import Calibration
from edge.court.keeping import Keeper
from edge.pacing import Pacer
from edge.publish.messages import Tracks
from edge.publish.outputs import Outputs
from edge.publish.paths import check_paths
from edge.service import Watchdog
from edge.values import NO_TRACKS, Frame


def inputs_of(config: Config, source: Source, config_file: Path | None) -> list[Path]:
    return [*source.files, *config.input_files, *filter(None, (Keeper(config).path, config_file))]


class Session:
    """Making one checks every input and opens every output, which `stack` will close."""

    def __init__(
        self, config: Config, source: Source, stack: ExitStack, config_file: Path | None = None
    ) -> None:
        cv2.setNumThreads(1)  # its jobs here are too small to share out
        check_paths([config], inputs_of(config, source, config_file))
        self._config, self._keeper = config, Keeper(config)
        calibration = self._keeper.load()
        if calibration and calibration.projection.court and config.court == "auto":
            config = structs.replace(config, court=calibration.projection.court.name)
        self.pipeline = profiles.build(config, calibration)
        live = source.live or config.realtime
        self.outputs = Outputs(self._config, profiles.named_court(config), stack, live)
        self.boards = [self.outputs.outlet.board]
        self.boards[0].recalibrate = self._recalibrate
        self._frames = handed_over(source, config.realtime, config.threads, stack)
        self._signal = SignalJudge()
        self._pacer = Pacer(config.file_budget, config.budget)

    def _recalibrate(self, calibration: Calibration | None) -> None:
        """From the page's thread. None goes back to finding the court automatically."""
        self._keeper.store(calibration)
        assert isinstance(self.pipeline.court, profiles.CourtStage)
        self.pipeline.court.metres = profiles.metres_finder(self._config, calibration)

    def play(
        self, watchdog: Watchdog | None = None, stop: threading.Event | None = None
    ) -> Iterator[Tracks]:
        """Yields each frame's message once it has been published."""
        watchdog = watchdog or Watchdog()
        for frame in self._frames:
            if stop and stop.is_set():
                break
            watchdog.feed(self)
            was_lost = self._signal.lost
            self._signal.judge(frame, self.pipeline.people)
            if self._signal.lost != was_lost:
                ended = self.pipeline.end_all() if self._signal.lost else ()
                self.outputs.publisher.signal(self._signal.lost, frame, ended)
            if frame:
                yield self._process(frame)
            else:
                self.outputs.publisher.idle()
        watchdog.release(self)

    def _process(self, frame: Frame) -> Tracks:
        config, budget, started_s = self._config, self._pacer.budget, time.monotonic()
        tracks = NO_TRACKS if self._signal.lost else self.pipeline.step(frame, budget)
        budgeted = config.profile == "live" and not config.detections
        message = self.outputs.write(frame, tracks, budget if budgeted else None)
        if frame.captured_s is not None and not self._signal.lost:
            self._pacer.finished(frame, time.monotonic() - started_s)
        return message
