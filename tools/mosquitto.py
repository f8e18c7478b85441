"""A real Mosquitto on a free loopback port, for tests and measurements."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

PROGRAM = shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}:/usr/sbin")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@dataclass(frozen=True)
class Mosquitto:
    port: int
    process: "subprocess.Popen[bytes]"

    @property
    def url(self) -> str:
        return f"mqtt://127.0.0.1:{self.port}"


@contextmanager
def mosquitto(
    settings: str = "allow_anonymous true", port: int | None = None
) -> Iterator[Mosquitto]:
    if PROGRAM is None:
        raise SystemExit("This needs Mosquitto: apt install mosquitto")
    port = port or free_port()
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "mosquitto.conf"
        file.write_text(
            f"user {getpass.getuser()}\nset_tcp_nodelay true\nlistener {port} "
            f"127.0.0.1\n{settings}\n"
        )
        with subprocess.Popen([PROGRAM, "-c", file], stderr=subprocess.DEVNULL) as process:
            try:
                while process.poll() is None:
                    with socket.socket() as probe:
                        if probe.connect_ex(("127.0.0.1", port)) == 0:
                            break
                    time.sleep(0.01)
                else:
                    raise RuntimeError(f"Mosquitto refused its settings: {settings}")
                yield Mosquitto(port, process)
            finally:
                process.kill()
