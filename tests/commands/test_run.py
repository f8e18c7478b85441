import json
import os
import signal
import subprocess
import time
from contextlib import suppress

import av
import numpy as np
import pytest

from edge.geometry import iou
from edge.matching import best_pairs
from edge.publish.encoding import decode_tracks
from tests.support import (
    command,
    courtside,
    listening,
    payloads,
    recorded,
    shared,
    wait_until,
    write_sequence,
    write_video,
)
from tools.mosquitto import free_port


def boxes_of(message):
    boxes = np.reshape([track["box"] for track in message["tracks"]], (-1, 4))
    return np.hstack([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]])


def test_every_output_carries_the_same_true_tracks(
    game, game_video, broker_url, validate, tmp_path
):
    mot, record, render = tmp_path / "mot.txt", tmp_path / "r.jsonl", tmp_path / "out %d.mp4"
    with listening(broker_url) as received:
        done = courtside(
            "run",
            game_video,
            "--name",
            "cam-1",
            "--broker",
            broker_url,
            "--mot",
            mot,
            "--record",
            record,
            "--render",
            render,
        )
        assert done.returncode == 0, done.stderr
        wait_until(lambda: b"offline" in payloads(received, "status"))
    for message in received:
        validate(message.topic, message.payload)
    assert {m.qos for m in received if not m.topic.endswith(("tracks", "health"))} == {1}
    messages = [json.loads(payload) for payload in payloads(received, "tracks")]
    assert [(m["seq"], m["frame"], m["t"]) for m in messages] == [
        (i + 1, i + 1, i / 10) for i in range(30)
    ]
    assert recorded(record, "tracks") == messages
    assert recorded(record, "status") == ["online", "offline"]
    rows = [
        [m["frame"], t["id"], *t["box"], t["score"], -1, -1, -1]
        for m in messages
        for t in m["tracks"]
    ]
    assert np.loadtxt(mot, delimiter=",").tolist() == rows
    with av.open(f"file:{render}") as video:
        assert [round(frame.time, 3) for frame in video.decode(video=0)] == [
            m["t"] for m in messages
        ]

    hits = sum(
        len(best_pairs(iou(boxes_of(m), truth.boxes_px) - 0.5)[0])
        for m, (_, truth) in zip(messages, game, strict=True)
    )
    assert hits > 0.9 * max(len(rows), sum(truth.visible.sum() for _, truth in game))
    found, true = best_pairs(iou(boxes_of(messages[-1]), game[-1][1].boxes_px) - 0.5)
    teams = [messages[-1]["tracks"][i].get("team") for i in found]
    assert (
        sum(team == ("a", "b", "referee")[i // 5] for team, i in zip(teams, true, strict=True))
        >= len(found) - 1
    )
    with listening(broker_url) as late:
        wait_until(lambda: payloads(late, "status") and payloads(late, "info"))
    assert set(payloads(late, "status")) == {b"offline"}
    assert not payloads(late, "tracks")
    assert json.loads(payloads(late, "info")[0])["image_size"] == [1280, 720]


def test_a_real_broadcast_gives_mosquitto_one_valid_message_a_frame(mosquitto, validate):
    clip = shared("data/clips/nba-bucks-suns-720p-10fps.mp4")
    with mosquitto() as broker, listening(broker.url) as received:
        assert courtside("run", clip, "--broker", broker.url).returncode == 0
        wait_until(lambda: b"offline" in payloads(received, "status"))
    for message in received:
        validate(message.topic, message.payload)
    messages = [json.loads(payload) for payload in payloads(received, "tracks")]
    assert [m["frame"] for m in messages] == list(range(1, 100))
    counts = [len(m["tracks"]) for m in messages]
    assert np.median(counts) >= 10
    assert max(counts) <= 15  # thirteen take part, before a crowd of hundreds
    assert b'"cut"' not in b"".join(payloads(received, "events"))  # it has two camera flashes


def test_a_long_fast_file_loses_no_message(broker_url, tmp_path):
    with listening(broker_url) as received:
        done = courtside(
            "run",
            *write_sequence(tmp_path / "s", 3000),
            "--broker",
            broker_url,
            "--encoding",
            "binary",
        )
        assert done.returncode == 0
        wait_until(lambda: b"offline" in payloads(received, "status"))
    assert [decode_tracks(p).seq for p in payloads(received, "tracks")] == list(range(1, 3001))


def test_runs_repeat_exactly_whatever_the_threads_and_extras(game_video, tmp_path):
    for name, options in (
        ("a", ["--threads", 1]),
        ("b", ["--threads", 3, "--keypoints", "--velocity"]),
    ):
        courtside(
            "run",
            game_video,
            "--broker",
            "none",
            "--mot",
            tmp_path / name,
            "--record",
            tmp_path / "r",
            *options,
        )
    assert (tmp_path / "a").read_text() == (tmp_path / "b").read_text() != ""
    both = recorded(tmp_path / "r", "tracks")
    assert len(both) == 60
    assert {"keypoints", "velocity_px"} & set(both[0]["tracks"][0]) == set()
    assert {"keypoints", "velocity_px"} <= set(both[-1]["tracks"][0])


@pytest.mark.parametrize("stages", ["1a", "1a,1b", "2"])
def test_each_of_the_papers_stages_works_alone(game, tmp_path, stages):
    write_video(tmp_path / "v.mp4", [image for image, _ in game[:2]])
    courtside(
        "run",
        tmp_path / "v.mp4",
        "--broker",
        "none",
        "--profile",
        "paper",
        "--stages",
        stages,
        "--record",
        tmp_path / "r",
    )
    boxes, truth = boxes_of(recorded(tmp_path / "r", "tracks")[0]), game[0][1]
    assert (
        len(best_pairs(iou(boxes, truth.boxes_px) - 0.5)[0])
        >= max(len(boxes), truth.visible.sum()) - 3
    )


def test_realtime_keeps_pace_uses_the_wall_clock_and_reports_health(game_video, tmp_path, validate):
    before = time.time()
    courtside("run", game_video, "--broker", "none", "--realtime", "--record", tmp_path / "r")
    first, *_, last = recorded(tmp_path / "r", "tracks")
    assert before < first["t"] < last["t"] < time.time()
    assert last["t"] - first["t"] == pytest.approx((last["frame"] - first["frame"]) / 10, abs=0.02)
    assert recorded(tmp_path / "r", "info")[0]["clock"] == "unix"
    validate("courtside/x/health", json.dumps(recorded(tmp_path / "r", "health")[0]))


@pytest.mark.parametrize(
    ("stop", "status"),
    [(signal.SIGTERM, 0), (signal.SIGINT, 0), (signal.SIGHUP, 0), (signal.SIGKILL, -9)],
)
def test_however_it_is_stopped_it_goes_offline(mosquitto, tmp_path, stop, status):
    with mosquitto() as broker, listening(broker.url) as received:
        arguments = [
            "run",
            *write_sequence(tmp_path / "s", 3000),
            "--realtime",
            "--broker",
            broker.url,
        ]
        with subprocess.Popen(command(*arguments), stderr=subprocess.PIPE, text=True) as run:
            wait_until(lambda: payloads(received, "tracks"))
            run.send_signal(stop)
            assert (run.wait(10), run.stderr.read()) == (status, "")
        wait_until(lambda: payloads(received, "status") == [b"online", b"offline"])


def test_a_truncated_video_is_tracked_up_to_the_damage(game_video, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(
        game_video.read_bytes()[: game_video.stat().st_size * 2 // 3]
    )
    done = courtside("run", tmp_path / "cut.mp4", "--broker", "none", "--record", tmp_path / "r")
    assert done.returncode == 0
    assert "truncated" in done.stderr
    assert 10 < len(recorded(tmp_path / "r", "tracks")) < 30


def test_a_terminal_gets_a_progress_bar(game_video):
    screen, terminal = os.openpty()
    with subprocess.Popen(
        command("run", game_video, "--broker", "none"),
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ):
        os.close(terminal)
        shown = b""
        with suppress(OSError):  # how Linux ends a terminal
            while chunk := os.read(screen, 4096):
                shown += chunk
    assert b"/30" in shown


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ("", "needs a source"),
        ("missing.mp4", "does not exist"),
        ("empty.mp4", "is empty"),
        ("~missing.mp4", "does not exist"),
        ("notes.txt", "holds no video"),
        ("junk.mp4", "cannot be read as a video"),
        ("folder", "holds no images"),
        ("rtps://me:s3cret@127.0.0.1/x", "not a stream"),
        ("game.mp4 --budgte 2", "unrecognized arguments"),
        ("game.mp4 mqtt://me:s3cret@127.0.0.1", "unrecognized arguments"),
        ("game.mp4 --budget 0", "a number from"),
        ("game.mp4 --profile best", "live or paper"),
        ("game.mp4 --name a/#", "letters, digits"),
        ("game.mp4 --config missing.toml", "No such file"),
        ("game.mp4 --model missing.tflite", "No such file"),
        ("game.mp4 --model notes.txt", "not a model"),
        ("game.mp4 --model empty.mp4", "not a model"),
        ("game.mp4 --detections notes.txt", "has no rows"),
        ("game.mp4 --broker http://me:s3cret@127.0.0.1", "must be none, or a URL"),
        (
            "game.mp4 --broker mqtt://me:s3cret@127.0.0.1:{closed} --mot notes.txt",
            "Cannot use the broker",
        ),
        ("game.mp4 --render ./game.mp4", "is an input"),
        ("game.mp4 --mot same --record same", "the file of --record"),
        ("game.mp4 --record notes.txt", "not a recording"),
        ("game.mp4 --mot nowhere/a.txt", "cannot write"),
        ("game.mp4 --render out.doc", "End the name"),
    ],
)
def test_a_mistake_gets_one_line_and_spoils_nothing(game_video, tmp_path, arguments, said):
    (tmp_path / "game.mp4").write_bytes(game_video.read_bytes())
    (tmp_path / "empty.mp4").touch()
    (tmp_path / "junk.mp4").write_bytes(bytes(range(256)) * 9)
    (tmp_path / "notes.txt").write_text("Bring the spare ball.\n" * 400)
    (tmp_path / "folder").mkdir()
    before = {path: path.stat().st_size for path in tmp_path.iterdir()}
    done = courtside(
        "run", "--broker", "none", *arguments.format(closed=free_port()).split(), cwd=tmp_path
    )
    (line,) = done.stderr.splitlines()
    assert (done.returncode, done.stdout) == (2, "")
    assert said in line
    assert "s3cret" not in line
    assert {path: path.stat().st_size for path in tmp_path.iterdir()} == before
