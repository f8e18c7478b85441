"""A profile is a choice of parts, and this is where it is made."""

import re
from dataclasses import dataclass, replace
from functools import partial

from edge import layouts
from edge.capture.boxes import read_boxes
from edge.capture.examples import read_examples
from edge.config import Config
from edge.court.automatic import AutomaticCourt
from edge.court.boundary import BoundaryFinder
from edge.court.calibration import Calibration
from edge.court.fixed import FixedCourt
from edge.detect.blobs import BlobDetector
from edge.detect.given import GivenDetector
from edge.detect.live import LiveDetector
from edge.detect.network import Network
from edge.detect.paper import PaperDetector, people_mask
from edge.loop import CourtFinder, Detector, Pipeline, Placer
from edge.motion.stabiliser import Stabiliser
from edge.track.fixed import FixedTracker
from edge.track.live import LiveTracker
from edge.track.locator import Locator
from edge.track.observer import TrackObserver
from edge.track.paper import PaperTracker
from edge.track.shirts import Shirts
from edge.values import CourtView, Frame, Motion

PEOPLE_IN_GAME = {"none": None, "3x3": 8, "football": 25}
PEOPLE_IN_BASKETBALL = 13
MOST_NETWORK_THREADS = 4
"""The layers are small, so further threads would only wait for each other."""


@dataclass
class CourtStage:
    """Metres from one finder and the paper's boundary from another, where there are such."""

    metres: CourtFinder | None
    boundary: CourtFinder | None = None

    def update(self, frame: Frame, motion: Motion) -> CourtView:
        view = self.metres.update(frame, motion) if self.metres else CourtView()
        if self.boundary:
            return replace(view, boundary=self.boundary.update(frame, motion).boundary)
        return view


def named_court(config: Config) -> layouts.Court | None:
    known = config.court in layouts.COURTS
    return layouts.named(config.court, config.pitch_size_m) if known else None


def metres_finder(config: Config, calibration: Calibration | None) -> CourtFinder | None:
    if calibration:
        return FixedCourt(calibration)
    return None if config.court in ("none", "football") else AutomaticCourt(named_court(config))


def _detector(config: Config, court: CourtStage) -> Detector:
    if config.detections:
        return GivenDetector(read_boxes(config.detections))
    if config.profile == "fixed":
        return BlobDetector()
    paper, everyone = config.profile == "paper", config.court == "none"
    network = Network(config.model, min(max(config.threads - 1, 1), MOST_NETWORK_THREADS))
    if not everyone and (paper or not network.has_person_heads):
        court.boundary = BoundaryFinder(partial(people_mask, network))
    if paper:
        return PaperDetector(network, re.findall("1a|1b|2", config.stages.lower()), everyone)
    return LiveDetector(network, everyone=everyone, skeletons=config.keypoints)


def build(config: Config, calibration: Calibration | None = None) -> Pipeline:
    court = CourtStage(metres_finder(config, calibration))
    parts = Stabiliser(), court, _detector(config, court)
    examples = read_examples(config.examples) if config.examples else {}
    if config.profile == "fixed":
        shirts = Shirts(examples) if examples or config.court != "none" else None
        return Pipeline(*parts, FixedTracker(config.forget_after, shirts))
    placers: list[Placer] = [Locator()]
    if config.observations:
        knows_teams = config.profile == "live" and not examples
        placers.append(TrackObserver(None if knows_teams else Shirts(examples)))
    if config.profile == "paper":
        return Pipeline(*parts, PaperTracker(config.memory), placers)
    people_in_game = PEOPLE_IN_GAME.get(config.court, PEOPLE_IN_BASKETBALL)
    tracker = LiveTracker(config.forget_after, people_in_game, config.court == "football")
    return Pipeline(*parts, tracker, placers)
