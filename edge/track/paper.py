"""The basketball paper's tracker (section 3.3): a three-term cost and a two-frame memory."""

from collections import deque
from dataclasses import dataclass

import numpy as np

from edge.arrays import Floats, Ints
from edge.body import JOINT_COUNT
from edge.geometry import centres, distances, heights, iou, transform_boxes
from edge.matching import best_pairs
from edge.picture import Picture
from edge.values import NOBODY, CourtView, Detections, Expected, Frame, Motion, People, TrackSet

DISTANCE_WEIGHT, OVERLAP_WEIGHT, CONTENT_WEIGHT = 0.65, 0.05, 0.3
PATCH_PX = 24
NO_SHARED_JOINT_COST = 0.3
"""The paper gives none. This is about what two different players' patches cost."""
GATE_HEIGHTS = 1.5
"""The paper gives no gate, and without one a newcomer takes the id of whoever just left."""


@dataclass
class _Remembered:
    time_s: float
    ids: Ints
    boxes_px: Floats  # kept in the current frame's coordinates
    patches: Floats


def joint_patches(picture: Picture | None, people: People) -> Floats:
    """(people, joints, pixels, RGB), and NaN for a joint that was not found."""
    patches = np.full((len(people), JOINT_COUNT, PATCH_PX**2, 3), np.nan, np.float32)
    found = np.isfinite(people.joints_px[..., 0])
    if picture and found.any():
        width, height = picture.size_px
        image = picture.rgb(picture.whole, (width + width % 2, height + height % 2))
        offsets = np.mgrid[:PATCH_PX, :PATCH_PX].reshape(2, -1).T - PATCH_PX // 2
        points = (people.joints_px[found].astype(int)[:, None] + offsets).clip(
            0, (width - 1, height - 1)
        )
        patches[found] = image[points[..., 1], points[..., 0]]
    return patches


def content_cost(a: Floats, b: Floats) -> Floats:
    """Equation 2, over the joints that both skeletons have."""
    cost = np.full((len(a), len(b)), NO_SHARED_JOINT_COST)
    for row, patches in enumerate(a):
        other, joint = np.nonzero(np.isfinite(patches[:, 0, 0] + b[:, :, 0, 0]))
        difference = b[other, joint] - patches[joint]
        by_joint = np.sqrt(np.einsum("ijk,ijk->ij", difference, difference)).mean(axis=1) / 255
        shared = np.bincount(other, minlength=len(b))
        np.divide(np.bincount(other, by_joint, len(b)), shared, out=cost[row], where=shared > 0)
    return cost


def matching_cost(
    earlier: _Remembered, boxes_px: Floats, patches: Floats, size_px: tuple[int, int]
) -> Floats:
    """Equation 1, with 1 - IoU where the paper writes the similarity itself."""
    apart_px = distances(centres(earlier.boxes_px), centres(boxes_px))
    cost = (
        DISTANCE_WEIGHT * apart_px / np.hypot(*size_px)
        + OVERLAP_WEIGHT * (1 - iou(earlier.boxes_px, boxes_px))
        + CONTENT_WEIGHT * content_cost(earlier.patches, patches)
    )
    return np.where(apart_px < GATE_HEIGHTS * heights(earlier.boxes_px)[:, None], cost, np.inf)


class PaperTracker:
    def __init__(self, memory_frames: int) -> None:
        self._memory: deque[_Remembered] = deque(maxlen=memory_frames)
        self._next_id = 1
        self._cut = False

    def predict(self, frame: Frame, motion: Motion) -> Expected:
        """Homographies are chained only over the frames being compared, so they cannot drift."""
        self._cut = motion.cut
        if motion.previous_to_current is not None:
            for earlier in self._memory:
                earlier.boxes_px = transform_boxes(motion.previous_to_current, earlier.boxes_px)
        return Expected(NOBODY.boxes_px, np.zeros(0, bool))

    def end_all(self) -> list[int]:
        ended = sorted(self._known_ids())
        self._memory.clear()
        return ended

    def _known_ids(self) -> set[int]:
        return {track_id for earlier in self._memory for track_id in earlier.ids.tolist()}

    def update(self, frame: Frame, detections: Detections, court: CourtView) -> TrackSet:
        people, known = detections.people, self._known_ids()
        if self._cut:
            self._memory.clear()
        patches = joint_patches(frame.picture, people)
        # An id seen in both earlier frames competes with the cheaper of its two costs.
        candidates = np.array(sorted(known), int)
        cost = np.full((len(candidates), len(people)), np.inf)
        velocity = np.zeros((len(candidates), len(people), 2))
        for earlier in self._memory:
            rows = np.searchsorted(candidates, earlier.ids)
            cost[rows] = np.minimum(
                cost[rows], matching_cost(earlier, people.boxes_px, patches, frame.size_px)
            )
            moved_px = centres(people.boxes_px) - centres(earlier.boxes_px)[:, None]
            velocity[rows] = moved_px / (frame.time_s - earlier.time_s)
        rows, columns = best_pairs(1 - cost)
        ids, velocities = np.zeros(len(people), int), np.zeros((len(people), 2))
        ids[columns], velocities[columns] = candidates[rows], velocity[rows, columns]
        newcomers = np.flatnonzero(ids == 0)
        ids[newcomers] = self._next_id + np.arange(len(newcomers))
        self._next_id += len(newcomers)
        self._memory.append(_Remembered(frame.time_s, ids, people.boxes_px, patches))
        ended = sorted(known - self._known_ids())
        return TrackSet(
            ids,
            people.boxes_px,
            people.scores,
            people.joints_px,
            velocities,
            np.zeros(len(ids), bool),
            [None] * len(ids),
            ended,
            self._cut,
            court=court,
        )
