"""The model card's figures: boxes, joints, roles and floor on the `eval` splits of the stills."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from edge import profiles
from edge.arrays import Floats
from edge.config import Config
from edge.detect.network import FLOOR, Maps, Network
from edge.detect.people import find_people
from edge.detect.windows import Window
from edge.geometry import areas, heights, intersections, iou
from edge.matching import best_pairs
from edge.picture import Picture
from edge.values import Frame, People
from tools.training.stills import Person, Still, load

THRESHOLDS = np.arange(0.2, 0.7, 0.05)
LEAST_HEIGHT_PX = 32
"""At the network's input. Smaller people count neither for nor against."""
JOINT_TOLERANCE = 0.1
"""Of the longer side of the person's box."""


def look(network: Network, still: Still, scale: float) -> Maps:
    picture = Picture.from_rgb(still.image)
    return network.run(picture, Window.scaled(picture.whole, scale))


def _boxes(people: list[Person]) -> Floats:
    return np.reshape([person.box for person in people], (-1, 4))


class Tally:
    def __init__(self) -> None:
        self.wanted = 0
        self.outcomes: list[tuple[float, bool]] = []
        self.pairs: list[tuple[Person, People]] = []

    def add(self, still: Still, found: People, scale: float) -> None:
        wanted = [p for p in still.people if not p.ignored and p.height * scale >= LEAST_HEIGHT_PX]
        others = _boxes([p for p in still.people if all(p is not w for w in wanted)])
        rows, columns = best_pairs(
            (iou(found.boxes_px, _boxes(wanted)) >= 0.5) * found.scores[:, None]
        )
        hit = np.isin(np.arange(len(found)), rows)
        excused = (intersections(found.boxes_px, others) > areas(found.boxes_px)[:, None] / 2).any(
            axis=1
        )
        self.wanted += len(wanted)
        self.outcomes += zip(found.scores[hit | ~excused], hit[hit | ~excused], strict=True)
        self.pairs += [
            (wanted[column], found[row : row + 1])
            for row, column in zip(rows, columns, strict=True)
        ]

    @property
    def f1(self) -> float:
        """At the best threshold."""
        scores, hits = np.array(self.outcomes).T
        kept = scores > THRESHOLDS[:, None]
        return float((200 * (kept @ hits) / (kept.sum(axis=1) + self.wanted)).max())

    @property
    def joints_right(self) -> float:
        """Of the labelled joints of people who were found and are tall enough to have a pose."""
        errors = np.concatenate(
            [
                (
                    np.linalg.norm(found.joints_px[0] - person.joints, axis=1)
                    / (person.box[2:] - person.box[:2]).max()
                )[np.isfinite(person.joints[:, 0])]
                for person, found in self.pairs
            ]
        )
        return 100 * float((errors < JOINT_TOLERANCE).mean())


def football_live_f1(stills: Path) -> float:
    """Each still is a source of its own, as `courtside run still.webp` has it."""
    hits = total = 0
    for still in load(stills / "football", "eval"):
        picture = Picture.from_rgb(still.image)
        pipeline = profiles.build(Config(court="football", threads=1))
        found = pipeline.step(Frame(1, 0, picture.size_px, picture), 5).boxes_px
        hits += len(best_pairs(iou(found, _boxes(still.people)) - 0.5)[0])
        total += len(found) + len(still.people)
    return 200 * hits / total


def figures(network: Network, stills: Path) -> Iterator[tuple[str, float]]:
    coco = Tally()
    for still in load(stills / "coco", "eval"):
        tall = heights(_boxes([p for p in still.people if not p.ignored]))
        scale = min(100 / float(np.median(tall)), 1.5) if len(tall) else 1
        coco.add(
            still, find_people(look(network, still, scale), everyone=True, skeletons=True), scale
        )
    yield "coco: box F1", coco.f1
    yield "coco: joints within a tenth of the box", coco.joints_right
    if not network.has_person_heads:
        return
    football = Tally()
    for still in load(stills / "football", "eval"):
        football.add(
            still, find_people(look(network, still, 1.5), everyone=False, skeletons=False), 1.5
        )
    yield "football: box F1", football.f1
    yield "football: F1 of what `live` publishes at --budget 5", football_live_f1(stills)
    for role, is_referee in (("referees", True), ("players", False)):
        calls = [
            found.referee[0] > 0.5
            for person, found in football.pairs
            if person.referee == is_referee
        ]
        yield (
            f"football: {role} given their role",
            100 * float(np.mean(np.equal(calls, is_referee))),
        )
    for height_px in (16, 24, 32, 48, 80):
        sized = Tally()
        for still in load(stills / "football", "eval"):
            scale = height_px / float(np.median(heights(_boxes(still.people))))
            found = find_people(look(network, still, scale), everyone=False, skeletons=False)
            sized.add(still, found, np.inf)
        yield f"football: box F1 with players {height_px} px tall", sized.f1
    overlaps = []
    for still in load(stills / "courts", "eval"):
        maps = look(network, still, 544 / still.image.shape[1])
        assert maps.people is not None and still.floor is not None
        floor, truth = maps.people[..., FLOOR] > 0.5, np.zeros(maps.people.raw.shape[:2], np.uint8)
        cv2.fillPoly(
            truth,
            [np.rint((maps.window.to_cells(still.floor) - 0.5) * 16).astype(np.int32)],
            1,
            shift=4,
        )
        overlaps.append((floor & truth).sum() / (floor | truth).sum())
    yield "courts: floor IoU", 100 * float(np.mean(overlaps))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", help="default: the bundled one")
    parser.add_argument("--stills", type=Path, default=Path("../shared/data/stills"))
    arguments = parser.parse_args()
    for name, value in figures(Network(arguments.model, 1), arguments.stills):
        print(f"| {name} | {value:.1f} |", flush=True)


if __name__ == "__main__":
    main()
