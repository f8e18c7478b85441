"""One list of people from several windows that overlap."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from edge.detect.windows import Window
from edge.geometry import areas, clipped, heights, intersections, iou
from edge.matching import best_pairs
from edge.values import NOBODY, People

SAME_PERSON_IOU = 0.45
SHARP_HEIGHT_PX = 80
"""The height, at the network's input, at which an opinion counts most."""


def merge(found: Sequence[tuple[Window, People]], size_px: tuple[int, int]) -> People:
    """Each window's people are matched one to one, so two whom any window tells apart stay two."""
    if len(found) == 1:
        window, people = found[0]
        return people[~window.cuts(people.boxes_px, size_px)]
    everyone = People.joined([NOBODY, *(people for _, people in found)])
    if not len(everyone):
        return everyone
    boxes = everyone.boxes_px
    source = np.repeat(np.arange(len(found)), [len(people) for _, people in found])
    cut = np.concatenate([window.cuts(people.boxes_px, size_px) for window, people in found])
    scales = np.array([window.scale for window, _ in found])
    regions = np.array([window.region for window, _ in found], float)
    # Someone cut by a window's edge is left to a window that holds them with room to spare.
    roomy = boxes + heights(boxes)[:, None] * (-0.15, -0.15, 0.15, 0.15)
    roomy = clipped(roomy, size_px)
    holds = intersections(roomy, regions) >= 0.999 * areas(roomy)[:, None]
    usable = ~cut

    leader = np.full(len(boxes), -1)
    for index in range(len(found)):
        known, fresh = np.unique(leader[leader >= 0]), np.flatnonzero(usable & (source == index))
        rows, columns = best_pairs(iou(boxes[known], boxes[fresh]) - SAME_PERSON_IOU)
        leader[fresh] = fresh
        leader[fresh[columns]] = known[rows]
    leaders = np.unique(leader[usable])
    if not len(leaders):
        return everyone[leaders]

    # A window that holds a person and does not report them votes against them.
    trust = (
        np.exp(-2 * np.log((heights(boxes)[:, None] + 1) * scales / SHARP_HEIGHT_PX) ** 2) + 1e-3
    )
    votes = (leader == leaders[:, None]) * trust[np.arange(len(boxes)), source] * everyone.scores
    voters = holds[leaders] | ((votes > 0) @ (source[:, None] == np.arange(len(found))))
    total = votes.sum(axis=1)
    return replace(
        everyone[votes.argmax(axis=1)],
        boxes_px=votes @ boxes / total[:, None],
        scores=np.minimum(total / (trust[leaders] * voters).sum(axis=1), 1),
    )
