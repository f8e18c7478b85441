"""What a box must outlast, through the real command."""

import os
import signal
import socket
import subprocess
import time
from contextlib import ExitStack

import cv2
import numpy as np
import pytest

from edge.capture.opening import open_source
from edge.config import Config
from edge.publish import health
from edge.session import Session
from tests.support import (
    certificate_in,
    courtside,
    listening,
    payloads,
    recorded,
    running,
    stream_server,
    wait_until,
    write_sequence,
    write_video,
)
from tools.mosquitto import free_port


@pytest.fixture(scope="module")
def loop_video(game, tmp_path_factory):
    images = [image[::2, ::2].copy() for image, _ in game]
    return write_video(
        tmp_path_factory.mktemp("loop") / "loop.mp4", (images + images[::-1]) * 10, g="5"
    )


def wait_for_players(received, seconds):
    count = len(received)
    wait_until(lambda: any(b'"id"' in p for p in payloads(received[count:], "tracks")), seconds)


def test_tracks_are_back_within_5_s_of_each_fault_in_the_stream_and_the_broker(
    mosquitto, loop_video, tmp_path
):
    port = free_port()
    with ExitStack() as stack:
        stream = stack.enter_context(stream_server("rtsp", loop_video, tmp_path))
        options = [
            "--broker",
            f"mqtt://127.0.0.1:{port}",
            "--budget",
            1,
            "--record",
            tmp_path / "r",
        ]
        run = stack.enter_context(running("run", stream.url, *options))
        with mosquitto(port=port) as broker, listening(broker.url) as received:
            wait_for_players(received, 20)
            for fault, cure in (
                (stream.kill, stream.start),
                (stream.freeze, lambda: stream.freeze(False)),
            ):
                count = len(received)
                fault()
                wait_until(
                    lambda n=count: b"signal-lost" in b"".join(payloads(received[n:], "events")), 6
                )
                cure()
                wait_for_players(received, 5)
            broker.process.send_signal(signal.SIGSTOP)
            time.sleep(2)
            broker.process.send_signal(signal.SIGCONT)
            wait_for_players(received, 5)
        time.sleep(2)
        with mosquitto(port=port) as broker:
            time.sleep(1.5)
            with listening(broker.url) as received:
                wait_for_players(received, 3.5)
                assert payloads(received, "status") == [b"online"] and payloads(received, "info")
                run.terminate()
                assert run.wait(2) == 0
                wait_until(lambda: b"offline" in payloads(received, "status"))
        assert "ss#" not in run.stderr.read() + (tmp_path / "r").read_text()
    numbers = [message["seq"] for message in recorded(tmp_path / "r", "tracks")]
    assert numbers == list(range(1, len(numbers) + 1))


def notified(stack, path):
    listener = stack.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    listener.bind(path.replace("@", "\0"))
    listener.settimeout(15)
    return listener, os.environ | {"NOTIFY_SOCKET": path, "WATCHDOG_USEC": "800000"}


def test_with_camera_and_broker_both_silent_it_is_ready_and_stops_in_2_s_and_leaks_nothing(
    tmp_path,
):
    with ExitStack() as stack:
        camera, broker = (
            stack.enter_context(socket.create_server(("127.0.0.1", 0))).getsockname()[1]
            for _ in range(2)
        )
        listener, environment = notified(stack, f"@courtside-test-{os.getpid()}")
        environment |= {
            "COURTSIDE_SOURCE": f"rtsp://me:M4RK@ER#/%@127.0.0.1:{camera}/M4RKER?key=M4RKER"
        }
        options = ["--broker", f"mqtt://me:M4RKER@127.0.0.1:{broker}", "--record", tmp_path / "r"]
        run = stack.enter_context(running("run", *options, env=environment))
        assert [listener.recv(99) for _ in range(14)] == [b"READY=1"] + [b"WATCHDOG=1"] * 13
        run.terminate()
        assert run.wait(2) == 0
        said = run.stderr.read()
    assert (
        "No pictures from rtsp://127.0.0.1" in said
        and "M4RK" not in said + (tmp_path / "r").read_text()
    )
    assert recorded(tmp_path / "r", "status") == ["online", "offline"]


def test_a_hung_loop_stops_feeding_the_watchdog(tmp_path):
    """Its --mot file is a pipe that nobody empties."""
    os.mkfifo(tmp_path / "pipe")
    with ExitStack() as stack:
        stack.callback(os.close, os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK))
        listener, environment = notified(stack, str(tmp_path / "notify"))
        source = write_sequence(tmp_path / "s", 50_000)
        run = stack.enter_context(
            running("run", *source, "--broker", "none", "--mot", tmp_path / "pipe", env=environment)
        )
        assert [listener.recv(99), listener.recv(99)] == [b"READY=1", b"WATCHDOG=1"]
        listener.settimeout(1.5)
        with pytest.raises(TimeoutError):
            for _ in range(60):
                listener.recv(99)
        assert run.poll() is None


@pytest.mark.parametrize("by", [3600, -3600])
def test_a_jump_of_the_wall_clock_changes_only_t(tmp_path, monkeypatch, by):
    folder, _, boxes = write_sequence(tmp_path / "s", 30, fps=20)
    config, real, messages = (
        Config(broker="none", detections=boxes, realtime=True, velocity=True),
        time.time,
        [],
    )
    with ExitStack() as stack:
        for message in Session(
            config, open_source(str(folder), needs_pictures=False), stack
        ).play():
            messages.append(message)
            if message.seq == 10:
                monkeypatch.setattr(time, "time", lambda: real() + by)
    assert messages[10].t - messages[9].t == pytest.approx(by, abs=1)
    assert {track.id for message in messages for track in message.tracks} == {1, 2}
    assert np.abs(np.diff([m.tracks[0].velocity_px[0] for m in messages[8:]])).max() < 10


@pytest.mark.parametrize("way", ["file", "environment", "credential"])
def test_a_client_certificate_and_a_password_from_each_place(mosquitto, tmp_path, monkeypatch, way):
    port, (certificate, key) = free_port(), certificate_in(tmp_path)
    subprocess.run(["mosquitto_passwd", "-b", "-c", tmp_path / "users", "me", "s3 %41"], check=True)
    (tmp_path / "broker-password").write_text("s3 %41\n")
    options = ["--broker", f"mqtts://me@127.0.0.1:{port}", "--ca-file", certificate]
    if way == "file":
        options += ["--password-file", tmp_path / "broker-password"]
    else:
        monkeypatch.setenv(
            *(
                ("COURTSIDE_BROKER_PASSWORD", "s3 %41")
                if way == "environment"
                else ("CREDENTIALS_DIRECTORY", str(tmp_path))
            )
        )
    settings = (
        f"password_file {tmp_path}/users\nlistener {port} 127.0.0.1\nrequire_certificate true\n"
    )
    with mosquitto(f"{settings}cafile {certificate}\ncertfile {certificate}\nkeyfile {key}"):
        run = ["run", *write_sequence(tmp_path / "s", 3), *options]
        assert courtside(*run, "--cert-file", certificate, "--key-file", key).returncode == 0
        if way == "file":
            assert courtside(*run).returncode == 2


def test_health_reads_a_boards_heat_and_throttling(tmp_path, monkeypatch):
    for name, text in (("THERMOMETER", "81234\n"), ("PI_THROTTLING", "50005\n")):
        (tmp_path / name).write_text(text)
        monkeypatch.setattr(health, name, tmp_path / name)
    report = health.HealthMeter().report(0, 0, None, [])
    assert (report.temperature_c, report.throttled) == (81.2, ["hot", "under-voltage"])


def test_doctor_passes_a_working_box_and_names_each_cure(mosquitto, game_video, tmp_path):
    with mosquitto() as broker:
        done = courtside("doctor", game_video, "--broker", broker.url)
    passed = [line.split()[1] for line in done.stdout.splitlines() if line.startswith("ok")]
    assert {"source:", "model:", "speed:", "broker:", "configuration:"} <= set(passed)
    black = write_video(tmp_path / "b.mp4", [np.zeros((90, 160, 3), np.uint8)] * 5)
    done = courtside(
        "doctor", black, "--broker", broker.url, "--calibration", tmp_path / "none.json"
    )
    assert done.returncode == 1 and "lens cap" in done.stdout and "FAIL  broker" in done.stdout
    assert "FAIL  calibration" in done.stdout


def test_page_shows_the_local_address_with_its_token_as_a_qr_code(state_folder):
    *code, link = courtside("page", "--web", "0.0.0.0:8080").stdout.splitlines()
    assert link.endswith(f".local:8080/?token={(state_folder / 'web-token').read_text().strip()}")
    halves = {"█": (255, 255), "▀": (255, 0), "▄": (0, 255), " ": (0, 0)}
    image = np.array([[halves[c] for c in row] for row in code], np.uint8).transpose(0, 2, 1)
    picture = (
        np.pad(image.reshape(-1, image.shape[2])[:-1], 4, constant_values=255)
        .repeat(6, 0)
        .repeat(6, 1)
    )
    assert cv2.QRCodeDetector().detectAndDecode(picture)[0] == link
