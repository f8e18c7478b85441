"""The receiving end of `tracks`, for `watch` and the demo."""

from collections.abc import Callable
from typing import Any

from paho.mqtt.client import Client, MQTTMessage

from edge.publish.address import Address
from edge.publish.client import Connection
from edge.publish.messages import topic


def subscribe(
    address: Address, name: str, receive: Callable[[str, str, bytes], None]
) -> Connection:
    """`receive` gets the camera's name, the kind of message and the payload, in paho's thread."""

    def on_connect() -> None:
        connection.client.subscribe([(topic(name, "status"), 1), (topic(name, "tracks"), 0)])

    def on_message(_: Client, __: Any, message: MQTTMessage) -> None:
        _root, camera, kind = message.topic.split("/")
        receive(camera, kind, bytes(message.payload))

    connection = Connection(address, on_connect)
    connection.client.on_message = on_message
    return connection
