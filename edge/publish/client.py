"""A connection to a broker that keeps itself up, for publishers and subscribers alike."""

import logging
import socket
import ssl
import sys
import threading
import uuid
from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client
from paho.mqtt.enums import CallbackAPIVersion
from paho.mqtt.reasoncodes import ReasonCode

from edge.errors import UserError
from edge.publish.address import Address

log = logging.getLogger(__name__)

CONNECT_S = 5.0
KEEPALIVE_S = 5
NO_ANSWER = "no MQTT broker answers there"


def _cause(error: BaseException | None) -> str:
    return str(getattr(error, "strerror", None) or error or NO_ANSWER)


def _tls(address: Address) -> ssl.SSLContext:
    try:
        context = ssl.create_default_context(cafile=address.ca_file)
        if address.cert_file:
            context.load_cert_chain(address.cert_file, address.key_file, password="")
    except OSError as error:
        files = ", ".join(
            str(f) for f in (address.ca_file, address.cert_file, address.key_file) if f
        )
        raise UserError(
            f"Cannot use {files}: {error.strerror}. Give PEM files, the key without a passphrase."
        ) from None
    return context


class Connection:
    def __init__(self, address: Address, on_connect: Callable[[], None]) -> None:
        self.address = address
        self.connected = threading.Event()
        self._answered = threading.Event()
        self._refusal = NO_ANSWER
        self._on_connect = on_connect
        self._persisting = False
        self.client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id=f"courtside{uuid.uuid4().hex[:14]}",
            transport="websockets" if address.scheme.startswith("ws") else "tcp",
        )
        client.ws_set_options(address.path or "/mqtt")
        if address.secure:
            client.tls_set_context(_tls(address))
        client.username_pw_set(address.user, address.password)
        client.reconnect_delay_set(1, 1)
        client.suppress_exceptions = True  # or one bad callback would end the network thread
        client.connect_timeout = CONNECT_S
        client.on_connect, client.on_disconnect = self._connected, self._disconnected
        client.on_connect_fail = lambda *_: self._refused(_cause(sys.exc_info()[1]))

    def _refused(self, refusal: str) -> None:
        before, self._refusal = self._refusal, refusal
        if self._persisting and refusal != before:
            log.warning(
                "Cannot use the broker at %s: %s. Trying again until it can.", self.address, refusal
            )
        self._answered.set()

    def _connected(self, client: Client, _: Any, __: Any, reason: ReasonCode, ___: Any) -> None:
        if reason.is_failure:
            self._refused(f"it refused the connection ({reason})")
        else:
            if isinstance(link := client.socket(), socket.socket):
                link.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._on_connect()
            self._refusal = NO_ANSWER
            self.connected.set()
        self._answered.set()

    def _disconnected(self, _: Client, __: Any, ___: Any, reason: ReasonCode, ____: Any) -> None:
        if self.connected.is_set() and reason.is_failure:
            log.warning("Lost the broker at %s; trying again.", self.address)
        self.connected.clear()
        self._answered.set()

    def open(self) -> None:
        """Connect now, or say why not."""
        try:
            self.client.connect(self.address.host, self.address.port, KEEPALIVE_S)
        except OSError as error:
            self._refusal = _cause(error)
        else:
            self.client.loop_start()
            self._answered.wait(CONNECT_S)
        if not self.connected.is_set():
            self.close()
            raise UserError(
                f"Cannot use the broker at {self.address}: {self._refusal}. "
                "Check the address and the login, or give another with --broker."
            )
        self._persisting = True

    def open_when_possible(self, patience_s: float = 0) -> None:
        self._persisting = True
        self.client.connect_async(self.address.host, self.address.port, KEEPALIVE_S)
        self.client.loop_start()
        self._answered.wait(patience_s)

    def close(self) -> None:
        self.client.disconnect()
        # paho waits for ever on a stalled socket, so the waiting is left to a daemon thread.
        stopping = threading.Thread(target=self.client.loop_stop, daemon=True)
        stopping.start()
        stopping.join(0.2)
