"""One name's messages, on their way to the broker, the recording and the page."""

import logging
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing

import msgspec

from edge.config import Config
from edge.publish import encoding
from edge.publish.address import broker_address
from edge.publish.board import Noticeboard
from edge.publish.health import HealthMeter
from edge.publish.link import Link
from edge.publish.messages import Event, Info, Tracks, topic
from edge.publish.recorder import Recorder
from edge.publish.recordings import Entry

log = logging.getLogger(__name__)


class Outlet:
    """Whatever it opens is closed by `stack`."""

    def __init__(self, config: Config, stack: ExitStack, live: bool) -> None:
        self.session = uuid.uuid4().hex[:12]
        self.board = Noticeboard(config.name, config.court)
        self.health = HealthMeter()
        self.listener: Callable[[Entry], None] | None = None
        self._name, self._binary = config.name, config.encoding == "binary"
        self._link = self._recorder = None
        self._recording_trouble: str | None = None
        if address := broker_address(config):
            self._link = link = Link(
                address, config.name, live=live, may_embed=config.broker is None
            )
            stack.push(lambda failure, *_: link.close(finished=failure is None))
        if config.record:
            stack.callback(self._notice_recorder)
            recorder = Recorder(config.record, config.name, config.record_quota, live)
            self._recorder = stack.enter_context(closing(recorder))
        self._record("status", "online")  # the link announces its own status
        stack.callback(self._record, "status", "offline")

    @property
    def is_own_broker(self) -> bool:
        return bool(self._link and self._link.embeds)

    def _record(self, kind: str, message: object) -> None:
        if self._recorder:
            self._recorder.write(topic(self._name, kind), message)

    def send(self, kind: str, message: object) -> None:
        if self._link:
            if isinstance(message, Tracks) and self._binary:
                self._link.send(kind, encoding.pack(message))
            else:
                self._link.send(kind, msgspec.json.encode(message))
        self._record(kind, message)
        self.board.latest[kind] = message
        if self.listener:
            self.listener(Entry(self._name, kind, message))
        if isinstance(message, Tracks) and self._notice_recorder():
            self.send("events", Event("recording-stopped", message.frame, message.t))

    def _notice_recorder(self) -> bool:
        """Whether it has just stopped."""
        before = self._recording_trouble
        self._recording_trouble = trouble = self._recorder.trouble if self._recorder else None
        if trouble and not before:
            log.warning(
                "Recording has stopped, and tracking goes on: %s. Make room on the disk.", trouble
            )
        elif before and not trouble:
            log.info("Recording again.")
        return bool(trouble and not before)

    def announce(self, info: Info) -> None:
        if info != self.board.latest.get("info"):
            self.send("info", info)

    def report_health(
        self, dropped_frames: int, budget: float | None, no_signal: bool = False
    ) -> None:
        if self.health.due:
            troubles = {
                "no-signal": no_signal,
                "no-broker": self._link and not self._link.connected,
                "not-recording": self._recording_trouble,
            }
            dropped = self._link.dropped if self._link else 0
            present = [trouble for trouble, found in troubles.items() if found]
            self.send("health", self.health.report(dropped_frames, dropped, budget, present))
