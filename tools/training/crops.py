"""Random training crops: game stills whole, photos of people as mosaics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.body import STRIDE_PX
from tools.training.cutouts import Cutout
from tools.training.stills import Person, Still, warp
from tools.training.targets import Regions, Targets, draw_targets

CROP_PX = 256
USUAL_HEIGHT_PX = 68
"""People are scaled to about this height, where the live profile will put them."""
HEIGHT_RANGE_PX = (26, 230)


@dataclass(frozen=True)
class Source:
    """A set of stills and its share of the crops."""

    stills: list[Still]
    share: float
    mosaic: bool = False
    cutouts: Sequence[Cutout] = ()


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def recolour(image: Image, rng: Generator) -> Image:
    """The few labelled games must stand for every kit, floor and lamp."""
    grey = np.full((3, 3), 1 / 3)
    angle = rng.uniform(-np.pi, np.pi) if rng.random() < 0.4 else rng.normal(0, 0.15)
    spin = np.cross(np.eye(3), np.full(3, 3**-0.5))
    chroma = np.cos(angle) * (np.eye(3) - grey) + np.sin(angle) * spin
    gain = log_uniform(rng, 0.6, 1.35) * rng.uniform(0.92, 1.08, (3, 1))
    matrix = (grey + chroma * rng.uniform(0.4, 1.4)) * gain
    image = cv2.transform(image, np.hstack([matrix, np.full((3, 1), rng.uniform(-20, 25))]))
    curve = (np.arange(256) / 255) ** log_uniform(rng, 0.7, 1.45) * 255
    return cv2.LUT(image, curve.astype(np.uint8))


def degrade(image: Image, rng: Generator) -> Image:
    """Motion blur, soft focus or compression, as feeds have."""
    choice = rng.random()
    if choice < 0.12:
        return cv2.blur(image, (int(rng.choice([3, 3, 5])), 1))
    if choice < 0.24:
        return cv2.GaussianBlur(image, (5, 5), rng.uniform(0.5, 1.1))
    if choice < 0.34:
        _, packed = cv2.imencode(
            ".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))]
        )
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return image


def _place(still: Still, width: int, height: int, rng: Generator) -> Floats:
    """The affine map that puts someone from the still in a tile, at a size worth learning."""
    people = [p for p in still.people if not p.ignored and p.playing != 0]
    size = np.array(still.image.shape[1::-1])
    if people:
        odds = np.array([1 + 3 * np.isfinite(p.joints).any() for p in people], float)
        person = people[rng.choice(len(people), p=odds / odds.sum())]
        wanted_px = np.clip(USUAL_HEIGHT_PX * np.exp(rng.normal(0, 0.36)), *HEIGHT_RANGE_PX)
        if rng.random() < 0.15 or (width == height == CROP_PX and not still.players_boxed):
            wanted_px = log_uniform(rng, 80, HEIGHT_RANGE_PX[1])
        scale = min(wanted_px / max(person.height, 1), 1.8)
        if not still.players_boxed:  # black bars teach nothing, so a small photo grows a little
            scale = np.clip(min(width / size[0], height / size[1]), scale, 1.4 * scale)
        focus = person.box.reshape(2, 2).mean(axis=0)
    else:
        scale, focus = log_uniform(rng, 0.4, 1.3), rng.uniform(0, size)
    if still.players_boxed and rng.random() < 0.25:
        focus = rng.uniform(0, size)  # the stands teach as much as the court
    stretch = log_uniform(rng, 0.87, 1.15)
    scales, tile = scale * np.array([stretch, 1 / stretch]), np.array([width, height])
    shift = tile * rng.uniform(0.25, 0.75, 2) - focus * scales
    slack = tile - size * scales
    shift = shift.clip(np.minimum(slack, 0), np.maximum(slack, 0))
    affine = np.column_stack([np.diag(scales), shift])
    if rng.random() < 0.5:
        affine[0] = np.array([0, 0, width]) - affine[0]
    return affine


def _clipped(person: Person, tile: Floats) -> Person | None:
    box = person.box.clip(np.tile(tile[:2], 2), np.tile(tile[2:], 2))
    visible = np.prod(box[2:] - box[:2]) / max(np.prod(person.box[2:] - person.box[:2]), 1)
    if visible <= 0:
        return None
    inside = ((person.joints >= tile[:2]) & (person.joints < tile[2:])).all(axis=1, keepdims=True)
    return replace(
        person,
        box=box,
        joints=np.where(inside, person.joints, np.nan),
        ignored=person.ignored or visible < 0.3,
    )


def _paste_players(
    image: Image, people: list[Person], cutouts: Sequence[Cutout], rng: Generator
) -> list[Person]:
    """Stand cut-out people beside and in front of the players, as in a scramble under the hoop."""
    people, crop = list(people), np.array([0, 0, CROP_PX, CROP_PX], float)
    for _ in range(rng.integers(1, 6)):
        players = [p for p in people if p.playing == 1 and not p.ignored and p.box[3] < CROP_PX - 2]
        if not players:
            break
        neighbour, cutout = (
            players[rng.integers(len(players))],
            cutouts[int(rng.integers(len(cutouts)))],
        )
        height = neighbour.height * rng.uniform(0.88, 1.18)
        across = rng.normal(0, 0.35 if rng.random() < 0.6 else 1.2)
        foot = np.array([neighbour.box[::2].mean(), neighbour.box[3]])
        foot += height * np.array([across, rng.uniform(0.02, 0.55)])
        scales = height / cutout.person.height * np.array([rng.choice([-1, 1]), 1])
        own_foot = np.array([cutout.person.box[::2].mean(), cutout.person.box[3]])
        affine = np.column_stack([np.diag(scales), foot - own_foot * scales])
        person = _clipped(cutout.person.moved(affine), crop)
        if person is None or any(_hides(person, other) for other in players):
            continue
        left, top = (person.box[:2] - 3).clip(0).astype(int)
        area = image[top : int(person.box[3]) + 3, left : int(person.box[2]) + 3]
        affine[:, 2] -= (left, top)
        patch = warp(cutout.image, affine, (area.shape[1], area.shape[0]))
        alpha = patch[..., 3] / np.float32(255)
        area[:] = cv2.blendLinear(recolour(patch[..., :3], rng), area, alpha, 1 - alpha)
        people.append(person)
    return people


def _hides(pasted: Person, other: Person) -> bool:
    """Whether it would cover someone wholly, or be drawn over someone nearer the camera."""
    overlap = np.minimum(pasted.box[2:], other.box[2:]) - np.maximum(pasted.box[:2], other.box[:2])
    covered = np.prod(overlap.clip(0)) / np.prod(other.box[2:] - other.box[:2])
    return bool(covered > (0.75 if pasted.box[3] >= other.box[3] else 0.15))


def _tiles(mosaic: bool, rng: Generator) -> list[tuple[int, int, int, int]]:
    if not mosaic or rng.random() < 0.15:
        return [(0, 0, CROP_PX, CROP_PX)]
    x, y = (int(v) for v in rng.integers(12, 21, 2) * STRIDE_PX)
    return [(0, 0, x, y), (x, 0, CROP_PX, y), (0, y, x, CROP_PX), (x, y, CROP_PX, CROP_PX)]


def make_crop(source: Source, rng: Generator) -> tuple[Image, Targets]:
    image = np.zeros((CROP_PX, CROP_PX, 3), np.uint8)
    regions = Regions(*np.full((3, CROP_PX // STRIDE_PX, CROP_PX // STRIDE_PX), np.nan, np.float32))
    people: list[Person] = []
    for left, top, right, bottom in _tiles(source.mosaic, rng):
        still = source.stills[rng.integers(len(source.stills))]
        size = (right - left, bottom - top)
        affine = _place(still, *size, rng)
        # Not always smoothed: the live profile shrinks frames the quick way, which aliases.
        smooth = abs(affine[1, 1]) < 0.3 or rng.random() < 0.6
        image[top:bottom, left:right] = recolour(warp(still.image, affine, size, smooth), rng)
        cells = np.s_[
            top // STRIDE_PX : bottom // STRIDE_PX, left // STRIDE_PX : right // STRIDE_PX
        ]
        regions.everyone_boxed[cells] = still.everyone_boxed
        regions.players_boxed[cells] = still.players_boxed
        if still.floor is not None:
            floor = np.full(size[::-1], np.nan if still.more_floor else 0, np.float32)
            if len(still.floor):
                cv2.fillPoly(
                    floor, [(still.floor @ affine[:, :2].T + affine[:, 2]).astype(np.int32)], 1
                )
            regions.floor[cells] = floor[STRIDE_PX // 2 :: STRIDE_PX, STRIDE_PX // 2 :: STRIDE_PX]
        affine[:, 2] += (left, top)
        tile = np.array([left, top, right, bottom], float)
        people += filter(None, (_clipped(person.moved(affine), tile) for person in still.people))
    if source.cutouts and rng.random() < 0.65:
        people = _paste_players(image, people, source.cutouts, rng)
    return degrade(image, rng), draw_targets(people, regions)


def endless_crops(sources: list[Source], rng: Generator) -> Iterator[tuple[Image, Targets]]:
    shares = np.array([source.share for source in sources])
    while True:
        yield make_crop(sources[rng.choice(len(sources), p=shares / shares.sum())], rng)
