"""An MQTT broker inside the process, for a machine that has none."""

import asyncio
import logging
import threading
from concurrent.futures import Future
from contextlib import suppress

from amqtt.broker import Broker

from edge.publish.address import Address

STOP_S = 0.2
STALLED_S, CHECK_S = 10.0, 0.25


class _Broker(Broker):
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

        watching = asyncio.ensure_future(hang_up_if_stalled())
        try:
            await super().stream_connected(reader, writer, listener_name)
        finally:
            watching.cancel()
            writer.close()


class EmbeddedBroker:
    """Raises OSError when the port is taken."""

    def __init__(self, address: Address) -> None:
        for chatty in ("amqtt", "transitions", "asyncio"):
            logging.getLogger(chatty).setLevel(logging.CRITICAL)
        self._listening: Future[None] = Future()
        self._stop: Future[None] = Future()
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
        await asyncio.wrap_future(self._stop)
        with suppress(asyncio.TimeoutError):  # it waits for subscribers, who need not leave
            await asyncio.wait_for(broker.shutdown(), STOP_S)

    def close(self) -> None:
        self._stop.set_result(None)
        self._thread.join(5 * STOP_S)
