"""An MQTT broker inside the process, for a machine that has none."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from amqtt.broker import Broker

from edge.publish.address import Address

STOP_S, POLL_S = 0.2, 0.005
STALLED_S, CHECK_S = 10.0, 0.25


class _Broker(Broker):
    def __init__(self, config: dict[str, Any]) -> None:
        super().__init__(config)
        self._writers: set[asyncio.StreamWriter] = set()

    async def see_everyone_off(self) -> None:
        """Closing a socket at once would lose what a slow subscriber has yet to read."""
        while any(
            getattr(task.get_coro(), "__name__", "") == "mqtt_publish"
            for task in asyncio.all_tasks()
        ):
            await asyncio.sleep(POLL_S)
        leaving = set(self._writers)
        for writer in leaving:
            with suppress(OSError):
                writer.write_eof()
        while leaving & self._writers:
            await asyncio.sleep(POLL_S)

    async def stream_connected(
        self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter, listener_name: str
    ) -> None:
        """amqtt queues without limit for a subscriber who stops reading, so one is hung up on."""

        async def hang_up_if_stalled() -> None:
            stalled_s = 0.0
            while stalled_s < STALLED_S:
                await asyncio.sleep(CHECK_S)
                stalled_s = stalled_s + CHECK_S if writer.transport.get_write_buffer_size() else 0
            writer.transport.abort()

        self._writers.add(writer)
        watching = asyncio.ensure_future(hang_up_if_stalled())
        try:
            await super().stream_connected(reader, writer, listener_name)
        finally:
            self._writers.discard(writer)
            watching.cancel()
            writer.close()


class EmbeddedBroker:
    """Raises OSError when the port is taken."""

    def __init__(self, address: Address) -> None:
        for chatty in ("amqtt", "transitions", "asyncio"):
            logging.getLogger(chatty).setLevel(logging.CRITICAL)
        self._listening: Future[None] = Future()
        self._stop: Future[float] = Future()
        self._thread = threading.Thread(
            target=asyncio.run, args=[self._serve(address)], daemon=True
        )
        self._thread.start()
        self._listening.result()

    async def _serve(self, address: Address) -> None:
        try:
            broker = _Broker(
                {
                    "listeners": {
                        "default": {"type": "tcp", "bind": f"{address.host}:{address.port}"}
                    },
                    "plugins": {
                        "amqtt.plugins.authentication.AnonymousAuthPlugin": {
                            "allow_anonymous": True
                        }
                    },
                }
            )
            await broker.start()
        except Exception as error:
            self._listening.set_exception(OSError(f"cannot listen on {address}: {error}"))
            return
        self._listening.set_result(None)
        patience_s = await asyncio.wrap_future(self._stop)
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(broker.see_everyone_off(), patience_s)
        with suppress(asyncio.TimeoutError):  # it waits for those who would not leave
            await asyncio.wait_for(broker.shutdown(), STOP_S)

    def close(self, patience_s: float = STOP_S) -> None:
        """Subscribers get that long to read what they have been sent."""
        self._stop.set_result(patience_s)
        self._thread.join(patience_s + 5 * STOP_S)
