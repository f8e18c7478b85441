"""The publisher's side of MQTT: availability, retained state and a bounded backlog."""

import logging
import socket
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from paho.mqtt.client import MQTT_ERR_QUEUE_SIZE

from edge.errors import CourtsideError
from edge.publish.address import Address
from edge.publish.client import Connection
from edge.publish.messages import ACKNOWLEDGED, RETAINED, topic

if TYPE_CHECKING:
    from edge.publish.embedded import EmbeddedBroker

log = logging.getLogger(__name__)

MOST_UNWRITTEN = 16
MOST_UNACKNOWLEDGED = 2000
FILE_PATIENCE_S, LIVE_PATIENCE_S = 30.0, 0.5
FIRST_TRY_S = 2.0


class Link:
    """A file's link waits for the broker, and so loses nothing. A live one drops and counts."""

    def __init__(self, address: Address, name: str, *, live: bool, may_embed: bool) -> None:
        self.dropped = 0
        self._name, self._live = name, live
        self._retained = {"status": b"online"}
        self._unwritten = 0
        self._embedded: EmbeddedBroker | None = None
        self._connection = Connection(address, self._restore)
        self._client = client = self._connection.client
        client.will_set(topic(name, "status"), "offline", 1, retain=True)
        client.max_queued_messages_set(MOST_UNACKNOWLEDGED)
        client.max_inflight_messages_set(0)  # no limit, which keeps events in order with tracks
        if may_embed:
            # Before every attempt, because the broker may have been another run's embedded one.
            client.on_pre_connect = lambda *_: self._embed_if_absent(address)
        if live:  # a box starts before its network, and its broker may come later still
            self._connection.open_when_possible(FIRST_TRY_S)
        else:
            self._connection.open()

    @property
    def connected(self) -> bool:
        return self._connection.connected.is_set()

    @property
    def embeds(self) -> bool:
        return self._embedded is not None

    def _embed_if_absent(self, address: Address) -> None:
        try:
            socket.create_connection((address.host, address.port), 1).close()
        except OSError:
            from edge.publish.embedded import EmbeddedBroker  # slow to import, and seldom needed

            with suppress(OSError):  # another run took the port first, and will serve
                self._embedded = EmbeddedBroker(address)
                log.info("No broker was running, so an embedded one is listening on %s.", address)

    def _restore(self) -> None:
        for kind, payload in list(self._retained.items()):
            self._client.publish(topic(self._name, kind), payload, 1, retain=True)

    def _has_room(self) -> bool:
        """paho queues QoS 0 without limit, so the limit is kept here."""
        if not self._client.want_write():
            self._unwritten = 0
        return self._connection.connected.is_set() and self._unwritten < MOST_UNWRITTEN

    def _gone(self) -> CourtsideError:
        return CourtsideError(
            f"The broker at {self._connection.address} stopped taking messages. Restart it and "
            "run again."
        )

    def send(self, kind: str, payload: bytes) -> None:
        if kind in RETAINED:
            self._retained[kind] = payload
        deadline_s = time.monotonic() + FILE_PATIENCE_S
        while not (room := self._has_room()) and not self._live:
            if time.monotonic() > deadline_s:
                raise self._gone()
            time.sleep(0.001)
        if kind in RETAINED and not self.connected:
            return  # the latest is restored on connecting, and an older one must not follow it
        if room or kind in ACKNOWLEDGED:
            self._unwritten += 1
            sent = self._client.publish(
                topic(self._name, kind), payload, int(kind in ACKNOWLEDGED), kind in RETAINED
            )
            self.dropped += sent.rc == MQTT_ERR_QUEUE_SIZE
        else:
            self.dropped += 1

    def close(self, finished: bool) -> None:
        """The answer to `offline` shows that everything before it has arrived too."""
        must_arrive = finished and not self._live
        status, client = topic(self._name, "status"), self._client
        confirmed: set[int | bytes] = set()
        self._retained["status"] = b"offline"
        if self._embedded:  # our broker ends with us, so wait until it has passed the message on
            client.on_message = lambda _, __, message: confirmed.add(bytes(message.payload))
            client.subscribe(status)
        else:
            client.on_publish = lambda _, __, number, *___: confirmed.add(number)
        awaited = {b"offline", client.publish(status, "offline", 1, retain=True).mid}
        patience_s = FILE_PATIENCE_S if must_arrive else LIVE_PATIENCE_S * self.connected
        deadline_s = time.monotonic() + patience_s
        while not (arrived := awaited & confirmed) and time.monotonic() < deadline_s:
            time.sleep(0.002)
        self._connection.close()
        if self._embedded:
            self._embedded.close(max(deadline_s - time.monotonic(), 0))
        if must_arrive and not arrived:
            raise self._gone()
