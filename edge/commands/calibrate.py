"""`courtside calibrate`."""

import argparse
import logging
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, takewhile
from pathlib import Path

import numpy as np

from edge import profiles
from edge.capture.opening import open_source, without_waiting
from edge.config import Config
from edge.court.automatic import AutomaticCourt
from edge.court.calibration import Calibration
from edge.court.points import read_points
from edge.court.scenery import Scenery
from edge.court.survey import any_court, survey
from edge.errors import UserError
from edge.publish.paths import check_outputs
from edge.values import Frame

log = logging.getLogger(__name__)

SEARCH_S = 10.0
BUDGET = 2.0


def _scenery(frame: Frame) -> Scenery | None:
    return Scenery.of(frame.picture) if frame.picture else None


def from_points(frames: Iterator[Frame], config: Config, path: Path) -> Calibration:
    points, names = read_points(path)
    frame, court = next(frames), profiles.named_court(config)
    courts = any_court(points[:, 2:], config.pitch_size_m) if config.court == "auto" else [court]
    found = survey(points, names, frame.size_px, list(filter(None, courts)))
    for row, miss_px in found.misclicks.items():
        log.warning(
            "The point of %s (%g, %g) misses by %.0f px, and was left out as mis-clicked.",
            names[row],
            *points[row, :2],
            miss_px,
        )
    if found.error_m is None:
        log.warning("With so few points a mistake cannot show. Add some to have them checked.")
    if (points[:, :2] <= np.divide(frame.size_px, 2)).all():
        log.warning("All the points are in one quarter. Are they pixels of a smaller picture?")
    lit = map(
        _scenery, takewhile(lambda f: f.picture and f.time_s < SEARCH_S, chain([frame], frames))
    )
    scenery = next((s for s in lit if s and s.is_telling), None)  # a video may fade in
    if frame.picture and not scenery:
        log.warning("The picture has too little detail to tell later whether the camera has moved.")
    return Calibration(found.projection, found.error_m, scenery)


def from_lines(frames: Iterator[Frame], config: Config) -> Calibration:
    """Through the whole pipeline, so that the fit is checked against people's heights too."""
    if config.court in ("football", "none"):
        raise UserError("Only a basketball court can be found automatically. Give --points.")
    finder = AutomaticCourt(profiles.named_court(config))
    pipeline = profiles.build(config)
    pipeline.court = finder
    for frame in takewhile(lambda frame: frame.time_s < SEARCH_S, frames):
        if projection := pipeline.step(frame, BUDGET).court.projection:
            return Calibration(projection, finder.doubt_m, _scenery(frame))
    raise UserError(
        "No court could be found with confidence. It needs a view from the side, through a lens "
        "that keeps lines straight. Give --points, or click them on the page of run --web."
    )


def main(config: Config, arguments: argparse.Namespace) -> None:
    if not config.source:
        raise UserError("calibrate needs a source: courtside calibrate game.mp4 --output gym.json")
    source = open_source(config.source, config, needs_pictures=not arguments.points)
    inputs = filter(None, (*source.files, arguments.points, arguments.config))
    check_outputs([("--output", arguments.output)], inputs)
    with ExitStack() as stack:
        frames = without_waiting(source, stack)
        if arguments.points:
            calibration = from_points(frames, config, arguments.points)
        else:
            calibration = from_lines(frames, config)
    calibration.save(arguments.output)
    projection, error_m = calibration.projection, calibration.error_m
    kind = "leave-one-out error" if arguments.points else "estimated error"
    print(
        f"Wrote {arguments.output}: court {projection.court.name if projection.court else 'none'}, "
        f"{'lens corrected' if projection.lens else 'no lens distortion'}, "
        f"{kind} {'unknown' if error_m is None else f'{error_m:.2f} m'}."
    )
