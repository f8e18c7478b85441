"""Cut-out people pasted into a game's crop: on the floor as players, beyond it as the bench.

Pasting both means that the network cannot take a pasted look for a player's.
"""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Floats, Image
from edge.body import STRIDE_PX
from edge.geometry import bottom_centres
from tools.training.colours import recolour
from tools.training.cutouts import Cutout
from tools.training.stills import Person, warp

SEATED_HEIGHT = 0.68


class Paster:
    def __init__(self, image: Image, people: list[Person], rng: Generator) -> None:
        self._image, self.people, self._rng = image, list(people), rng

    def _players(self) -> list[Person]:
        bottom = len(self._image) - 2
        return [p for p in self.people if p.playing == 1 and not p.ignored and p.box[3] < bottom]

    def _any(self, cutouts: Sequence[Cutout]) -> Cutout:
        return cutouts[int(self._rng.integers(len(cutouts)))]

    def _paste(self, cutout: Cutout, foot: Floats, height: float, playing: float) -> None:
        scales = height / cutout.person.height * np.array([self._rng.choice([-1, 1]), 1])
        shift = foot - bottom_centres(cutout.person.box) * scales
        affine = np.column_stack([np.diag(scales), shift])
        person = cutout.person.moved(affine).within(np.array([0, 0, *self._image.shape[1::-1]]))
        if person is None or any(_hides(person, other) for other in self._players()):
            return
        left, top = (person.box[:2] - 3).clip(0).astype(int)
        area = self._image[top : int(person.box[3]) + 3, left : int(person.box[2]) + 3]
        affine[:, 2] -= (left, top)
        patch = warp(cutout.image, affine, (area.shape[1], area.shape[0]))
        alpha = patch[..., 3] / np.float32(255)
        area[:] = cv2.blendLinear(recolour(patch[..., :3], self._rng), area, alpha, 1 - alpha)
        self.people.append(replace(person, playing=playing))

    def add_players(self, standing: Sequence[Cutout]) -> None:
        """Beside and in front of the real ones, as in a scramble under the hoop."""
        rng = self._rng
        for _ in range(rng.integers(1, 6)):
            if players := self._players():
                neighbour = players[rng.integers(len(players))]
                height = neighbour.height * rng.uniform(0.88, 1.18)
                offset = (
                    rng.normal(0, 0.35 if rng.random() < 0.6 else 1.2),
                    rng.uniform(0.02, 0.55),
                )
                foot = bottom_centres(neighbour.box) + height * np.array(offset)
                self._paste(self._any(standing), foot, height, playing=1)

    def add_bench(
        self, floor: Floats, standing: Sequence[Cutout], seated: Sequence[Cutout]
    ) -> None:
        """A row along the floor's far edge. Those who stand are further back than a referee is."""
        rng, players = self._rng, self._players()
        if not players:
            return
        tall = min(players, key=lambda player: player.box[3]).height * rng.uniform(0.8, 1)
        x, back = rng.uniform(0, len(self._image)), rng.uniform(0.1, 0.35)
        for _ in range(rng.integers(2, 9)):
            x = (x + tall * rng.uniform(0.22, 0.5)) % len(self._image)
            edge = floor[:, int(x) // STRIDE_PX].argmax() * STRIDE_PX
            sits = rng.random() < 0.75
            if edge:
                foot = np.array([x, edge - tall * (back if sits else back + 0.2)])
                cutout = self._any(seated if sits else standing)
                self._paste(cutout, foot, tall * (SEATED_HEIGHT if sits else 0.9), playing=0)


def _hides(pasted: Person, other: Person) -> bool:
    """Whether it would cover someone wholly, or be drawn over someone nearer the camera."""
    overlap = np.minimum(pasted.box[2:], other.box[2:]) - np.maximum(pasted.box[:2], other.box[:2])
    covered = np.prod(overlap.clip(0)) / np.prod(other.box[2:] - other.box[:2])
    return bool(covered > (0.75 if pasted.box[3] >= other.box[3] else 0.15))
