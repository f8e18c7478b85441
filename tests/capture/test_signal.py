import cv2
import numpy as np
import pytest

from edge.capture.opening import open_source
from edge.capture.signal import SignalJudge
from edge.simulate.scene import Scene, Setup
from tests.support import SIZE, courtside, recorded, shared, write_video

BAR_COLOURS = [(1, 1, 1), (1, 1, 0), (0, 1, 1), (0, 1, 0), (1, 0, 1), (1, 0, 0), (0, 0, 1)]
BARS = cv2.resize(np.array([BAR_COLOURS], np.uint8) * 191, SIZE, interpolation=cv2.INTER_NEAREST)
BARS[540:] = 20
BLUE = cv2.putText(np.full_like(BARS, (0, 0, 200)), "NO SIGNAL", (500, 360), 0, 1.5, (255,) * 3, 3)


@pytest.mark.parametrize(
    ("cause", "picture"),
    [("colour bars", BARS), ("blank", BARS * 0), ("blank", BLUE), ("frozen", None)],
    ids=["bars", "black", "blue", "frozen"],
)
def test_a_dead_picture_loses_the_signal_ends_the_tracks_and_recovers(
    game, tmp_path, cause, picture
):
    play = [image for image, _ in game]
    video = write_video(
        tmp_path / "v.mp4", play[:15] + [play[14] if picture is None else picture] * 45 + play[15:]
    )
    assert courtside("run", video, "--broker", "none", "--record", tmp_path / "r").returncode == 0
    events, frames = recorded(tmp_path / "r", "events"), recorded(tmp_path / "r", "tracks")
    lost, back = (event for event in events if event["type"].startswith("signal"))
    assert (lost["type"], lost["cause"], back["type"]) == ("signal-lost", cause, "signal-back")
    assert 4.2 <= lost["t"] <= 4.9 and back["frame"] == 61
    assert len(frames) == 75 and not frames[55]["tracks"] and len(frames[-1]["tracks"]) > 5
    ended = {
        event["id"] for event in events if event["type"] == "track-ended" and event["frame"] < 61
    }
    assert ended >= {track["id"] for track in frames[14]["tracks"]}
    assert ended.isdisjoint(track["id"] for track in frames[-1]["tracks"])


def ever_lost(source, people=0):
    judge = SignalJudge()
    return any(
        judge.judge(frame, people) or judge.lost for frame in open_source(str(source)).frames
    )


@pytest.mark.parametrize("light", [1, 0.25])
def test_an_empty_still_gym_is_no_fault_even_when_compression_removes_all_noise(tmp_path, light):
    empty = (Scene(Setup(panning=False))._backdrop[1] * light).astype(np.uint8)
    assert not ever_lost(write_video(tmp_path / "v.mp4", [empty] * 40, fps=5))


@pytest.mark.parametrize("source", ["gym/cam2", "foreground/pedestrians/video.mp4"])
def test_nor_is_a_real_quiet_scene(source):
    assert not ever_lost(shared(f"data/{source}"), people=3)
