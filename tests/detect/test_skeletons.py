import numpy as np
import pytest

from edge.body import Joint
from edge.detect.network import Map, Maps
from edge.detect.skeletons import find_skeletons
from edge.detect.windows import Window
from edge.simulate.figure import pose
from tools.training.stills import Person
from tools.training.targets import Regions, draw_targets


def body(rng, x):
    """In a 368-pixel window, facing the camera."""
    joints = pose(rng.uniform(0, 6), rng.uniform(0, 2), rng.uniform(0.5, 1))[:, 1:] * -220 + (
        x,
        rng.uniform(270, 330),
    )
    return Person(np.concatenate([joints.min(axis=0) - 5, joints.max(axis=0) + 5]), joints)


def perfect_maps(people, region=(0, 0, 368, 368)):
    targets = draw_targets(people, Regions(*np.ones((3, 46, 46))))
    return Maps(
        Window(region, (368, 368)),
        *(Map(m.transpose(1, 2, 0)) for m in (targets.joints, targets.fields)),
    )


@pytest.mark.parametrize("seed", range(8))
def test_neighbours_joints_go_to_their_own_bodies(seed):
    rng = np.random.default_rng(seed)
    people = [body(rng, x) for x in (90, 185, 280)]
    found = find_skeletons(perfect_maps(people))
    assert len(found) == 3
    ordered = found.joints_px[np.argsort(found.joints_px[:, Joint.NECK, 0])]
    assert abs(ordered - [person.joints for person in people])[:, :14].max() < 2


@pytest.mark.parametrize(
    "region", [(0, 0, 1920, 1080), (0, 0, 640, 480), (0, 0, 720, 1280), (500, 300, 868, 668)]
)
def test_a_joint_returns_to_its_source_position(region):
    person = body(np.random.default_rng(0), 180)
    maps = perfect_maps([person], region)
    expected = person.joints / 368 * np.subtract(region[2:], region[:2]) + region[:2]
    assert (abs(find_skeletons(maps).joints_px[0] - expected)[:14] < maps.window.cell_px / 4).all()


def test_two_peaks_for_one_wrist_give_one_person():
    person = body(np.random.default_rng(1), 180)
    maps = perfect_maps([person])
    wrist = maps.joints.raw[..., Joint.LEFT_WRIST]
    wrist[:] = np.maximum(wrist, 0.98 * np.roll(wrist, -3, axis=0))
    found = find_skeletons(maps)
    assert len(found) == 1
    assert np.isfinite(found.joints_px[0, Joint.LEFT_WRIST]).all()


@pytest.mark.parametrize("level", [0, 1])
def test_noise_and_silence_decode_to_finite_boxes(level):
    rng = np.random.default_rng(0)
    maps = Maps(
        Window((0, 0, 368, 368), (368, 368)),
        Map(rng.random((46, 46, 19)) * level),
        Map(rng.normal(size=(46, 46, 38))),
    )
    found = find_skeletons(maps)
    assert np.isfinite(found.boxes_px).all()
    assert bool(len(found)) == bool(level)
