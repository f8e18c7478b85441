"""The receiving end of `status` and `tracks`, for `watch` and the demo."""

import queue
from typing import Any, NamedTuple

from paho.mqtt.client import Client, MQTTMessage

from edge.publish.address import Address
from edge.publish.client import Connection
from edge.publish.messages import topic

MOST_WAITING = 1000
"""When full, the socket is left unread, so a slow reader's memory stays flat."""


class Letter(NamedTuple):
    camera: str
    kind: str
    payload: bytes


class Inbox:
    """Receives once `connection` is opened. A `name` of + means every camera."""

    def __init__(self, address: Address, name: str) -> None:
        self._topics = [(topic(name, "status"), 1), (topic(name, "tracks"), 0)]
        self._letters: queue.Queue[Letter] = queue.Queue(MOST_WAITING)
        self.connection = Connection(address, self._subscribe)
        self.connection.client.on_message = self._receive

    def _subscribe(self) -> None:
        self.connection.client.subscribe(self._topics)

    def _receive(self, _: Client, __: Any, message: MQTTMessage) -> None:
        _root, camera, kind = message.topic.split("/")
        self._letters.put(Letter(camera, kind, bytes(message.payload)))

    def take(self, patience_s: float) -> Letter | None:
        try:
            return self._letters.get(timeout=patience_s)
        except queue.Empty:
            return None

    def close(self) -> None:
        self.connection.close()
