"""A long live run with cuts and reconnections: memory and time per frame must stay flat.

A real broadcast with cuts is sent over TCP as fast as it is taken, and hung up on after each pass.
Mosquitto is restarted now and then. Every frame is processed.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import io
import logging
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import psutil

from edge.capture.opening import open_source
from edge.capture.source import Source
from edge.config import Config
from edge.session import Session
from edge.values import Frame
from tools.footage import CLIP
from tools.mosquitto import free_port, mosquitto

FPS, PARTS = 30, 10


def as_transport_stream(video: Path) -> bytes:
    packed = io.BytesIO()
    with av.open(str(video)) as source, av.open(packed, "w", "mpegts") as output:
        stream = output.add_stream_from_template(source.streams.video[0])
        for packet in source.demux(video=0):
            if packet.dts is not None:
                packet.stream = stream
                output.mux(packet)
    return packed.getvalue()


def serve(server: socket.socket, content: bytes) -> None:
    while True:
        with server.accept()[0] as client, suppress(OSError):
            client.sendall(content)


def at_broadcast_times(frames: Iterator[Frame]) -> Iterator[Frame]:
    """They come many times faster than life, so they are given the times that they stand for."""
    return (replace(frame, time_s=frame.number / FPS, captured_s=None) for frame in frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=200_000)
    parser.add_argument("--budget", type=float)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    arguments = parser.parse_args()
    logging.disable(logging.WARNING)
    port, rows = free_port(), []
    with ExitStack() as stack:
        server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        threading.Thread(
            target=serve, args=[server, as_transport_stream(arguments.data / CLIP)], daemon=True
        ).start()
        stream = open_source(f"tcp://127.0.0.1:{server.getsockname()[1]}")
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        config = Config(
            broker=f"mqtt://127.0.0.1:{port}",
            threads=1,
            budget=arguments.budget,
            record=folder,
            record_quota=0.02,
            observations=True,
        )
        broker = stack.enter_context(ExitStack())
        broker.enter_context(mosquitto(port=port))
        messages = Session(config, Source(at_broadcast_times(stream.frames)), stack).play()
        for part in range(1, PARTS + 1):
            broker.close()
            broker.enter_context(mosquitto(port=port))
            started_s, count = time.process_time(), arguments.frames // PARTS
            for _ in range(count):
                next(messages)
            rows.append(
                (
                    1000 * (time.process_time() - started_s) / count,
                    psutil.Process().memory_info().rss / 1e6,
                )
            )
            print(
                f"{part * count} frames: {rows[-1][0]:.2f} ms a frame, {rows[-1][1]:.1f} MB",
                flush=True,
            )
    ms, mb = np.array(rows[-1]) / rows[0] - 1
    print(f"last tenth against the first: time {ms:+.1%}, memory {mb:+.1%}")


if __name__ == "__main__":
    main()
