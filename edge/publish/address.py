"""Broker URLs."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from edge.config import Config
from edge.credentials import secret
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
    ca_file: Path | None = None
    cert_file: Path | None = None
    key_file: Path | None = None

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

    @property
    def secure(self) -> bool:
        return self.scheme in ("mqtts", "wss")

    def __str__(self) -> str:
        return f"{self.scheme}://{self.host}:{self.port}"


def broker_address(config: Config) -> Address | None:
    """Localhost when nothing is set; None for `none`."""
    if config.broker is None:
        return Address()
    if config.broker.lower() == "none":
        return None
    address = Address.parse(config.broker)
    if (config.ca_file or config.cert_file) and not address.secure:
        raise UserError("Certificates are for an mqtts:// or wss:// broker. Change its URL.")
    if config.password_file and not address.user:
        raise UserError("--password-file needs a user in the URL, as in mqtt://camera@host.")
    password = address.password or secret("broker-password", config.password_file)
    return replace(
        address,
        password=password if address.user else None,
        ca_file=config.ca_file,
        cert_file=config.cert_file,
        key_file=config.key_file,
    )
