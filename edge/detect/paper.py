"""The basketball paper's multi-scale detection (section 3.2)."""

from collections.abc import Collection

import cv2
import numpy as np

from edge.arrays import Floats
from edge.detect.merging import merge
from edge.detect.network import PERSON, PLAYING, Network
from edge.detect.people import find_people
from edge.detect.windows import WINDOW_PX, Window, region_around, tiles
from edge.geometry import centres
from edge.picture import Picture
from edge.values import CourtView, Detections, Expected, Frame, People

OVERLAP = 0.5
LEAST_SCORE = 0.42
MOST_REFINED = 40
CROWD_EVIDENCE = 0.08


def coarse_window(picture: Picture) -> Window:
    """Stage 1A: the whole frame, fitted into twice the native window."""
    return Window.scaled(picture.whole, 2 * min(np.divide(WINDOW_PX, picture.size_px)))


def people_mask(network: Network, picture: Picture) -> Floats:
    """Where people stand thick, at a coarse resolution. In place of the paper's CRF and HOG."""
    maps = network.run(picture, Window.costing(picture.whole, 2))
    if maps.people is None:
        evidence = 1 - maps.joints[..., -1]
    else:
        evidence = maps.people[..., PERSON] * (1 - maps.people[..., PLAYING])
    return cv2.blur(evidence, (3, 3)) > CROWD_EVIDENCE


class PaperDetector:
    def __init__(self, network: Network, stages: Collection[str], everyone: bool) -> None:
        self._network, self._stages, self._everyone = network, stages, everyone

    def _look(self, picture: Picture, court: CourtView, window: Window) -> tuple[Window, People]:
        people = find_people(
            self._network.run(picture, window), everyone=self._everyone, skeletons=True
        )
        return window, people[
            court.holds(people.boxes_px) & np.isfinite(people.joints_px).any(axis=(1, 2))
        ]

    def detect(
        self, frame: Frame, court: CourtView, expected: Expected, budget: float
    ) -> Detections:
        picture, size_px = frame.picture, frame.size_px
        assert picture is not None
        found, regions = [], []
        if "1a" in self._stages:
            found.append(self._look(picture, court, coarse_window(picture)))
        if "1b" in self._stages:
            coarse = found[0][1]
            strongest = np.argsort(-coarse.scores)[
                : min(MOST_REFINED, (coarse.scores > LEAST_SCORE).sum())
            ]
            regions += [
                region_around(centre, WINDOW_PX, size_px)
                for centre in centres(coarse.boxes_px[strongest])
            ]
        if "2" in self._stages:
            regions += tiles(picture.whole, WINDOW_PX, OVERLAP, size_px)
        found += [
            self._look(picture, court, Window.scaled(region, 1))
            for region in dict.fromkeys(regions)
        ]
        people = merge(found, size_px)
        return Detections(people[people.scores > LEAST_SCORE], [picture.whole])
