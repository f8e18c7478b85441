import numpy as np
import pytest

from edge.geometry import boxes_around, iou, transform_points
from edge.matching import best_pairs


@pytest.mark.parametrize("seed", range(5))
def test_iou_is_symmetric_bounded_and_one_for_itself(seed):
    rng = np.random.default_rng(seed)
    boxes = boxes_around(rng.uniform(0, 200, (30, 2)), rng.uniform(1, 90, (30, 2)))
    overlap = iou(boxes, boxes)
    assert np.allclose(overlap, overlap.T)
    assert np.allclose(overlap.diagonal(), 1)
    assert ((overlap >= 0) & (overlap <= 1)).all()


def test_iou_of_half_overlapping_and_of_empty_boxes():
    boxes = np.array([[0, 0, 2, 1], [1, 0, 3, 1], [5, 5, 5, 5.0]])
    assert iou(boxes, boxes)[[0, 2], [1, 2]] == pytest.approx([1 / 3, 0])


@pytest.mark.parametrize("seed", range(5))
def test_a_homography_and_its_inverse_cancel(seed):
    rng = np.random.default_rng(seed)
    homography = np.eye(3) + rng.normal(0, [[0.1, 0.1, 30], [0.1, 0.1, 30], [1e-4, 1e-4, 0]])
    points = rng.uniform(0, 700, (20, 2))
    assert np.allclose(
        transform_points(np.linalg.inv(homography), transform_points(homography, points)), points
    )


def test_pairing_skips_losses_and_nan():
    rows, columns = best_pairs(np.array([[3, 2, np.nan], [2.5, -1, -np.inf], [-1, -1, -1]]))
    assert (rows.tolist(), columns.tolist()) == ([0, 1], [1, 0])
