"""Cameras on the box itself: V4L2, picamera2 and a Jetson's CSI port."""

import os
from concurrent import futures
from functools import partial
from typing import Any

import cv2

from edge.capture.decoding import check_size
from edge.capture.live import READ_S, Shots, SourceDown, live_source
from edge.capture.source import Source
from edge.capture.streams import piped, program
from edge.errors import UserError
from edge.picture import Picture

Size = tuple[int, int]
RAW_PIXELS_A_SECOND = 640 * 480 * 30
"""What USB 2 carries uncompressed. Asked for more, an HDMI dongle falls to 5 fps."""


def _v4l2(device: str, size: Size, fps: float) -> Shots:
    os.environ.setdefault("OPENCV_VIDEOIO_V4L_SELECT_TIMEOUT", str(round(READ_S)))
    capture = cv2.VideoCapture(device, cv2.CAP_V4L2)
    try:
        if not capture.isOpened():
            if not os.access(device, os.F_OK):
                raise SourceDown("it is not plugged in")
            busy = "it is in use, or is no camera (a dongle's second /dev/video is not)"
            raise SourceDown(
                busy if os.access(device, os.W_OK) else "this user is not in the group video"
            )
        if size[0] * size[1] * fps > RAW_PIXELS_A_SECOND:  # before the size, or it is ignored
            capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, fps)
        while (image := capture.read()[1]) is not None:
            check_size(image.shape[1], image.shape[0])
            yield Picture.from_bgr(image), capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 or None
        raise SourceDown("it stopped answering")
    finally:
        capture.release()


def open_v4l2(device: str, size: Size, fps: float) -> Source:
    return live_source(device, partial(_v4l2, device, size, fps))


def _picamera(kind: Any, index: int, size: Size, fps: float) -> Shots:
    try:
        camera = kind(index)
    except (RuntimeError, IndexError):
        raise SourceDown(
            "there is no such camera, or it is in use; check the ribbon cable"
        ) from None
    try:
        main = {"size": size, "format": "RGB888"}  # which is blue first, despite its name
        camera.configure(camera.create_video_configuration(main=main, controls={"FrameRate": fps}))
        camera.start()
        while True:
            request = camera.capture_request(wait=READ_S)
            try:
                image, stamp_ns = (
                    request.make_array("main"),
                    request.get_metadata()["SensorTimestamp"],
                )
            finally:
                request.release()
            yield Picture.from_bgr(image), stamp_ns / 1e9
    except (TimeoutError, futures.TimeoutError):
        raise SourceDown("it stopped answering; check the cable and the power supply") from None
    except (RuntimeError, OSError) as error:
        raise SourceDown(str(error)) from None
    finally:
        camera.cancel_all_and_flush()  # or stop would wait for ever behind a stalled capture
        camera.stop()
        camera.close()


def open_picamera(index: int, size: Size, fps: float) -> Source:
    try:
        from picamera2 import Picamera2
    except ImportError:
        raise UserError(
            "picamera needs the system's picamera2. Run sudo apt install python3-picamera2, and "
            "install Courtside with its installer, or in a venv made with --system-site-packages."
        ) from None
    except ValueError:
        raise UserError(
            "picamera2 was built for the system's numpy, and a newer numpy is hiding that. Run "
            "Courtside's installer again, or: pip install 'numpy<2' 'opencv-python-headless<4.12'"
        ) from None
    return live_source(f"picamera:{index}", partial(_picamera, Picamera2, index, size, fps))


def open_jetson(index: int, size: Size, fps: float) -> Source:
    """Through GStreamer's own program, since OpenCV's wheels are built without it."""
    launch = program("gst-launch-1.0", "A Jetson's CSI camera", "It comes with JetPack.")
    sensor = f"video/x-raw(memory:NVMM),width={size[0]},height={size[1]},framerate={round(fps)}/1"
    stages = [
        f"nvarguscamerasrc sensor-id={index}",
        sensor,
        "nvvidconv",
        "video/x-raw,format=I420",
        "y4menc",
    ]
    pipeline = " ! ".join([*stages, "fdsink fd=3 sync=false"]).split()
    # The camera's driver chatters on standard output, so the video takes another way there.
    command = ["/bin/sh", "-c", 'exec "$@" 3>&1 1>&2', "sh", launch, *pipeline]
    return live_source(f"jetson:{index}", partial(piped, command, "yuv4mpegpipe", "gst-launch-1.0"))
