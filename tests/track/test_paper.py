from dataclasses import replace

import numpy as np
import pytest

from edge.track.paper import NO_SHARED_JOINT_COST, PaperTracker, content_cost, joint_patches
from edge.values import CourtView, Detections, Motion, People
from tests.support import STILL, feed, frame_of, person_at


def with_necks(*xs):
    people = People.from_boxes(np.array([person_at(x) for x in xs]), np.ones(len(xs)))
    joints = people.joints_px.copy()
    joints[:, 1] = [(x, 300) for x in xs]
    return replace(people, joints_px=joints)


def white_at(x):
    image = np.zeros((720, 1280, 3), np.uint8)
    image[280:320, x - 14 : x + 14] = 255
    return image


@pytest.mark.parametrize(("memory", "gap", "last_id"), [(2, 1, 1), (2, 2, 2), (1, 1, 2)])
def test_the_memory_bridges_exactly_one_missed_frame(memory, gap, last_id):
    paper = PaperTracker(memory)
    frames = [
        feed(paper, i / 4, boxes)
        for i, boxes in enumerate([[person_at(300)], *[[]] * gap, [person_at(310)]])
    ]
    assert frames[-1].ids.tolist() == [last_id]
    assert [i for f in frames for i in f.ended] == [1] * (last_id - 1)


def test_boxes_are_compared_after_stabilisation():
    paper, pan = PaperTracker(2), Motion(np.array([[1, 0, 100], [0, 1, 0], [0, 0, 1.0]]))
    feed(paper, 0, [person_at(300), person_at(400)])
    assert feed(paper, 0.25, [person_at(500), person_at(400)], pan).ids.tolist() == [2, 1]


def test_content_cost_is_equation_two():
    patches = joint_patches(frame_of(white_at(300)).picture, with_necks(300, 600))
    assert content_cost(patches, patches) == pytest.approx(np.sqrt(3) * (1 - np.eye(2)), abs=0.01)
    assert content_cost(patches, patches * np.nan) == pytest.approx(NO_SHARED_JOINT_COST)


def test_content_settles_who_is_who_when_two_swap_places():
    paper = PaperTracker(2)
    for time_s, white_x in ((0, 300), (0.25, 360)):
        frame = frame_of(white_at(white_x), 1, time_s)
        paper.predict(frame, STILL)
        tracks = paper.update(frame, Detections(with_necks(300, 360), []), CourtView())
    assert tracks.ids.tolist() == [2, 1]


def test_no_id_crosses_a_cut():
    paper = PaperTracker(2)
    feed(paper, 0, [person_at(300)])
    after = feed(paper, 0.25, [person_at(300)], Motion(cut=True))
    assert (after.ids.tolist(), after.ended) == ([2], [1])
