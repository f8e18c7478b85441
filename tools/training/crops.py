"""Random training crops: game stills whole, photos of people as mosaics."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.body import STRIDE_PX
from tools.training.colours import degrade, log_uniform, recolour
from tools.training.cutouts import Cutout
from tools.training.pasting import Paster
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
    standing: Sequence[Cutout] = ()
    seated: Sequence[Cutout] = ()  # only for stills whose whole floor is labelled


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
        people += filter(None, (person.moved(affine).within(tile) for person in still.people))
    paster = Paster(image, people, rng)
    if source.seated and rng.random() < 0.6:
        paster.add_bench(regions.floor, source.standing, source.seated)
    if source.standing and rng.random() < 0.65:
        paster.add_players(source.standing)
    return degrade(image, rng), draw_targets(paster.people, regions)


def endless_crops(sources: list[Source], rng: Generator) -> Iterator[tuple[Image, Targets]]:
    shares = np.array([source.share for source in sources])
    while True:
        yield make_crop(sources[rng.choice(len(sources), p=shares / shares.sum())], rng)
