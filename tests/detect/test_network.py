import numpy as np
import pytest

from edge.detect.people import find_people
from edge.detect.windows import Window
from edge.geometry import centres, heights, iou
from edge.litert import Interpreter, bundled
from edge.matching import best_pairs
from edge.picture import Picture


def look(network, image, cost=1.5, skeletons=False):
    picture = Picture.from_rgb(image)
    people = find_people(
        network.run(picture, Window.costing(picture.whole, cost)),
        everyone=False,
        skeletons=skeletons,
    )
    return people[people.scores > 0.4]


def test_the_model_is_small_and_integer_throughout():
    interpreter = Interpreter(str(bundled("courtside.tflite")))
    assert bundled("courtside.tflite").stat().st_size <= 2_000_000
    assert interpreter.get_input_details()[0]["shape"].tolist() == [1, 368, 432, 3]
    assert interpreter.get_input_details()[0]["quantization"] == (1, 0)
    assert {tensor["dtype"] for tensor in interpreter.get_tensor_details()} == {np.int8, np.int32}


@pytest.mark.parametrize("cost", [0.7, 1.5, 4])
def test_it_finds_the_players_and_not_the_crowd_at_any_size(network, game, cost):
    hits = reported = wanted = 0
    for image, truth in game[::3]:
        people = look(network, image, cost)
        overlap = iou(people.boxes_px, truth.boxes_px)
        assert overlap.any(axis=1).all()  # nobody in the stands
        hits += len(best_pairs(overlap - 0.5)[0])
        reported, wanted = reported + len(people), wanted + truth.visible.sum()
    assert hits / wanted >= 11 / 13
    assert hits / reported >= 11 / 12


def test_referees_and_joints_are_right(network, game):
    image, truth = game[0]
    people = look(network, image, 3, skeletons=True)
    found, true = best_pairs(iou(people.boxes_px, truth.boxes_px) - 0.5)
    assert ((people.referee[found] > 0.5) == (true >= 10)).all()
    miss = np.linalg.norm(people.joints_px[found] - truth.joints_px[true], axis=2)
    assert (miss < 0.1 * heights(truth.boxes_px[true])[:, None]).mean() > 0.6


@pytest.mark.parametrize("size", [(1280, 720), (960, 720), (406, 720), (801, 603)])
def test_boxes_return_to_their_source_position_in_any_shape_of_frame(network, game, size):
    image, truth = game[0]
    left = (1280 - size[0]) // 2
    people = look(network, np.ascontiguousarray(image[: size[1], left : left + size[0]]), 1)
    boxes = truth.boxes_px - (left, 0, left, 0)
    found, true = best_pairs(iou(people.boxes_px, boxes) - 0.5)
    assert len(found) >= 3
    assert abs(np.median(centres(people.boxes_px[found]) - centres(boxes[true]), axis=0)).max() < 4


def test_a_blank_picture_has_nobody(network):
    for level in (0, 128, 255):
        assert len(look(network, np.full((360, 640, 3), level, np.uint8))) == 0
