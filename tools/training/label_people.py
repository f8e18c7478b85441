"""Box, with DETR, the people whom the stills leave unlabelled: all in `courts`, some referees.

The result is model-labelled. It goes in the work folder, where training picks it up.
"""

import json
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import torch
from torchvision.ops import box_convert, nms
from transformers import DetrForObjectDetection

from edge.arrays import Floats, Image
from edge.geometry import heights, iou, sizes
from tools.training.network import IMAGENET_DEVIATION, IMAGENET_MEAN
from tools.training.stills import read_image, read_labels

TEACHER = "facebook/detr-resnet-50"
TEACHER_WIDTH_PX = 1216
PERSON_CLASS = 1
GROUP_WITHOUT_REFEREES = "san-francisco"
SURE, PLAUSIBLE = 0.85, 0.4
SEATED = 0.72
SIDELINE_MARGIN = 0.25
"""In body heights. Whoever stands this close to the edge may be a referee or a substitute."""


@torch.no_grad()
def find_people(teacher: Any, image: Image, top: int) -> tuple[Floats, Floats]:
    """Looks only below `top`, so that the stands do not use up the teacher's 100 boxes."""
    height, width = image[top:].shape[:2]
    scale = TEACHER_WIDTH_PX / width
    large = cv2.resize(image[top:], None, fx=scale, fy=scale, interpolation=cv2.INTER_CUBIC)
    pixels = ((torch.from_numpy(large) - IMAGENET_MEAN) / IMAGENET_DEVIATION)[None]
    with torch.autocast("cpu", torch.bfloat16):
        features = teacher.model(pixel_values=pixels.permute(0, 3, 1, 2)).last_hidden_state[0]
    # The heads run in full precision: bfloat16 would round a box's edges to several pixels.
    scores = teacher.class_labels_classifier(features.float()).softmax(-1)[:, PERSON_CLASS]
    centred = teacher.bbox_predictor(features.float()).sigmoid()
    boxes = box_convert(centred, "cxcywh", "xyxy") * torch.tensor([width, height] * 2)
    keep = nms(boxes, scores, 0.7)
    return boxes[keep].numpy() + np.array([0, top, 0, top]), scores[keep].numpy()


def label(box: Floats, score: float, floor: Floats) -> dict[str, Any]:
    left, top, right, bottom = box.tolist()
    depth = cv2.pointPolygonTest(floor, ((left + right) / 2, bottom), True) / (bottom - top)
    upright = bottom - top > 1.2 * (right - left)
    on_court, off_court = upright and depth > -0.02, depth < -SIDELINE_MARGIN
    return {
        "box": [left, top, right - left, bottom - top],
        "playing": 1.0 if on_court else 0.0 if off_court else np.nan,
        "crowd": score < SURE and not off_court,
    }


def seat_the_bench(people: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """At the sideline, whoever is much shorter than the players nearest in depth is sitting."""
    players = np.array([p["box"] for p in people if p["playing"] == 1 and not p["crowd"]]).reshape(
        -1, 4
    )
    for person in people:
        _, top, _, height = person["box"]
        nearest = np.argsort(abs(players[:, 1] + players[:, 3] - top - height))[:3]
        if (
            np.isnan(person["playing"])
            and len(nearest)
            and height < SEATED * np.median(players[nearest, 3])
        ):
            person |= {"playing": 0.0, "crowd": False}
    return people


def label_courts(teacher: Any, folder: Path) -> dict[str, list[dict[str, Any]]]:
    labels = {}
    for row in read_labels(folder, "train"):
        floor = np.array(row["floor"], np.float32)
        top = max(0, int(floor[:, 1].min() - 0.2 * row["height"]))
        found = zip(*find_people(teacher, read_image(folder / row["file"]), top), strict=True)
        people = [(label(box, float(score), floor), score) for box, score in found]
        labels[row["file"]] = seat_the_bench(
            [
                person
                for person, score in people
                if score > (SURE if person["playing"] == 0 else PLAUSIBLE)
            ]
        )
    return labels


def mask_referees(teacher: Any, folder: Path) -> dict[str, list[dict[str, Any]]]:
    """Where referees have no boxes, whoever stands as tall as a player must not count as crowd."""
    labels = {}
    for row in read_labels(folder, "train"):
        if row["group"] == GROUP_WITHOUT_REFEREES:
            players = box_convert(
                torch.tensor([p["box"] for p in row["people"]]), "xywh", "xyxy"
            ).numpy()
            boxes, scores = find_people(
                teacher, read_image(folder / row["file"]), row["height"] // 8
            )
            others = (scores > PLAUSIBLE) & (iou(boxes, players).max(axis=1) < 0.5)
            tall = heights(boxes) > 0.6 * np.median(heights(players))
            labels[row["file"]] = [
                {"box": [*box[:2].tolist(), *sizes(box).tolist()], "crowd": True}
                for box in boxes[others & tall]
            ]
    return labels


def label_people(stills: Path, work: Path) -> None:
    teacher = DetrForObjectDetection.from_pretrained(TEACHER).eval()
    for name, labeller in (("basketball", mask_referees), ("courts", label_courts)):
        (work / f"{name}.json").write_text(json.dumps(labeller(teacher, stills / name)))
