"""An MQTT broker inside the process, for a machine that has none."""

import asyncio
import logging
import threading
from contextlib import suppress

from amqtt.broker import Broker
from amqtt.errors import BrokerError

from edge.publish.address import Address

STOP_S = 1.0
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


class EmbeddedBroker:
    """Raises OSError when the port is taken."""

    def __init__(self, address: Address) -> None:
        for chatty in ("amqtt", "transitions", "asyncio"):
            logging.getLogger(chatty).setLevel(logging.CRITICAL)
        self._loop = asyncio.new_event_loop()
        try:
            self._broker = self._loop.run_until_complete(self._start(address))
        except BrokerError as error:
            self._loop.close()
            raise OSError(f"cannot listen on {address}") from error
        threading.Thread(target=self._loop.run_forever, name="broker", daemon=True).start()

    @staticmethod
    async def _start(address: Address) -> Broker:
        broker = _Broker(
            {
                "listeners": {"default": {"type": "tcp", "bind": f"{address.host}:{address.port}"}},
                "plugins": {
                    "amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}
                },
            }
        )
        await broker.start()
        return broker

    def close(self) -> None:
        async def stop() -> None:
            with suppress(asyncio.TimeoutError):  # a subscriber that has stopped reading
                await asyncio.wait_for(self._broker.shutdown(), STOP_S)

        asyncio.run_coroutine_threadsafe(stop(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
