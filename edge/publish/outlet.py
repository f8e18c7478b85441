"""One name's messages, on their way to the broker, the recording and the page."""

import uuid
from contextlib import ExitStack, closing

import msgspec

from edge.config import Config
from edge.publish import encoding
from edge.publish.address import broker_address
from edge.publish.board import Noticeboard
from edge.publish.files import Recorder
from edge.publish.link import Link
from edge.publish.messages import Info, Tracks, topic


class Outlet:
    """Whatever it opens is closed by `stack`."""

    def __init__(self, config: Config, stack: ExitStack, live: bool) -> None:
        self.session = uuid.uuid4().hex[:12]
        self.board = Noticeboard(config.name, config.court)
        self._name, self._binary = config.name, config.encoding == "binary"
        self._link = self._recorder = None
        if address := broker_address(config.broker):
            self._link = link = Link(
                address, config.name, live=live, may_embed=config.broker is None
            )
            stack.push(lambda failure, *_: link.close(finished=failure is None))
        if config.record:
            self._recorder = stack.enter_context(closing(Recorder(config.record)))
        self._record("status", "online")  # the link announces its own status
        stack.callback(self._record, "status", "offline")

    @property
    def dropped(self) -> int:
        return self._link.dropped if self._link else 0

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

    def announce(self, info: Info) -> None:
        if info != self.board.latest.get("info"):
            self.send("info", info)
