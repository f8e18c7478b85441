"""Opens every output that the settings ask for, and feeds each the same message."""

from contextlib import ExitStack, closing

from edge.config import Config
from edge.layouts import Court
from edge.publish.messages import Tracks
from edge.publish.mot import MotWriter
from edge.publish.outlet import Outlet
from edge.publish.publisher import Publisher
from edge.publish.render import Renderer, check_suffix
from edge.values import Frame, TrackSet


class Outputs:
    """Whatever it opens is closed by `stack`."""

    def __init__(self, config: Config, court: Court | None, stack: ExitStack, live: bool) -> None:
        if config.render:
            check_suffix(config.render)
        self.outlet = Outlet(config, stack, live)
        self.publisher = Publisher(config, court, self.outlet)
        self._mot = stack.enter_context(closing(MotWriter(config.mot))) if config.mot else None
        self._renderer = (
            stack.enter_context(closing(Renderer(config.render))) if config.render else None
        )

    def write(self, frame: Frame, tracks: TrackSet, budget: float | None) -> Tracks:
        message = self.publisher.publish(frame, tracks, budget)
        self.outlet.board.scene = frame, message, tracks.court.projection
        if self._mot:
            self._mot.write(message)
        if self._renderer:
            self._renderer.write(frame, message, tracks.court.projection)
        return message
