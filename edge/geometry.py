"""Boxes and homographies. A box is left, top, right, bottom; pixel i spans i to i + 1."""

from typing import Any

import cv2
import numpy as np

from edge.arrays import Floats, Ints

TO_BOTTOM_CENTRE = np.array([[0.5, 0], [0, 0], [0.5, 0], [0, 1]])
QUARTERS = np.array([[1, 1], [3, 1], [1, 3], [3, 3]]) / 4


def centres(boxes: Floats) -> Floats:
    return (boxes[..., :2] + boxes[..., 2:]) / 2


def sizes(boxes: Floats) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def heights(boxes: Floats) -> Floats:
    return boxes[..., 3] - boxes[..., 1]


def areas(boxes: Floats) -> Floats:
    return (boxes[..., 2] - boxes[..., 0]) * heights(boxes)


def bottom_centres(boxes: Floats) -> Floats:
    return boxes @ TO_BOTTOM_CENTRE


def boxes_around(centre: Floats, size: Floats) -> Floats:
    return np.concatenate([centre - size / 2, centre + size / 2], axis=-1)


def clipped(points_or_boxes: Floats, size_px: tuple[int, int]) -> Floats:
    """To the picture. Several times quicker than `clip` on a frame's few rows."""
    return np.minimum(np.maximum(points_or_boxes, 0), size_px * (points_or_boxes.shape[-1] // 2))


def intersections(a: Floats, b: Floats) -> Floats:
    """The area that each box of `a` shares with each of `b`."""
    sides = np.minimum(a[:, None, 2:], b[:, 2:]) - np.maximum(a[:, None, :2], b[:, :2])
    np.maximum(sides, 0, out=sides)
    return sides[..., 0] * sides[..., 1]


def iou(a: Floats, b: Floats) -> Floats:
    shared = intersections(a, b)
    return shared / (areas(a)[:, None] + areas(b) - shared + 1e-9)


def without_duplicates(boxes: Floats, scores: Floats, most_iou: float) -> Ints:
    """Greedy suppression: the rows to keep, strongest first."""
    rectangles: Any = np.hstack([boxes[:, :2], sizes(boxes)])
    return np.array(cv2.dnn.NMSBoxes(rectangles, scores.tolist(), 0, most_iou), np.intp)


def distances(a: Floats, b: Floats) -> Floats:
    """From each point of `a` to each of `b`."""
    return np.hypot(a[:, None, 0] - b[:, 0], a[:, None, 1] - b[:, 1])


def transform_points(homography: Floats, points: Floats) -> Floats:
    projected = points @ homography[:, :2].T + homography[:, 2]
    return projected[..., :2] / projected[..., 2:]


def transform_boxes(homography: Floats, boxes: Floats) -> Floats:
    """By two corners, which suits the near-upright motion between nearby frames."""
    return transform_points(homography, boxes.reshape(-1, 2)).reshape(-1, 4)


def picture_shift(homography: Floats, size_px: tuple[int, int]) -> float:
    """The furthest that it moves the picture's middle part, in widths."""
    points = QUARTERS * size_px
    return float(np.abs(transform_points(homography, points) - points).max() / size_px[0])


def inverted(homography: Floats) -> Floats:
    """Several times quicker than numpy on one small matrix."""
    return cv2.invert(homography)[1]


def scaling(x: float, y: float) -> Floats:
    return np.diag([x, y, 1.0])
