"""Streams against real servers; cameras against stand-ins, since none has met hardware."""

import importlib
import itertools
import socket
import ssl
import sys
import time
from contextlib import ExitStack, suppress
from unittest import mock

import cv2
import numpy as np
import pytest

from edge.capture import live
from edge.capture.handover import handed_over
from edge.capture.opening import open_source
from edge.config import Config
from edge.errors import UserError
from edge.picture import Picture
from tests.support import certificate_in, require, stream_server, write_video
from tools import streams

RED = np.full((120, 160, 3), (230, 20, 20), np.uint8)


@pytest.fixture(scope="module")
def red_video(tmp_path_factory):
    return write_video(tmp_path_factory.mktemp("red") / "red.mp4", [RED] * 200, fps=20, g="5")


def take(source, count, seconds=20):
    deadline = time.monotonic() + seconds
    with ExitStack() as stack:
        waiting = itertools.takewhile(
            lambda _: time.monotonic() < deadline, handed_over(source, False, 1, stack)
        )
        frames = list(itertools.islice(filter(None, waiting), count))
    assert len(frames) == count
    return frames


def assert_red(frame):
    assert np.abs(frame.picture.rgb(frame.picture.whole, (8, 8)).astype(int) - RED[0, 0]).max() < 12


@pytest.mark.parametrize("kind", streams.KINDS)
def test_every_kind_of_stream_arrives_red_and_at_its_own_pace(kind, red_video, tmp_path):
    with stream_server(kind, red_video, tmp_path) as stream:
        frames = take(open_source(stream.url), 50)[-15:]  # after what the server had queued
    assert_red(frames[-1])
    assert np.median(np.diff([frame.time_s for frame in frames])) == pytest.approx(0.05, abs=0.02)


@pytest.mark.parametrize("scheme", ["tcp", "http", "rtsp", "rtmp"])
def test_a_server_that_accepts_and_stays_silent_is_tried_again(scheme, monkeypatch, caplog):
    monkeypatch.setattr("edge.capture.streams.OPEN_S", 0.4)
    monkeypatch.setattr("edge.capture.streams.READ_S", 0.2)
    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as stack:
        server.settimeout(5)
        frames = handed_over(
            open_source(f"{scheme}://127.0.0.1:{server.getsockname()[1]}/x"), False, 1, stack
        )
        assert next(frames) is None
        for _ in range(3):
            stack.enter_context(server.accept()[0])
        assert caplog.text.count("Trying again") == 1


def test_stamps_that_start_late_wrap_or_jump_give_one_steady_timeline():
    def shots():
        for stamp in [95440.0, 95440.05, 0.01, 0.06, 7000, 6998.2, 6998.25, None]:
            time.sleep(0.05)
            yield Picture.from_rgb(RED), stamp

    frames = list(itertools.islice(live.live_source("x", shots).frames, 8))
    assert np.diff([frame.time_s for frame in frames]) == pytest.approx([0.05] * 7, abs=0.045)


@pytest.fixture
def picamera(monkeypatch):
    """The real package's signatures, with the board's own libraries stubbed out."""
    require(importlib.util.find_spec("picamera2"), "needs picamera2 (pip install --no-deps)")

    class Anything(type):
        def __getattr__(cls, name):
            if name.startswith("__"):
                raise AttributeError(name)
            setattr(cls, name, made := Anything(name, (), {"__init__": lambda *_, **__: None}))
            return made

    for name in (
        "libcamera",
        "pykms",
        "kms",
        "prctl",
        "simplejpeg",
        "videodev2",
        "piexif",
        "pidng",
        "pidng.camdefs",
        "pidng.core",
        "OpenEXR",
        "PIL",
        "tqdm",
    ):
        monkeypatch.setitem(
            sys.modules,
            name,
            mock.MagicMock(__all__=[]) if name != "libcamera" else Anything(name, (), {}),
        )
    package = importlib.import_module("picamera2")
    kind, request = (
        mock.create_autospec(package.Picamera2),
        mock.create_autospec(package.CompletedRequest, instance=True),
    )
    request.make_array.return_value = RED[..., ::-1]
    request.get_metadata.side_effect = lambda: {
        "SensorTimestamp": time.sleep(0.01) or time.monotonic_ns()
    }
    kind.return_value.capture_request.return_value = request
    monkeypatch.setattr(package, "Picamera2", kind)
    return kind, request


def test_a_picamera_that_stops_answering_is_flushed_and_reopened(picamera, caplog):
    kind, request = picamera
    camera = kind.return_value
    camera.capture_request.side_effect = itertools.chain(
        [request] * 10, [TimeoutError()], itertools.repeat(request)
    )
    frames = take(open_source("picamera:1", Config(size="1280x720")), 20)
    assert_red(frames[-1])
    assert kind.call_args_list == [mock.call(1)] * 2 and "stopped answering" in caplog.text
    calls = [name for name, *_ in camera.method_calls]
    assert calls[calls.index("stop") - 1 :][:3] == ["cancel_all_and_flush", "stop", "close"]
    assert request.release.call_count == request.make_array.call_count


def test_a_numpy_clash_in_picamera2_is_named(tmp_path, monkeypatch):
    (tmp_path / "picamera2.py").write_text("raise ValueError('numpy.dtype size changed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "picamera2", raising=False)
    with pytest.raises(UserError, match="numpy<2"):
        open_source("picamera")


@pytest.mark.parametrize(("size", "compressed"), [("1920x1080", True), ("640x480", False)])
def test_usb_capture_asks_for_mjpg_where_raw_would_be_slow(monkeypatch, size, compressed):
    capture = mock.create_autospec(cv2.VideoCapture, instance=True)
    capture.read.side_effect = lambda: time.sleep(0.01) or (True, RED[..., ::-1].copy())
    capture.get.return_value = 0
    monkeypatch.setattr(cv2, "VideoCapture", lambda *_: capture)
    assert_red(take(open_source("/dev/video0", Config(size=size)), 2)[-1])
    assert (capture.set.call_args_list[0].args[0] == cv2.CAP_PROP_FOURCC) == compressed


def test_a_jetsons_video_is_read_past_its_drivers_chatter(red_video, tmp_path, monkeypatch):
    require(streams.FFMPEG, "needs ffmpeg")
    script = f'#!/bin/sh\necho "GST_ARGUS: Running"\necho "$@" > {tmp_path}/asked\n'
    script += f"exec ffmpeg -re -i {red_video} -f yuv4mpegpipe pipe:3\n"
    (tmp_path / "gst-launch-1.0").write_text(script)
    (tmp_path / "gst-launch-1.0").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    assert_red(take(open_source("jetson:1"), 3)[-1])
    assert "nvarguscamerasrc sensor-id=1" in (tmp_path / "asked").read_text()


@pytest.mark.parametrize(
    "url",
    [
        "rtsp://127.0.0.1:9/s?password=Top@M4RK",
        "rtsp://me:M4RK@127.0.0.1:9/a@b",
        "http://127.0.0.1:9/M4RK@720p.m3u8",
    ],
)
def test_a_url_whose_login_is_unclear_is_refused_unshown(url):
    with pytest.raises(UserError, match="%40") as refusal:
        open_source(url)
    assert "M4RK" not in str(refusal.value)


@pytest.mark.parametrize("scheme", ["rtsps", "rtmps", "https"])
def test_a_stranger_certificate_is_told_nothing(scheme, tmp_path):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(*certificate_in(tmp_path))
    with socket.create_server(("127.0.0.1", 0)) as server, ExitStack() as stack:
        server.settimeout(5)
        next(
            handed_over(
                open_source(f"{scheme}://me:pw@127.0.0.1:{server.getsockname()[1]}/a/x"),
                False,
                1,
                stack,
            )
        )
        heard = b""
        with (
            suppress(ssl.SSLError, ConnectionError),
            context.wrap_socket(server.accept()[0], True) as client,
        ):
            heard = client.recv(99)
    assert not heard
