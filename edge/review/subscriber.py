"""The receiving end of MQTT, for `watch`, `fuse` and the demo."""

import queue
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage

from edge.publish.address import Address
from edge.publish.client import Connection
from edge.publish.messages import LARGEST_MESSAGE_BYTES, RETAINED, topic

MOST_WAITING = 1000
"""When full, the socket is left unread, so a slow reader's memory stays flat."""


class Letter(NamedTuple):
    camera: str
    kind: str
    payload: bytes
    arrived_s: float


class Inbox:
    """Receives once `connection` is opened. A `name` of + means every camera."""

    def __init__(
        self, address: Address, name: str, kinds: Sequence[str] = ("status", "tracks")
    ) -> None:
        self._topics = [(topic(name, kind), int(kind in RETAINED)) for kind in kinds]
        self._letters: queue.Queue[Letter] = queue.Queue(MOST_WAITING)
        self.connection = Connection(address, self._subscribe)
        self.connection.client.on_message = self._receive

    def _subscribe(self) -> None:
        self.connection.client.subscribe(self._topics)

    def _receive(self, _: Client, __: Any, message: MQTTMessage) -> None:
        _root, camera, kind = message.topic.split("/")
        if len(message.payload) <= LARGEST_MESSAGE_BYTES:
            self._letters.put(Letter(camera, kind, bytes(message.payload), time.monotonic()))

    def take(self, patience_s: float) -> Letter | None:
        try:
            return self._letters.get(timeout=patience_s)
        except queue.Empty:
            return None

    def close(self) -> None:
        self.connection.close()
