"""Helpers that several test modules share."""

import json
import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest

from edge.layouts import FIBA
from edge.picture import Picture
from edge.projection import Projection
from edge.publish.address import Address
from edge.publish.client import Connection
from edge.track.observer import CLASS_VECTORS
from edge.values import CourtView, Detections, Frame, Motion, Observations, People
from tools import streams
from tools.mosquitto import free_port

ROOT = Path(__file__).parents[1]
SIZE = (1280, 720)
STILL = Motion(np.eye(3))


def require(present, reason):
    """A user's machine may lack it; CI may not."""
    if not present:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(path):
    found = ROOT.parent / "shared" / path
    require(found.exists(), f"needs ../shared/{path}")
    return found


def command(*arguments):
    return [sys.executable, "-m", "edge", *map(str, arguments)]


def courtside(*arguments, cwd=None):
    return subprocess.run(command(*arguments), capture_output=True, text=True, timeout=120, cwd=cwd)


@contextmanager
def running(*arguments, **options):
    with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True, **options) as run:
        try:
            yield run
        finally:
            run.kill()


@contextmanager
def serving(*arguments, host="127.0.0.1"):
    """Yields the address of a command's page, once it answers."""
    port = free_port()
    with running(*arguments, "--web", f"{host}:{port}") as run:
        while "The page is at" not in (line := run.stderr.readline()):
            assert line, "the command ended"
        yield f"http://127.0.0.1:{port}"


def certificate_in(folder):
    """Self-signed for 127.0.0.1; and its key."""
    certificate, key = folder / "cert.pem", folder / "key.pem"
    request = "openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=test"
    request += " -addext subjectAltName=IP:127.0.0.1"
    subprocess.run(
        [*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    return certificate, key


def stream_server(kind, video, folder):
    require(streams.FFMPEG, "needs ffmpeg")
    require(kind != "rtsp" or streams.has_rtsp_server(), "needs GStreamer's RTSP server")
    return streams.streaming(kind, video, folder)


def projection_of(court_to_image, size=SIZE, court=FIBA, lens=None):
    return Projection(np.linalg.inv(court_to_image), size, court, lens)


def wait_until(condition, seconds=15):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.01)


@contextmanager
def listening(url):
    """Yields the list into which everything on the broker arrives."""
    received, subscribed = [], []
    connection = Connection(
        Address.parse(url), lambda: connection.client.subscribe("courtside/#", 1)
    )
    connection.client.on_message = lambda _, __, message: received.append(message)
    connection.client.on_subscribe = lambda *_: subscribed.append(True)
    with closing(connection):
        connection.open()
        wait_until(lambda: subscribed)
        yield received


def payloads(received, kind):
    return [m.payload for m in received if m.topic.endswith(f"/{kind}")]


def recorded(path, kind):
    lines = map(json.loads, path.read_text().splitlines())
    return [line["payload"] for line in lines if line["topic"].endswith(f"/{kind}")]


def write_video(
    path,
    images,
    fps=10,
    times_ms=None,
    container_options=None,
    prepare=None,
    tick=Fraction(1, 1000),
    **options,
):
    with av.open(f"file:{path}", "w", options=container_options or {}) as container:
        stream = container.add_stream(
            "libx264", fps, {"preset": "ultrafast", "crf": "18", **options}
        )
        stream.height, stream.width = images[0].shape[:2]
        stream.codec_context.time_base = tick
        if prepare:
            prepare(stream)
        for index, image in enumerate(images):
            frame = av.VideoFrame.from_ndarray(image, "rgb24")
            frame.pts = times_ms[index] if times_ms else round(index / fps / tick)
            frame.time_base = tick
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return path


def write_sequence(folder, length, fps=10):
    """A MOTChallenge folder with no video, and two people walking in its det.txt."""
    folder.mkdir()
    (folder / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={fps}\nseqLength={length}\nimWidth=1280\nimHeight=720\n"
    )
    rows = (
        f"{n},-1,{x + 100 * np.sin(n / 30):.1f},300,50,120,0.9\n"
        for n in range(1, length + 1)
        for x in (200, 800)
    )
    (folder / "det.txt").write_text("".join(rows))
    return [folder, "--detections", folder / "det.txt"]


def frame_of(image, number=1, time_s=0.0):
    picture = Picture.from_rgb(image)
    return Frame(number, time_s, picture.size_px, picture)


def observations(places, teams=(), noise_m=0.2):
    places = np.reshape(places, (-1, 2)).astype(float)
    classes = np.reshape([CLASS_VECTORS[team] for team in teams or [None] * len(places)], (-1, 5))
    ones = np.ones(len(places))
    noise = ones[:, None, None] * np.eye(2) * noise_m**2
    return Observations(places, noise, classes, ones, ones, np.zeros((len(places), 1), int))


def person_at(x, y=400, height=120):
    return [x - height / 5, y - height, x + height / 5, y]


def feed(tracker, time_s, boxes, motion=STILL, score=0.9, image=None, searched=True):
    frame = Frame(1, time_s, SIZE, None) if image is None else frame_of(image, 1, time_s)
    boxes = np.reshape(boxes, (-1, 4)).astype(float)
    tracker.predict(frame, motion)
    people = People.from_boxes(boxes, np.full(len(boxes), score))
    return tracker.update(
        frame, Detections(people, [(0, 0, *frame.size_px)] * searched), CourtView()
    )
