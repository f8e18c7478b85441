"""What the network should output for a crop, and how much each cell of it counts."""

from typing import NamedTuple

import numpy as np

from edge.arrays import Floats
from edge.body import JOINT_COUNT, LIMBS, STRIDE_PX
from tools.training.stills import FACE, Person

CENTRE_SIGMA = 0.11
"""Of the box's width and height. Wider learns sooner; narrower separates overlapping players."""
MIN_SIGMA_CELLS = 0.55
MIN_HEIGHT_PX = 14
MIN_POSE_HEIGHT_PX = 36
"""Below this, neighbouring joints share a cell and teach nothing."""
FACE_LIMBS = np.asarray(np.isin(LIMBS, FACE).any(axis=1))


class Regions(NamedTuple):
    """Per cell, what the still under it labels."""

    everyone_boxed: Floats
    players_boxed: Floats
    floor: Floats  # NaN where unknown


class Targets(NamedTuple):
    """Channel-first maps. A weight of 0 masks what is not labelled."""

    centres: Floats  # anyone; anyone taking part
    centres_weight: Floats
    traits: Floats  # taking part; referee; floor
    traits_weight: Floats
    box: Floats
    box_weight: Floats
    joints: Floats
    joints_weight: Floats
    fields: Floats
    fields_weight: Floats


class _Canvas:
    def __init__(self, regions: Regions) -> None:
        self.size = size = len(regions.floor)
        self.cells = np.arange(size, dtype=np.float32) + 0.5
        channels = (2, 2, 3, 3, 4, 1, JOINT_COUNT, JOINT_COUNT, 2 * len(LIMBS), len(LIMBS))
        self.maps = maps = Targets(*(np.zeros((n, size, size), np.float32) for n in channels))
        boxed = np.fmax(regions.everyone_boxed, regions.floor)  # nobody on the floor is crowd
        maps.centres_weight[0] = maps.joints_weight[:] = maps.fields_weight[:] = boxed
        maps.centres_weight[1] = regions.players_boxed
        maps.traits[2] = np.nan_to_num(regions.floor)
        maps.traits_weight[2] = np.isfinite(regions.floor)
        maps.box[:] = 1

    def window(self, box_px: Floats, margin: float = 0) -> tuple[slice, slice]:
        left, top = np.floor(box_px[:2] / STRIDE_PX - margin).clip(0).astype(int)
        right, bottom = np.ceil(box_px[2:] / STRIDE_PX + margin).clip(0).astype(int)
        return slice(top, bottom), slice(left, right)

    def mask_unknown(self, person: Person, too_small: bool) -> None:
        rows, columns = self.window(person.box)
        if person.ignored or too_small:
            self.maps.centres_weight[:, rows, columns] = 0
        elif np.isnan(person.playing):
            self.maps.centres_weight[1, rows, columns] = 0
        if not _has_pose(person):
            self.maps.joints_weight[:, rows, columns] = 0
            self.maps.fields_weight[:, rows, columns] = 0

    def draw_centre(self, person: Person) -> None:
        maps, box = self.maps, person.box.clip(0, self.size * STRIDE_PX) / STRIDE_PX
        sigma = np.maximum((box[2:] - box[:2]) * CENTRE_SIGMA, MIN_SIGMA_CELLS)
        across, down = np.exp(
            -0.5 * ((self.cells - (box[:2] + box[2:])[:, None] / 2) / sigma[:, None]) ** 2
        )
        heat = np.outer(down / down.max(), across / across.max())
        near = heat > 0.02
        owned = near & (heat > maps.centres[0])
        maps.centres[0][owned] = heat[owned]
        maps.centres_weight[0][near] = 1
        if person.playing == 1:
            np.maximum(maps.centres[1], heat, out=maps.centres[1])
        core = owned & (heat > 0.15)
        share = heat[core] / heat[heat > 0.15].sum()
        for channel, trait in enumerate((person.playing, person.referee)):
            maps.traits[channel][core] = np.nan_to_num(trait)
            maps.traits_weight[channel][core] = share * np.isfinite(trait)
        y, x = np.array(np.nonzero(core)) + 0.5
        maps.box[:, core] = np.array([x - box[0], y - box[1], box[2] - x, box[3] - y]).clip(0.05)
        maps.box_weight[0][core] = share * (1 if person.exact_box else 0.1)

    def draw_pose(self, person: Person) -> None:
        maps, joints = self.maps, (person.joints / STRIDE_PX).astype(np.float32)
        rows, columns = self.window(person.box, margin=1)
        x, y = self.cells[columns][None, None, :], self.cells[rows][None, :, None]
        if not person.face_labelled:
            # Only the labelled body counts here: nobody says what else is in the picture.
            maps.joints_weight[:, rows, columns] = np.isfinite(joints[:, :1, None])
            maps.fields_weight[:, rows, columns] = ~FACE_LIMBS[:, None, None]
        sigma = np.clip(person.height / STRIDE_PX * 0.05, 0.65, 1.0)
        jx, jy = joints.T[:, :, None, None]
        heat = np.exp(((x - jx) ** 2 + (y - jy) ** 2) * np.float32(-0.5 / sigma**2))
        maps.joints[:, rows, columns] = np.fmax(maps.joints[:, rows, columns], heat)
        maps.joints_weight[:, rows, columns][heat > 0.1] = 1

        start, span = joints[LIMBS[:, 0]], joints[LIMBS[:, 1]] - joints[LIMBS[:, 0]]
        length = np.linalg.norm(span, axis=1, keepdims=True) + 1e-4
        ux, uy = (span / length).T[:, :, None, None]
        dx, dy = x - start[:, 0, None, None], y - start[:, 1, None, None]
        along = dx * ux + dy * uy
        on_limb = (
            (abs(dx * uy - dy * ux) < 0.9) & (along > -0.7) & (along < length[..., None] + 0.7)
        )
        np.copyto(maps.fields[0::2, rows, columns], ux, where=on_limb)
        np.copyto(maps.fields[1::2, rows, columns], uy, where=on_limb)
        maps.fields_weight[:, rows, columns][on_limb] = 2


def _has_pose(person: Person) -> bool:
    return person.height >= MIN_POSE_HEIGHT_PX and bool(np.isfinite(person.joints).any())


def draw_targets(people: list[Person], regions: Regions) -> Targets:
    canvas = _Canvas(regions)
    wanted = []
    for person in people:
        left, top, right, bottom = person.box.clip(0, canvas.size * STRIDE_PX)
        too_small = bottom - top < MIN_HEIGHT_PX or right - left < 4
        canvas.mask_unknown(person, too_small)
        if not (person.ignored or too_small):
            wanted.append(person)
    for person in wanted:
        canvas.draw_centre(person)
    for person in sorted(filter(_has_pose, people), key=lambda p: p.face_labelled):
        canvas.draw_pose(person)
    return canvas.maps
