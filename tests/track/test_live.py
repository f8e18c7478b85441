import cv2
import numpy as np
import pytest

from edge.geometry import iou
from edge.simulate.scene import Scene, Setup
from edge.track.live import MOST_LOST, LiveTracker
from edge.values import Motion
from tests.support import STILL, feed, person_at

RED, BLUE, WHITE = (200, 30, 30), (30, 50, 190), (240, 240, 240)


def tracker(forget_after_s=60):
    return LiveTracker(forget_after_s, 13)


def dressed(boxes, shirts, shorts=None, light=1.0):
    image = np.full((720, 1280, 3), (200, 160, 110), np.uint8)
    for box, shirt, short in zip(boxes, shirts, shorts or shirts, strict=True):
        left, top, right, bottom = map(int, box)
        cv2.rectangle(image, (left, top + 20), (right, top + 62), shirt, -1)
        cv2.rectangle(image, (left, top + 62), (right, bottom - 30), short, -1)
    return cv2.convertScaleAbs(image, alpha=light)


def test_nobody_at_first_or_in_the_middle_is_no_error():
    live = tracker()
    counts = [len(feed(live, i / 2, [person_at(300)] * (i in (2, 3, 7))).ids) for i in range(8)]
    assert counts == [0, 0, 1, 1, 0, 0, 0, 1]


@pytest.mark.parametrize("forget_after_s", [5, 60])
def test_tracks_age_on_empty_frames_and_a_newcomer_gets_a_new_id(forget_after_s):
    live = tracker(forget_after_s)
    frames = [feed(live, i / 10, [person_at(300)] * (not 10 < i < 110)) for i in range(650)]
    assert (frames[10].ids.tolist(), frames[110].ids.tolist()) == ([1], [2])
    assert [(i, f.ended) for i, f in enumerate(frames) if f.ended] == [
        (11 + 10 * forget_after_s, [1])
    ]


@pytest.mark.parametrize(("away_frames", "same"), [(19, True), (20, True), (21, False)])
def test_around_expiry_a_track_is_live_or_ended_never_both(away_frames, same):
    live = tracker(2)
    frames = [
        feed(live, i / 10, [person_at(300)] * (not 5 < i < 5 + away_frames)) for i in range(40)
    ]
    assert frames[-1].ids.tolist() == [1 if same else 2]
    assert [i for f in frames for i in f.ended] == ([] if same else [1])


def test_a_hundred_thousand_short_tracks_leave_nothing_behind():
    live, rng, ended, most = LiveTracker(3600, None), np.random.default_rng(0), 0, 0
    for i in range(2000):
        tracks = feed(
            live,
            i * 4.0,
            [person_at(*rng.uniform(100, 700, 2), 40) for _ in range(50)],
            searched=True,
        )
        ended, most = ended + len(tracks.ended), max(most, len(live._roster))
    assert tracks.ids.max() == 100_000
    assert most <= MOST_LOST + 100
    assert ended == 100_000 - len(live._roster)


@pytest.mark.parametrize("fps", [60, 30, 10, 4])
def test_a_sprint_keeps_one_id_at_any_uneven_rate(fps):
    live, times = tracker(), np.cumsum(np.random.default_rng(fps).uniform(0.5, 1.5, 2 * fps) / fps)
    ids = {int(i) for t in times for i in feed(live, t, [person_at(60 + 480 * t)]).ids}
    assert ids == {1}


@pytest.mark.parametrize("fps", [30, 5])
def test_an_id_survives_a_reversal_on_a_missed_frame(fps):
    live = tracker()
    frames = [
        feed(live, i / fps, [person_at(700 - 400 * abs(i / fps - 1))] * (i != fps))
        for i in range(2 * fps)
    ]
    assert {int(i) for f in frames for i in f.ids} == {1}


def test_tracks_are_carried_between_passes_but_not_for_long():
    live = tracker()
    for i in range(20):
        feed(live, i / 30, [person_at(100 + 8 * i)])
    carried = feed(live, 23 / 30, [], searched=False)
    assert carried.predicted.tolist() == [True]
    assert carried.boxes_px[0] == pytest.approx(person_at(100 + 8 * 23), abs=6)
    assert carried.velocities_px_s[0] == pytest.approx([240, 0], abs=50)
    assert len(feed(live, 2, [], searched=False).ids) == 0


def test_a_pan_is_not_velocity():
    live, pan = tracker(), Motion(np.array([[1, 0, 60], [0, 1, 0], [0, 0, 1.0]]))
    for i in range(10):
        tracks = feed(live, i / 5, [person_at(100 + 60 * i), person_at(160 + 60 * i)], pan)
    assert tracks.ids.tolist() == [1, 2]
    assert abs(tracks.velocities_px_s).max() < 1


def test_weak_detections_continue_a_track_but_start_none():
    live = tracker()
    assert all(len(feed(live, i / 30, [person_at(300)], score=0.25).ids) == 0 for i in range(30))
    feed(live, 1, [person_at(300)])
    for i in range(1, 10):
        tracks = feed(live, 1 + i / 30, [person_at(300 + 3 * i)], score=0.25)
    assert (tracks.ids.tolist(), tracks.predicted.tolist()) == ([1], [False])


def test_no_id_crosses_a_cut():
    live = tracker()
    feed(live, 0, [person_at(300)])
    after = feed(live, 0.04, [person_at(300)], Motion(cut=True))
    assert (after.ids.tolist(), after.ended, after.cut) == ([2], [1], True)


@pytest.mark.parametrize(("shirt", "expected"), [(RED, 1), (BLUE, 3)])
def test_whoever_leaves_gets_the_id_back_and_a_substitute_does_not(shirt, expected):
    live = tracker()
    for i in range(120):
        boxes, shirts = [person_at(60), person_at(700)], [RED if i < 20 else shirt, WHITE]
        present = slice(20 <= i < 110, None)
        tracks = feed(live, i / 10, boxes[present], image=dressed(boxes[present], shirts[present]))
    assert tracks.ids[tracks.boxes_px[:, 0].argmin()] == expected


def test_kits_keep_their_names_through_a_cut_and_a_change_of_light():
    live, boxes = tracker(), [person_at(100 + 110 * i) for i in range(10)]
    for i in range(60):
        shirts = ([RED, WHITE] if i < 30 else [WHITE, RED]) * 5
        tracks = feed(
            live,
            i / 10,
            boxes,
            Motion(np.eye(3), cut=i == 30),
            image=dressed(boxes, shirts, light=1 if i < 30 else 0.6),
        )
        if i in (10, 29, 30, 59):
            assert tracks.teams == ["a" if shirt == WHITE else "b" for shirt in shirts]
    red, green, _ = bytes.fromhex(tracks.team_colours["b"][1:])
    assert red > 3 * green


@pytest.mark.parametrize("seed", range(6))
def test_street_clothes_give_no_teams(seed):
    live, boxes = tracker(), [person_at(100 + 110 * i) for i in range(10)]
    image = dressed(boxes, *np.random.default_rng(seed).integers(0, 255, (2, 10, 3)).tolist())
    assert {team for i in range(20) for team in feed(live, i / 10, boxes, image=image).teams} == {
        None
    }


def test_boxes_alone_at_five_frames_a_second_under_a_panning_camera():
    scene, live, last, switches = Scene(Setup(seed=2)), tracker(), {}, 0
    for i in range(150):
        truth = scene.truth(i / 5)
        tracks = feed(live, i / 5, truth.boxes_px[truth.visible], Motion())
        overlap = iou(truth.boxes_px[:10], tracks.boxes_px[~tracks.predicted])
        for person in np.flatnonzero(truth.visible[:10] & (overlap.max(axis=1) > 0.5)):
            track_id = tracks.ids[~tracks.predicted][overlap[person].argmax()]
            switches += last.setdefault(person, track_id) != track_id
            last[person] = track_id
    assert switches <= 15


@pytest.mark.parametrize("seed", range(6))
def test_whatever_comes_ids_are_unique_and_ended_ones_stay_ended(seed):
    live, rng, ended, time_s = tracker(1.5), np.random.default_rng(seed), set(), 0
    for _ in range(200):
        time_s += rng.exponential(0.15) + 1e-3
        boxes = [
            person_at(*rng.uniform(0, 720, 2), rng.uniform(3, 300))
            for _ in range(rng.integers(0, 9))
        ]
        motion = [STILL, Motion(), Motion(cut=True)][rng.choice(3, p=[0.6, 0.38, 0.02])]
        tracks = feed(live, time_s, boxes, motion, rng.uniform(0, 1))
        assert ended.isdisjoint(tracks.ended)
        ended.update(tracks.ended)
        assert len(set(tracks.ids)) == len(tracks.ids)
        assert ended.isdisjoint(tracks.ids)
        assert np.isfinite([*tracks.boxes_px.ravel(), *tracks.velocities_px_s.ravel()]).all()
    assert ended


def test_a_short_memory_does_not_end_people_in_plain_view():
    live = tracker(0.1)
    assert {int(i) for n in range(10) for i in feed(live, n / 5, [person_at(300)]).ids} == {1}
