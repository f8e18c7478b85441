"""`courtside doctor`: each thing that a box needs, checked, with the cure for each failure."""

import argparse
import shutil
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing
from functools import partial
from itertools import islice, takewhile
from pathlib import Path

import cv2
import numpy as np

from edge import profiles
from edge.capture.opening import open_source, without_waiting
from edge.capture.signal import picture_fault
from edge.commands.demo import simulated_frames
from edge.config import Config
from edge.court.fixed import FixedCourt
from edge.court.keeping import Keeper
from edge.court.network import CourtNetwork
from edge.detect.network import Network
from edge.errors import CourtsideError
from edge.pacing import TARGET_LOAD
from edge.publish import health
from edge.publish.address import broker_address
from edge.publish.messages import topic
from edge.publish.paths import check_paths
from edge.publish.recorder import RESERVE_BYTES
from edge.review.subscriber import Inbox
from edge.simulate.scene import Scene, Setup
from edge.values import Frame, Motion

SAMPLE_S, SAMPLE_FRAMES, SAMPLE_PX = 2.0, (8, 30), 3e7
BUDGETS = (0.5, 2.0)
LEAST_FPS = 4
SYNCED = Path("/run/systemd/timesync")
EARLIEST_CLOCK_S = 1.79e9
THROTTLING_CURES = {
    "under-voltage": "Use the board's official power supply.",
    "frequency-capped": "Check the power supply and the cooling.",
    "hot": "Fit a fan or a heat sink, and keep the box out of the sun.",
}


def _pictures(config: Config, sample: list[Frame]) -> str:
    if not config.source:
        return "none given, so speed is measured on a simulated game"
    source = open_source(config.source, config, needs_pictures=not config.detections)
    with ExitStack() as stack:
        frames = without_waiting(source, stack)
        sample.append(first := next(frames))
        count = int(np.clip(SAMPLE_PX / np.prod(first.size_px), *SAMPLE_FRAMES))
        sample += islice(takewhile(lambda f: f.time_s < first.time_s + SAMPLE_S, frames), count)
    last = sample[-1]
    if all(faults := [frame.picture and picture_fault(frame.picture) for frame in sample]):
        raise CourtsideError(
            f"The picture is {faults[0]}. Check the cable, the lens cap and the lights. An HDMI "
            "source with copy protection gives no picture."
        )
    fps = (last.number - first.number) / (last.time_s - first.time_s or 1)
    if source.live and fps < LEAST_FPS:
        raise CourtsideError(f"Only {fps:.1f} frames a second arrive. Ask for a smaller --size.")
    return f"{last.size_px[0]}x{last.size_px[1]} at {fps:.0f} fps"


def _models(config: Config) -> str:
    Network(config.model, 1)
    CourtNetwork()
    return "both networks run"


def _calibration(config: Config, sample: list[Frame]) -> str:
    if not (calibration := Keeper(config).load()):
        automatic = config.court not in ("none", "football")
        return "automatic, if the court can be found" if automatic else "none, so there is no xy"
    if sample:
        view = FixedCourt(calibration).update(sample[0], Motion())
        if not view.projection:
            raise CourtsideError("The camera no longer shows what was calibrated. Calibrate again.")
    return "fits the picture" if sample else "opens"


def _speed(config: Config, sample: list[Frame]) -> str:
    """A frame's time is a fixed part and so much for each window, so two budgets give both."""
    frames = sample if len(sample) > 3 else list(simulated_frames(Scene(Setup()), 1, 25))
    costs_s = []
    for budget in BUDGETS:
        pipeline, times_s = profiles.build(config), []
        for frame in frames:
            started_s = time.perf_counter()
            pipeline.step(frame, budget)
            times_s.append(time.perf_counter() - started_s)
        costs_s.append(float(np.mean(times_s[2:])))
    window_s = max((costs_s[1] - costs_s[0]) / (BUDGETS[1] - BUDGETS[0]), 0)
    fixed_s = costs_s[0] - BUDGETS[0] * window_s
    rates = {
        b: TARGET_LOAD / (fixed_s + b * window_s) for b in sorted({0.25, config.file_budget, 5})
    }
    if max(rates.values()) < LEAST_FPS:
        raise CourtsideError(
            f"This machine sustains {max(rates.values()):.1f} fps, and tracking needs {LEAST_FPS}. "
            "Stop other programs, use a smaller picture, or use a faster board."
        )
    sustained = ", ".join(f"{fps:.0f} fps at --budget {b:g}" for b, fps in rates.items())
    return f"sustains about {sustained}, with decoding on another core"


def _broker(config: Config) -> str:
    if config.broker is None:
        return "localhost's, or else an embedded one that other machines cannot reach"
    if not (address := broker_address(config)):
        return "none"
    word = uuid.uuid4().hex.encode()
    with closing(Inbox(address, config.name, ["doctor"])) as inbox:
        inbox.connection.open()
        inbox.connection.client.publish(topic(config.name, "doctor"), word, 1)
        if not any((letter := inbox.take(1)) and letter.payload == word for _ in range(3)):
            raise CourtsideError(
                f"{address} takes the login but passes nothing on. Let this user read and write "
                f"{topic(config.name, '#')}."
            )
    return f"{address} passes messages on"


def _clock() -> str:
    now = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime())
    if time.time() < EARLIEST_CLOCK_S or (
        SYNCED.exists() and not (SYNCED / "synchronized").exists()
    ):
        raise CourtsideError(
            f"It reads {now}, and has not been set by a time server. Positions are unaffected, but "
            "t and recordings are misdated. Connect to a network with NTP, or fit a clock battery."
        )
    return now


def _board() -> str:
    if causes := health.throttling():
        cures = " ".join(THROTTLING_CURES[cause] for cause in causes)
        raise CourtsideError(f"It is being slowed: {', '.join(causes)}. {cures}")
    celsius = health.temperature_c()
    return "not throttled" + (f", {celsius:.0f} °C" if celsius else "")


def _outputs(config: Config) -> str:
    check_paths([config], config.input_files)
    if not config.record:
        return "not recording"
    free = shutil.disk_usage(config.record if config.record.exists() else config.record.parent).free
    if free < 2 * RESERVE_BYTES:
        raise CourtsideError(
            f"The disk of {config.record} is full. Make room, or lower --record-quota."
        )
    return f"{free / 1e9:.1f} GB free for recording"


def _checks(config: Config) -> Iterator[tuple[str, Callable[[], str]]]:
    for camera in config.cameras or [config]:
        sample, name = list[Frame](), f"{camera.name} " * bool(config.cameras)
        yield f"{name}source", partial(_pictures, camera, sample)
        yield f"{name}model", partial(_models, camera)
        yield f"{name}calibration", partial(_calibration, camera, sample)
        yield f"{name}speed", partial(_speed, camera, sample)
    yield "broker", partial(_broker, config)
    yield "outputs", partial(_outputs, config)
    yield "clock", _clock
    yield "board", _board


def _failures(checks: Iterable[tuple[str, Callable[[], str]]]) -> Iterator[str]:
    for name, check in checks:
        try:
            print(f"ok    {name}: {check()}", flush=True)
        except (CourtsideError, OSError) as error:
            cause = (
                f"{error.filename}: {error.strerror}. Check the path."
                if isinstance(error, OSError)
                else error
            )
            print(f"FAIL  {name}: {cause}", flush=True)
            yield name


def main(config: Config, arguments: argparse.Namespace) -> None:
    cv2.setNumThreads(1)
    print(f"ok    configuration: {arguments.config or 'the command line'}")
    if failed := list(_failures(_checks(config))):
        raise CourtsideError(f"Not ready: {', '.join(failed)}.")
