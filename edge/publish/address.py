"""Broker URLs."""

from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from edge.errors import UserError

PORTS = {"mqtt": 1883, "mqtts": 8883, "ws": 80, "wss": 443}


@dataclass(frozen=True)
class Address:
    """Prints without its login."""

    scheme: str = "mqtt"
    host: str = "127.0.0.1"
    port: int = PORTS["mqtt"]
    path: str = ""
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, url: str) -> "Address":
        scheme, _, rest = url.strip().partition("://")
        # Split at the last @ first, so that / ? # and @ in a password cannot be read as the host.
        login, _, place = rest.rpartition("@")
        user, colon, password = login.partition(":")
        try:
            parts = urlsplit(f"{scheme}://{place}")
            if not parts.hostname or parts.port == 0:
                raise ValueError
            parts.hostname.encode("idna")
            port = parts.port or PORTS[parts.scheme]
        except (ValueError, KeyError):
            raise UserError(
                "The broker must be none, or a URL such as mqtt://user:password@host:1883 "
                "(or mqtts://, ws://, wss://)."
            ) from None
        return cls(
            parts.scheme,
            parts.hostname,
            port,
            parts.path,
            unquote(user) or None,
            unquote(password) if colon else None,
        )

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def broker_address(setting: str | None) -> Address | None:
    """Localhost when nothing is set; None for `none`."""
    if setting is None:
        return Address()
    return None if setting.lower() == "none" else Address.parse(setting)
