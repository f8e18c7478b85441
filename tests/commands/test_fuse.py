"""Several cameras through the real commands."""

import json
import random
import socket
import threading
import time
from contextlib import ExitStack, suppress

import cv2
import numpy as np
import pytest

from edge.court.calibration import Calibration
from edge.layouts import FOOTBALL
from edge.publish.address import Address
from edge.publish.link import Link
from edge.simulate.football import CAMERAS, Match, PitchView
from edge.simulate.scene import figures_of
from tests.support import (
    courtside,
    listening,
    payloads,
    projection_of,
    recorded,
    running,
    wait_until,
    write_video,
)

FPS = 10


def calibrated(folder, name):
    Calibration(projection_of(CAMERAS[name].court_to_image, court=FOOTBALL), 0, None).save(
        folder / f"{name}.json"
    )
    return folder / f"{name}.json"


def boxes_run(folder, name, seconds):
    """Everyone stands still, so that runs which start at different moments still agree."""
    (folder / name).mkdir()
    (folder / name / "seqinfo.ini").write_text(
        f"[Sequence]\nframeRate={FPS}\nseqLength={seconds * FPS}\nimWidth=1280\nimHeight=720\n"
    )
    boxes = [
        f.box_px
        for f in figures_of(Match(0), CAMERAS[name])
        if 0 < f.box_px[0] < 1250 and f.box_px[3] < 715
    ]
    rows = [
        (n + 1, -1, *box[:2], *box[2:] - box[:2]) for n in range(seconds * FPS) for box in boxes
    ]
    np.savetxt(folder / name / "det.txt", rows, "%g", ",")
    inputs = ["--detections", folder / name / "det.txt", "--calibration", calibrated(folder, name)]
    return ["run", folder / name, "--name", name, "--observations", *inputs]


def delaying(stack, port, delay_s):
    """A port that passes everything on to `port`, late."""
    server = stack.enter_context(socket.create_server(("127.0.0.1", 0)))

    def deliver(sink, data):
        with suppress(OSError):
            sink.sendall(data)

    def relay(source, sink, late_s):
        with suppress(OSError):
            while data := source.recv(65536):
                time.sleep(0.002)  # so that the timers fire in order
                threading.Timer(late_s, deliver, [sink, data]).start()

    def accept():
        near, far = server.accept()[0], socket.create_connection(("127.0.0.1", port))
        threading.Thread(target=relay, args=[far, near, 0], daemon=True).start()
        relay(near, far, delay_s)

    threading.Thread(target=accept, daemon=True).start()
    return f"mqtt://127.0.0.1:{server.getsockname()[1]}"


def test_three_boxes_with_one_killed_and_one_late_never_pause_and_keep_their_ids(
    mosquitto, tmp_path, validate
):
    runs = {name: [*boxes_run(tmp_path, name, 60), "--realtime", "--broker"] for name in CAMERAS}
    with mosquitto() as broker, listening(broker.url) as received, ExitStack() as stack:

        def fused():
            return [m for m in received if m.topic == "courtside/fused/tracks"]

        def go_on(seconds):
            count = len(fused())
            wait_until(lambda: len(fused()) > count + seconds * FPS, 30)

        stack.enter_context(running("fuse", "--broker", broker.url))
        stack.enter_context(running(*runs["left"], broker.url))
        stack.enter_context(running(*runs["right"], delaying(stack, broker.port, 0.3)))
        with running(*runs["middle"], broker.url):
            wait_until(
                lambda: len({m.topic for m in received if m.topic.endswith("observations")}) == 3,
                30,
            )
            go_on(2)
            start = len(fused())
        go_on(2)
        stack.enter_context(running(*runs["middle"], broker.url))
        go_on(5)
        messages = fused()[start:]
    assert np.diff([m.timestamp for m in messages]).max() < 0.7
    frames = [{t["id"]: t["xy"] for t in json.loads(m.payload)["tracks"]} for m in messages]
    sides = (payloads(received, f"{name}/observations")[-1] for name in ("left", "right"))
    others = np.array([o["xy"] for payload in sides for o in json.loads(payload)["observations"]])
    seen_by_others = {i for i, xy in frames[0].items() if np.hypot(*(others - xy).T).min() < 0.5}
    assert len(seen_by_others) >= 10 and all(seen_by_others <= frame.keys() for frame in frames)
    assert frames[-1].keys() == frames[0].keys()
    for message in received[::7]:
        validate(message.topic, message.payload)


def test_the_broker_recordings_and_one_process_give_the_same_tracks(mosquitto, tmp_path):
    runs, site = (
        {name: boxes_run(tmp_path, name, 3) for name in CAMERAS},
        'broker = "none"\nrecord = "site.jsonl"\n',
    )
    for name, run in runs.items():
        assert (
            courtside(*run, "--broker", "none", "--record", tmp_path / f"{name}.jsonl").returncode
            == 0
        )
        site += f'[[camera]]\nname = "{name}"\nsource = "{name}"\n'
        site += f'detections = "{name}/det.txt"\ncalibration = "{name}.json"\n'
    files = [tmp_path / f"{name}.jsonl" for name in CAMERAS]
    assert (
        courtside(
            "fuse", *files[::-1], "--broker", "none", "--record", tmp_path / "f.jsonl"
        ).returncode
        == 0
    )
    expected = recorded(tmp_path / "f.jsonl", "tracks")
    assert len(expected) == 30 and len(expected[-1]["tracks"]) > 20
    (tmp_path / "site.toml").write_text(site)
    assert courtside("run", "--config", tmp_path / "site.toml").returncode == 0
    assert recorded(tmp_path / "site.jsonl", "tracks") == expected
    with (
        mosquitto() as broker,
        listening(broker.url) as received,
        running("fuse", "--broker", broker.url) as fuse,
    ):
        fuse.stderr.readline()
        time.sleep(0.5)
        links = [
            Link(Address.parse(broker.url), name, live=False, may_embed=False) for name in CAMERAS
        ]
        for kind, part in (
            ("info", slice(1)),
            ("observations", slice(1)),
            ("observations", slice(1, None)),
        ):
            for link, file in zip(links, files, strict=True):  # one far ahead of the next
                for payload in recorded(file, kind)[part]:
                    link.send(kind, json.dumps(payload).encode())
            time.sleep(0.1)
        wait_until(lambda: len(payloads(received, "fused/tracks")) == 30)
        assert list(map(json.loads, payloads(received, "fused/tracks"))) == expected
        for link in links:
            link.close(finished=True)


def test_hostile_messages_crash_neither_fuse_nor_watch(mosquitto):
    good = {"xy": [1, 2], "cov": [[0.1, 0], [0, 0.1]], "classes": [1, 0, 0, 0, 0], "id": 1}
    odd = [
        0,
        -1,
        1e308,
        319,
        -1e4,
        1e-300,
        None,
        "\x1b[2J[/x]",
        [],
        {},
        [[0, 0], [0, 0]],
        [[1, 9e3], [-5, 1e-9]],
        [0] * 5,
        [320, -320],
    ]
    rng = random.Random(0)
    with mosquitto() as broker, listening(broker.url) as received, ExitStack() as stack:
        programs = [
            stack.enter_context(running(c, "--broker", broker.url, stdout=-3))
            for c in ("fuse", "watch")
        ]
        assert all(program.stderr.readline() for program in programs)
        time.sleep(0.5)
        links = [
            Link(Address.parse(broker.url), f"c{i}", live=False, may_embed=False) for i in range(3)
        ]
        for seq in range(1, 600):
            message = {
                "v": 1,
                "seq": seq,
                "frame": seq,
                "t": time.time(),
                "observations": [good | {rng.choice(list(good)): rng.choice(odd)}]
                * rng.choice([1, 1, 1, 30]),
            }
            if seq % 9 == 0:
                message[rng.choice(list(message))] = rng.choice([*odd, 1e10, -1e10])
            payload = (
                json.dumps(message).encode()
                if seq % 13
                else rng.choice([b"", b"[" * 100_000, rng.randbytes(99), bytes(600_000)])
            )
            rng.choice(links).send(
                rng.choice(["observations"] * 5 + ["info", "tracks", "status"]), payload
            )
        before = len(received)
        for seq in range(1, 60):
            links[0].send(
                "observations",
                json.dumps(
                    {
                        "v": 1,
                        "seq": seq,
                        "frame": seq,
                        "t": time.time(),
                        "observations": [good | {"xy": [30, 30]}],
                    }
                ).encode(),
            )
            time.sleep(0.05)
        wait_until(
            lambda: any(b"[30.0,30.0]" in p for p in payloads(received[before:], "fused/tracks"))
        )
        assert [program.poll() for program in programs] == [None, None]
        for link in links:
            link.close(finished=True)


@pytest.fixture(scope="module")
def match_video(tmp_path_factory):
    view = PitchView(CAMERAS["right"])
    path = write_video(
        tmp_path_factory.mktemp("match") / "right.mp4", [view.render(i / FPS) for i in range(50)]
    )
    return path, view


@pytest.mark.parametrize("profile", ["fixed", "live"])
def test_either_detector_finds_a_football_matchs_players_teams_and_keeper(
    match_video, tmp_path, profile
):
    video, view = match_video
    options = [
        "--profile",
        profile,
        "--calibration",
        calibrated(tmp_path, "right"),
        "--observations",
    ]
    assert (
        courtside("run", video, *options, "--broker", "none", "--record", tmp_path / "r").returncode
        == 0
    )
    tracks, seen = (recorded(tmp_path / "r", kind)[-1][kind] for kind in ("tracks", "observations"))
    apart = np.linalg.norm(
        np.array([t["xy"] for t in tracks])[:, None] - view.match.position_m, axis=2
    )
    assert len(tracks) >= 8 and np.median(apart.min(axis=1)) < 0.5
    roles = [Match.roles[i] for i in apart.argmin(axis=1)]
    assert (
        np.mean([track.get("team") == role for track, role in zip(tracks, roles, strict=True)])
        > 0.8
    )
    assert "keeper-b" in [track.get("team") for track in tracks]
    assert all(
        sum(o["classes"]) == pytest.approx(1, abs=0.01) and np.linalg.det(o["cov"]) > 0
        for o in seen
    )


def test_examples_decide_which_team_is_which(match_video, tmp_path):
    video, view = match_video
    image = view.render(view.match.time_s)
    for index, figure in enumerate(figures_of(view.match, view.camera)):
        left, top, right, bottom = figure.box_px.round().astype(int)
        if (
            (folder := {"a": "B", "b": "A"}.get(Match.roles[index]))
            and 0 < left < 1250
            and bottom < 720
        ):
            (tmp_path / folder).mkdir(exist_ok=True)
            cv2.imwrite(
                str(tmp_path / folder / f"{index}.png"), image[top:bottom, left:right, ::-1]
            )
    options = [
        "--profile",
        "fixed",
        "--calibration",
        calibrated(tmp_path, "right"),
        "--examples",
        tmp_path,
    ]
    assert (
        courtside("run", video, *options, "--broker", "none", "--record", tmp_path / "r").returncode
        == 0
    )
    tracks = recorded(tmp_path / "r", "tracks")[-1]["tracks"]
    roles = [
        Match.roles[np.linalg.norm(view.match.position_m - t["xy"], axis=1).argmin()]
        for t in tracks
    ]
    assert [t["team"] for t, role in zip(tracks, roles, strict=True) if role == "b"].count("a") >= 5


def test_the_football_demo_prints_fused_tracks(mosquitto):
    with mosquitto() as broker:
        done = courtside("demo", "--court", "football", "--seconds", 3, "--broker", broker.url)
    assert done.returncode == 0 and done.stdout.splitlines()[-1].count("m #") > 18
