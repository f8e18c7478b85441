"""A calibrated camera, watched for knocks."""

import logging
import math

import numpy as np

from edge.court.calibration import Calibration
from edge.court.scenery import Scenery
from edge.errors import UserError
from edge.geometry import picture_shift
from edge.projection import Projection
from edge.values import CourtView, Frame, Motion

log = logging.getLogger(__name__)

MOVED_WIDTHS = 0.003
"""A smaller shift cannot be told from the corners' own noise."""
ROUTINE_S, URGENT_S, LOST_S = 10.0, 0.2, 1.0
"""Between looks at the scenery: usually, in doubt, and once it has been missing for `LOST_S`."""
ONE_KNOCK_S = 3.0


class FixedCourt:
    def __init__(self, calibration: Calibration) -> None:
        self._calibration = calibration
        self._projection: Projection | None = None
        self._recent: tuple[Scenery, Projection] | None = None  # follows the day's lighting
        self._drift = np.eye(3)  # by the stabiliser, since the last look
        self._doubted_s: float | None = None
        self._looked_s = self._moved_s = -math.inf
        self._missing = False

    def update(self, frame: Frame, motion: Motion) -> CourtView:
        started = self._projection and self._projection.size_px == frame.size_px
        if not (started or self._start(frame)):
            return CourtView()
        assert self._projection
        if frame.picture is None:
            return CourtView(projection=self._projection)
        if motion.previous_to_current is not None:
            self._drift = motion.previous_to_current @ self._drift
        drifted = picture_shift(self._drift, frame.size_px) > MOVED_WIDTHS
        if motion.cut and self._doubted_s is None:
            self._doubted_s = frame.time_s
        unsure = drifted or motion.previous_to_current is None or self._doubted_s is not None
        wait_s = LOST_S if self._missing else URGENT_S if unsure else ROUTINE_S
        moved = frame.time_s - self._looked_s >= wait_s and self._look(frame, drifted)
        if self._doubted_s is not None:
            return CourtView(camera_moved=moved)
        projection = self._projection
        if picture_shift(self._drift, frame.size_px) > MOVED_WIDTHS:
            projection = projection.after(np.linalg.inv(self._drift))
        return CourtView(projection=projection, camera_moved=moved, fixed=True)

    def _start(self, frame: Frame) -> bool:
        projection = self._calibration.projection_for(frame.size_px)
        if projection is None:
            width, height = self._calibration.projection.size_px
            if self._projection is None:
                raise UserError(
                    f"The calibration is for a {width}x{height} picture, and this one is "
                    f"{frame.size_px[0]}x{frame.size_px[1]}, another aspect ratio. Calibrate again."
                )
            return False
        self._projection, self._recent, self._drift = projection, None, np.eye(3)
        self._doubted_s = frame.time_s if self._calibration.scenery else None
        self._looked_s = -math.inf
        return True

    def _look(self, frame: Frame, drifted: bool) -> bool:
        """Whether the camera has just been found to have moved."""
        assert frame.picture and self._projection
        now, before = Scenery.of(frame.picture), self._projection
        self._looked_s = frame.time_s
        known = [self._recent] if self._recent else []
        if self._calibration.scenery:  # first, since corrections must not pile up
            calibrated = self._calibration.projection.resized(frame.size_px)
            known.insert(0, (self._calibration.scenery, calibrated))
        found = next(((p, *m) for s, p in known if (m := s.found_in(now, p))), None)
        if found is None and known:
            return self._note_missing(frame.time_s, drifted, now.is_telling)
        moved = False
        if found:
            reference, corrected, shift = found
            seen = corrected if shift > MOVED_WIDTHS else reference
            change = np.linalg.solve(before.image_to_court, seen.image_to_court)
            moved = picture_shift(change, frame.size_px) > MOVED_WIDTHS
            self._projection = seen if moved or seen is reference else before
        if now.is_telling:
            self._recent = now, self._projection
        self._drift, self._doubted_s, self._missing = np.eye(3), None, False
        return moved and self._announce(frame.time_s, "the calibration has been corrected")

    def _note_missing(self, time_s: float, drifted: bool, lit: bool) -> bool:
        if drifted and self._doubted_s is None:
            self._doubted_s = time_s
        if self._doubted_s is None or self._missing or time_s - self._doubted_s < LOST_S or not lit:
            return False
        self._missing = True
        return self._announce(time_s, "xy is left out until it is put back or calibrated again")

    def _announce(self, time_s: float, outcome: str) -> bool:
        fresh, self._moved_s = time_s - self._moved_s > ONE_KNOCK_S, time_s
        if fresh:
            log.warning("The camera has moved since it was calibrated: %s.", outcome)
        return fresh
