import numpy as np
import pytest

from edge.body import Joint
from edge.brush import fill
from edge.detect.network import Map, Maps
from edge.detect.people import find_people
from edge.detect.windows import Window
from edge.geometry import transform_points
from edge.layouts import FIBA
from tests.support import shared
from tools.training.court.floors import make_floor
from tools.training.court.views import Props, make_view
from tools.training.crops import Source, make_crop
from tools.training.stills import Person, Still, load
from tools.training.targets import Regions, draw_targets


def regions(everyone, players):
    return Regions(*np.array([everyone, players, np.nan])[:, None, None] * np.ones((32, 32)))


@pytest.mark.parametrize("seed", range(5))
def test_targets_decode_to_the_boxes_that_they_were_drawn_from(seed):
    rng = np.random.default_rng(seed)
    boxes = np.array([[x, 40, x + 30, 120] for x in (20, 100, 180)]) + rng.uniform(-8, 8, (3, 4))
    targets = draw_targets([Person(box, playing=1) for box in boxes], regions(1, 1))
    heads = np.concatenate([targets.centres[:1], targets.traits])
    outputs = (targets.joints, targets.fields, heads, np.log(targets.box))
    maps = Maps(Window((0, 0, 256, 256), (256, 256)), *(Map(m.transpose(1, 2, 0)) for m in outputs))
    people = find_people(maps, everyone=False, skeletons=False)
    assert np.sort(people.boxes_px[people.scores > 0.5], axis=0)[:, 0] == pytest.approx(
        boxes[:, 0], abs=0.5
    )


def test_what_a_set_does_not_label_is_masked():
    targets = draw_targets([Person(np.array([100, 80, 140, 180.0]))], regions(1, 0))
    inside, outside = np.s_[:, 16, 15], np.s_[:, 2, 2]
    assert targets.centres_weight[inside].tolist() == [1, 0]
    assert not targets.joints_weight[inside].any()
    assert not targets.traits_weight.any()
    assert targets.joints_weight[outside].all()


def test_mirroring_swaps_left_and_right():
    joints = np.arange(36.0).reshape(18, 2)
    mirrored = Person(np.array([0, 0, 40, 40.0]), joints).moved(np.array([[-1, 0, 100], [0, 1, 0]]))
    assert mirrored.box.tolist() == [60, 0, 100, 40]
    assert (
        mirrored.joints[Joint.LEFT_WRIST] == joints[Joint.RIGHT_WRIST] * (-1, 1) + (100, 0)
    ).all()


@pytest.mark.parametrize("seed", range(8))
def test_labels_follow_the_pixels_into_a_crop(seed):
    image = np.zeros((400, 400, 3), np.uint8)
    image[120:280, 170:230] = 255
    still = Still(image, [Person(np.array([170, 120, 230, 280.0]), playing=1)], players_boxed=True)
    crop, targets = make_crop(Source([still], 1), np.random.default_rng(seed))
    bright = np.argwhere(crop.mean(axis=2) > 80).mean(axis=0) / 8
    assert np.unravel_index(targets.centres[0].argmax(), (32, 32)) == pytest.approx(
        bright - 0.5, abs=0.75
    )


def test_the_train_split_shares_no_match_with_eval():
    train, held_out = (
        {still.group for still in load(shared("data/stills/football"), split)}
        for split in ("train", "eval")
    )
    assert held_out
    assert train.isdisjoint(held_out)


@pytest.mark.parametrize("seed", range(4))
def test_a_made_up_view_comes_with_its_own_homography(seed):
    rng, grey = np.random.default_rng(seed), np.full((90, 160, 3), 128, np.uint8)
    floor = make_floor(FIBA, [grey], rng)
    floor.image[:] = 0
    fill(floor.image, transform_points(floor.court_to_image, FIBA.outline() / 2), (255, 0, 0))
    image, to_image = make_view(floor, Props([grey], [grey], [np.zeros((9, 4, 4), np.uint8)]), rng)
    rows, columns = np.nonzero((image[..., 0] > 200) & (image[..., 1] < 40))
    red_m = transform_points(np.linalg.inv(to_image), np.column_stack([columns, rows]) + 0.5)
    assert len(red_m) > 100 and np.percentile(FIBA.outside_m(red_m * 2), 95) < 0.2
