"""People from the network's own heads: centres, boxes, roles, and the joints along the spine."""

import numpy as np

from edge.arrays import Floats
from edge.body import JOINT_COUNT, Joint
from edge.detect.network import PERSON, PLAYING, REFEREE, Maps
from edge.detect.skeletons import find_skeletons, give_skeletons
from edge.geometry import iou, without_duplicates
from edge.values import NOBODY, People

LEAST_SCORE = 0.22
"""Weak detections start no track, but they keep a hidden player's alive."""
MOST_CELLS = 600
DUPLICATE_IOU = 0.45
"""Lower removes doubles; higher keeps the second of two overlapping players."""
TO_CORNERS = np.array([-1, -1.025, 1, 1.025])
"""The box head, trained on IoU, draws players a little short at every venue measured."""
SAME_BOX_IOU = 0.62

SPINE_JOINTS = np.array(
    [Joint.NECK, Joint.RIGHT_HIP, Joint.LEFT_HIP, Joint.RIGHT_ANKLE, Joint.LEFT_ANKLE]
)
TO_SPINE = np.array([[1, 0, 0, 0, 0], [0, 0.5, 0.5, 0, 0], [0, 0, 0, 0.5, 0.5]])
# Where in a box each of those joints is looked for: (joint, sample, x and y), from 0 to 1.
_GRID = np.stack(
    np.meshgrid(np.linspace(0.2, 0.8, 4), np.linspace(-0.09, 0.09, 3)), axis=-1
).reshape(-1, 2)
SPINE_SAMPLES = _GRID + np.array([[0, 0.2], [0, 0.51], [0, 0.51], [0, 0.89], [0, 0.89]])[:, None]


def find_people(maps: Maps, *, everyone: bool, skeletons: bool) -> People:
    """`everyone` counts the crowd and the bench too. A plain OpenPose model always does."""
    if maps.people is None or maps.box is None:
        return find_skeletons(maps)
    heat = (
        maps.people[..., PERSON]
        if everyone
        else maps.people[..., PERSON] * maps.people[..., PLAYING]
    )
    rows, columns = np.nonzero(heat > LEAST_SCORE)
    if len(rows) > MOST_CELLS:
        strongest = np.argsort(-heat[rows, columns])[:MOST_CELLS]
        rows, columns = rows[strongest], columns[strongest]
    if not len(rows):
        return NOBODY
    scores = heat[rows, columns]  # of every warm cell: two who overlap may share a single peak
    sides = np.exp(maps.box[rows, columns])
    boxes = (
        np.array([columns, rows, columns, rows]).T
        + 0.5
        + sides * (np.sign(TO_CORNERS) if everyone else TO_CORNERS)
    )
    kept = without_duplicates(boxes, scores, DUPLICATE_IOU)
    # Every cell near a centre votes on its box, which steadies the edges.
    votes = (iou(boxes[kept], boxes) > SAME_BOX_IOU) * scores**2
    boxes = votes @ boxes / votes.sum(axis=1, keepdims=True)
    window = maps.window
    people = People(
        window.to_source(boxes.reshape(-1, 2))
        .clip(window.region[:2], window.region[2:])
        .reshape(-1, 4),
        scores[kept],
        maps.people[rows[kept], columns[kept], REFEREE],
        window.to_source(_spines(maps, boxes)),
        np.full((len(kept), JOINT_COUNT, 2), np.nan, np.float32),
    )
    return give_skeletons(people, maps) if skeletons else people


def _spines(maps: Maps, boxes: Floats) -> Floats:
    """Each joint's centre of heat within its part of the box: a tenth of a skeleton's cost."""
    points = boxes[:, None, None, :2] + SPINE_SAMPLES * (boxes[:, 2:] - boxes[:, :2])[:, None, None]
    rows, columns = maps.joints.raw.shape[:2]
    cells = np.minimum(np.maximum(points.astype(int), 0), (columns - 1, rows - 1))
    weight = (maps.joints[cells[..., 1], cells[..., 0], SPINE_JOINTS[:, None]] + 0.03) ** 2
    return TO_SPINE @ ((weight[:, :, None] @ points)[:, :, 0] / weight.sum(axis=2, keepdims=True))
