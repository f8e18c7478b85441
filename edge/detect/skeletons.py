"""OpenPose's decoding: peaks of the heatmaps, joined into people along the affinity fields."""

from dataclasses import replace

import numpy as np

from edge.arrays import Bools, Floats, Ints
from edge.body import JOINT_COUNT, LIMBS, Joint
from edge.detect.network import Maps
from edge.geometry import iou, sizes
from edge.matching import best_pairs
from edge.values import People

PEAK_THRESHOLD = 0.15
MOST_PEAKS = 1500
"""Bounds the pairs to score when a model answers with noise."""
LEAST_AFFINITY = 0.15
LEAST_JOINTS = 4
TALLEST_CELLS = 45
LONGEST_LIMB = np.array([0.5, 0.36, 0.36] * 2 + [0.2, 0.3, 0.3, 0.25] * 2 + [0.25] + [0.1] * 4)
"""In heights of the person's box."""
BOX_SLACK_CELLS = 0.5
LIMB_SAMPLES = np.linspace(0.1, 0.9, 7)[:, None]
# Without the two from shoulder to ear, the limbs form a tree, listed from the neck outwards.
TREE = [
    i
    for i, (a, b) in enumerate(LIMBS)
    if not ("SHOULDER" in Joint(a).name and "EAR" in Joint(b).name)
]
LIMB_BETWEEN = np.full((JOINT_COUNT, JOINT_COUNT), -1)
LIMB_BETWEEN[tuple(LIMBS[TREE].T)] = TREE
NEIGHBOURS = np.mgrid[:3, :3].reshape(2, -1)
BODY_MARGIN = np.array([-0.06, -0.1, 0.06, 0.06])
"""From the joints' hull to the whole body, in hull heights: scalp, soles and flesh."""


def find_peaks(heat: Floats) -> tuple[Ints, Floats, Floats]:
    """Each local maximum's joint, position in cells and strength."""
    row, column, joint = np.nonzero(heat > PEAK_THRESHOLD)
    padded = np.pad(heat, ((1, 1), (1, 1), (0, 0)))
    around = padded[row[:, None] + NEIGHBOURS[0], column[:, None] + NEIGHBOURS[1], joint[:, None]]
    peaks = np.flatnonzero(around.argmax(axis=1) == 4)  # the first of equals, so a plateau is one
    peaks = peaks[np.argsort(-around[peaks, 4])[:MOST_PEAKS]]
    logs = np.log(around[peaks].clip(0.01))  # a Gaussian's log is the parabola fitted here
    before, after = logs[:, [3, 1]], logs[:, [5, 7]]
    offset = (after - before) / (2 * (2 * logs[:, 4:5] - before - after) + 1e-6)
    return joint[peaks], np.column_stack([column, row])[peaks] + 0.5 + offset, around[peaks, 4]


def _affinities(maps: Maps, joint: Ints, cells: Floats, stature: Floats) -> Floats:
    """For every two peaks that a limb could join, how well the field between them agrees."""
    limbs = LIMB_BETWEEN[joint[:, None], joint]
    a, b = np.nonzero(limbs >= 0)
    near = np.hypot(*(cells[b] - cells[a]).T) < LONGEST_LIMB[limbs[a, b]] * stature[a, b] + 1
    a, b = a[near], b[near]
    span = cells[b] - cells[a]
    rows, columns = maps.fields.raw.shape[:2]
    samples = (
        (cells[a, None] + span[:, None] * LIMB_SAMPLES).astype(int).clip(0, (columns - 1, rows - 1))
    )
    field = maps.fields[samples[..., 1:], samples[..., :1], 2 * limbs[a, b, None, None] + (0, 1)]
    along = (field * span[:, None]).sum(axis=2) / (np.hypot(*span.T)[:, None] + 1e-6)
    unbroken = (along > LEAST_AFFINITY / 3).mean(axis=1) > 0.7
    affinity = np.zeros(limbs.shape, np.float32)
    affinity[a, b] = along.mean(axis=1) * unbroken
    return affinity * (affinity > LEAST_AFFINITY)


def _within(points: Floats, boxes: Floats, slack: float) -> Bools:
    """For each point, in any shape of array, and each box."""
    points = points[..., None, :]
    return np.asarray(
        ((points >= boxes[:, :2] - slack) & (points <= boxes[:, 2:] + slack)).all(axis=-1)
    )


def find_skeletons(maps: Maps, boxes_px: Floats | None = None) -> People:
    """Given people's boxes, a limb must lie within one, and be in proportion to it."""
    joint, cells, strength = find_peaks(maps.joints[..., :JOINT_COUNT])
    stature = np.broadcast_to(TALLEST_CELLS, (len(joint), len(joint)))
    if boxes_px is not None:
        boxes = maps.window.to_cells(boxes_px.reshape(-1, 2)).reshape(-1, 4)
        inside = _within(cells, boxes, BOX_SLACK_CELLS)
        joint, cells, strength, inside = (
            a[inside.any(axis=1)] for a in (joint, cells, strength, inside)
        )
        shared = inside.astype(np.float32)
        stature = (shared * sizes(boxes).max(axis=1)) @ shared.T / np.maximum(shared @ shared.T, 1)
    affinity = _affinities(maps, joint, cells, stature) * np.sqrt(strength[:, None] * strength)
    owner = np.arange(len(joint))
    for start, end in LIMBS[TREE]:
        parents, children = np.flatnonzero(joint == start), np.flatnonzero(joint == end)
        rows, columns = best_pairs(affinity[parents[:, None], children])
        owner[children[columns]] = owner[parents[rows]]
    whole = np.bincount(owner)[owner] >= LEAST_JOINTS
    owners, person = np.unique(owner[whole], return_inverse=True)
    joints_px = np.full((len(owners), JOINT_COUNT, 2), np.nan)
    joints_px[person, joint[whole]] = maps.window.to_source(cells[whole])
    hulls = np.hstack([np.nanmin(joints_px, axis=1), np.nanmax(joints_px, axis=1)])
    boxes = hulls + (hulls[:, 3:] - hulls[:, 1:2] + maps.window.cell_px[1]) * BODY_MARGIN
    # Out of the 14 joints below the eyes, so that a turned back is no less a person.
    scores = (np.bincount(person, strength[whole], len(owners)) / 14).clip(0, 1)
    boxes = boxes.clip(maps.window.region[:2] * 2, maps.window.region[2:] * 2)
    return replace(People.from_boxes(boxes, scores), joints_px=joints_px)


def give_skeletons(people: People, maps: Maps) -> People:
    """Each person gets the skeleton that fits their box best, if any does."""
    skeletons = find_skeletons(maps, people.boxes_px)
    joints = skeletons.joints_px
    inside = _within(joints, people.boxes_px, BOX_SLACK_CELLS * maps.window.cell_px[1]).transpose(
        2, 0, 1
    )
    share = inside.sum(axis=2) / np.isfinite(joints[..., 0]).sum(axis=1)
    fit = (
        (share > 0.5)
        * share
        * (iou(people.boxes_px, skeletons.boxes_px) + skeletons.scores)
        * people.scores[:, None]
    )
    rows, columns = best_pairs(fit)
    given = np.full((len(people), JOINT_COUNT, 2), np.nan)
    given[rows] = np.where(inside[rows, columns, :, None], joints[columns], np.nan)
    return replace(people, joints_px=given)
