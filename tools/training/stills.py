"""Labelled stills in one form, whichever set they come from. NaN marks what is not labelled."""

import json
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.body import JOINT_COUNT, Joint
from edge.geometry import bottom_centres

# COCO's 17 keypoints in order; OpenPose adds the neck, midway between the shoulders.
COCO_JOINTS = [Joint.NOSE] + [
    Joint[f"{side}_{part}"]
    for part in ("EYE", "EAR", "SHOULDER", "ELBOW", "WRIST", "HIP", "KNEE", "ANKLE")
    for side in ("LEFT", "RIGHT")
]
MIRRORED = [
    Joint[joint.name.replace("LEFT", "_").replace("RIGHT", "LEFT").replace("__", "RIGHT_")]
    for joint in Joint
]
FACE = [Joint.NOSE, Joint.LEFT_EYE, Joint.RIGHT_EYE, Joint.LEFT_EAR, Joint.RIGHT_EAR]
ANKLES = [Joint.LEFT_ANKLE, Joint.RIGHT_ANKLE]


@dataclass(frozen=True)
class Person:
    box: Floats  # left, top, right, bottom
    joints: Floats = field(default_factory=lambda: np.full((JOINT_COUNT, 2), np.nan))
    playing: float = np.nan
    referee: float = np.nan
    exact_box: bool = True
    face_labelled: bool = True
    ignored: bool = False  # a crowd, or someone about whom the labels are unsure

    @property
    def height(self) -> float:
        return float(self.box[3] - self.box[1])

    def moved(self, affine: Floats) -> "Person":
        """Scaled, shifted and perhaps mirrored; boxes do not survive rotation."""
        corners = self.box.reshape(2, 2) @ affine[:, :2].T + affine[:, 2]
        joints = self.joints @ affine[:, :2].T + affine[:, 2]
        return replace(
            self,
            box=np.sort(corners, axis=0).ravel(),
            joints=joints[MIRRORED] if affine[0, 0] < 0 else joints,
        )

    def within(self, tile: Floats) -> "Person | None":
        """What is left inside a box, if anything."""
        box = self.box.clip(np.tile(tile[:2], 2), np.tile(tile[2:], 2))
        visible = np.prod(box[2:] - box[:2]) / max(np.prod(self.box[2:] - self.box[:2]), 1)
        if visible <= 0:
            return None
        inside = ((self.joints >= tile[:2]) & (self.joints < tile[2:])).all(axis=1, keepdims=True)
        joints = np.where(inside, self.joints, np.nan)
        return replace(self, box=box, joints=joints, ignored=self.ignored or visible < 0.3)


@dataclass(frozen=True)
class Still:
    image: Image  # RGB
    people: list[Person]
    everyone_boxed: bool = False
    players_boxed: bool = False  # so whoever has no box is not taking part
    floor: Floats | None = None  # polygon
    more_floor: bool = False  # the polygon is only the part known to be floor
    group: str = ""


def read_labels(folder: Path, split: str) -> list[dict[str, Any]]:
    rows = map(json.loads, (folder / "labels.jsonl").read_text().splitlines())
    return [row for row in rows if row["split"] == split]


def read_image(path: Path) -> Image:
    return np.asarray(cv2.imread(str(path), cv2.IMREAD_COLOR_RGB))


def warp(image: Image, affine: Floats, size: tuple[int, int], halve: bool = True) -> Image:
    """`affine` maps pixel edges, as labels do; OpenCV's maps pixel centres."""
    linear = affine[:, :2]
    while halve and abs(linear[1, 1]) < 0.5:
        rows, columns = image.shape[0] // 2, image.shape[1] // 2
        image, linear = cv2.resize(image[: rows * 2, : columns * 2], (columns, rows)), linear * 2
    centred = np.column_stack([linear, affine[:, 2] + linear.sum(axis=1) / 2 - 0.5])
    return cv2.warpAffine(image, centred, size, borderValue=(0, 0, 0))


def load(folder: Path, split: str, model_labels: Path | None = None) -> list[Still]:
    """One set of `stills/`. `model_labels` adds people whom the set leaves out."""
    extra = json.loads(model_labels.read_text()) if model_labels else {}
    stills = []
    for row in read_labels(folder, split):
        labels = row.get("people", []) + extra.get(row["file"], [])
        people = [_person(label, folder.name) for label in labels]
        stills.append(
            Still(
                read_image(folder / row["file"]),
                people,
                everyone_boxed=row.get("all_people_boxed", False),
                players_boxed="all_people_boxed" not in row,
                floor=_floor(row, people),
                more_floor=folder.name in ("basketball", "football"),
                group=row.get("group", ""),
            )
        )
    return stills


def _floor(row: dict[str, Any], people: list[Person]) -> Floats | None:
    if "floor" in row:
        return np.array(row["floor"])
    if row.get("sports") is False:
        return np.zeros((0, 2))
    players = np.array([person.box for person in people if person.referee == 0], np.float32)
    return (
        cv2.convexHull(bottom_centres(players).astype(np.float32))[:, 0]
        if len(players) > 2
        else None
    )


def _sits(joints: Floats) -> bool:
    hips, knees = (
        joints[[Joint.LEFT_HIP, Joint.RIGHT_HIP]],
        joints[[Joint.LEFT_KNEE, Joint.RIGHT_KNEE]],
    )
    torso = hips[:, 1].mean() - joints[Joint.NECK, 1]
    return bool(torso > 0 and (knees[:, 1] - hips[:, 1] < 0.3 * torso).all())


def _person(label: dict[str, Any], set_name: str) -> Person:
    left, top, width, height = label["box"]
    joints = np.full((JOINT_COUNT, 2), np.nan)
    if "keypoints" in label:
        points = np.array(label["keypoints"], float)
        joints[COCO_JOINTS] = np.where(points[:, 2:] > 0, points[:, :2], np.nan)
        joints[Joint.NECK] = joints[[Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER]].mean(axis=0)
    person = Person(
        np.array([left, top, left + width, top + height], float),
        joints,
        ignored=label.get("crowd", False),
    )
    if set_name == "athletes":
        return replace(person, playing=1.0, exact_box=False, face_labelled=False)
    if set_name == "coco":
        if _sits(joints):
            return replace(person, playing=0.0)  # as on a bench
        on_their_feet = np.isfinite(joints[ANKLES]).all() and height > 1.7 * width
        return replace(person, playing=1.0) if on_their_feet else person
    referee = float(label["role"] == "referee") if "role" in label else np.nan
    return replace(person, playing=label.get("playing", 1.0), referee=referee)
