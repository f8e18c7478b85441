"""People cut out of their photos with GrabCut, to be pasted onto courts in crowds.

The games on offer have few kits and few huddles. Pasting adds both, with joints labelled.
"""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from edge.arrays import Image
from edge.body import LIMBS, Joint
from tools.training.stills import ANKLES, Person, Still, warp

HEIGHT_PX = 112
MARGIN_PX = 12
TORSO = [Joint.LEFT_SHOULDER, Joint.RIGHT_SHOULDER, Joint.RIGHT_HIP, Joint.LEFT_HIP]


@dataclass(frozen=True)
class Cutout:
    image: Image  # RGBA
    person: Person


def _body(person: Person, shape: tuple[int, ...], thickness_px: int) -> Image:
    """The skeleton drawn with thick strokes, with a head even where the face is not labelled."""
    mask, joints = np.zeros(shape, np.uint8), person.joints
    neck, hips = joints[Joint.NECK], joints[TORSO[2:]].mean(axis=0)
    crown = (
        joints[Joint.NOSE] if np.isfinite(joints[Joint.NOSE, 0]) else neck + (neck - hips) * 0.33
    )
    strokes = np.concatenate([joints[LIMBS], [[neck, crown]]])
    strokes = strokes[np.isfinite(strokes).all(axis=(1, 2))]
    cv2.polylines(mask, list(strokes.astype(np.int32)), False, 1, thickness_px)
    cv2.fillPoly(mask, [joints[TORSO].astype(np.int32)], 1)
    return mask > 0


def _seeds(person: Person, shape: tuple[int, ...]) -> Image:
    seeds = np.full(shape, cv2.GC_BGD, np.uint8)
    if np.isfinite(person.joints[TORSO]).all():
        seeds[_body(person, shape, 26)] = cv2.GC_PR_BGD
        seeds[_body(person, shape, 9)] = cv2.GC_PR_FGD
        seeds[_body(person, shape, 2)] = cv2.GC_FGD
    else:
        left, top, right, bottom = person.box.astype(int)
        seeds[top:bottom, left:right] = cv2.GC_PR_FGD
    return seeds


def cut_out(still: Still, person: Person) -> Cutout | None:
    scale = HEIGHT_PX / person.height
    affine = np.column_stack([np.eye(2) * scale, MARGIN_PX - person.box[:2] * scale])
    person = person.moved(affine)
    image = warp(still.image, affine, (int(person.box[2]) + MARGIN_PX, HEIGHT_PX + 2 * MARGIN_PX))
    seeds = _seeds(person, image.shape[:2])
    cv2.grabCut(
        image, seeds, (0, 0, 0, 0), np.zeros((1, 65)), np.zeros((1, 65)), 2, cv2.GC_INIT_WITH_MASK
    )
    mask = np.isin(seeds, (cv2.GC_FGD, cv2.GC_PR_FGD)).astype(np.uint8)
    left, top, width, height = cv2.boundingRect(mask)
    if height < 0.9 * HEIGHT_PX or not 0.25 < mask.sum() / (width * height) < 0.65:
        return None  # lost the legs, or kept the background
    if not person.exact_box:
        box = np.array([left, top, left + width, top + height], float)
        person = replace(person, box=box, exact_box=True)
    return Cutout(np.dstack([image, cv2.blur(mask * 255, (2, 2))]), person)


def is_seated(person: Person, still: Still) -> bool:
    whole = np.isfinite(person.joints[TORSO + ANKLES]).all()
    return bool(
        whole and person.playing == 0 and person.height > max(60, person.box[2] - person.box[0])
    )


def stands_alone(person: Person, still: Still) -> bool:
    width = person.box[2] - person.box[0]
    if person.ignored or person.height < max(85, 1.25 * width):
        return False
    if not still.players_boxed:
        joints = person.joints
        whole = np.isfinite(joints[TORSO + ANKLES]).all()
        return bool(
            whole and joints[ANKLES, 1].max() - joints[Joint.NECK, 1] > 0.65 * person.height
        )
    boxes = np.array([other.box for other in still.people])
    touching = ((boxes[:, :2] < person.box[2:]) & (boxes[:, 2:] > person.box[:2])).all(axis=1)
    return bool(touching.sum() == 1 and person.box[3] < 0.85 * len(still.image))


def load_cutouts(
    stills: list[Still], wanted: Callable[[Person, Still], bool], cache: Path
) -> list[Cutout]:
    if not cache.exists():
        cut = (cut_out(s, p) for s in stills for p in s.people if wanted(p, s))
        cache.write_bytes(pickle.dumps(list(filter(None, cut))))
    return list(pickle.loads(cache.read_bytes()))
