"""Finding a basketball court with no set-up: fitted on key frames, and followed in between."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from edge.arrays import Floats
from edge.court.fitting import Fit, fit_court
from edge.court.network import CourtNetwork, source_to_input
from edge.court.sighting import Sighting
from edge.court.vantage import Vantage
from edge.geometry import inverted, picture_shift
from edge.layouts import BASKETBALL, FIBA, BasketballCourt, Court, HalfCourt
from edge.projection import Projection
from edge.values import CourtView, Frame, Motion

KEY_WIDTHS = 0.3
"""A pan this long earns a key frame, since the stabiliser drifts by about a hundredth of it."""
STILL_WIDTHS = 0.01
MOVING_S, STILL_S = 2.5, 6.0
SEARCH_S = (0.09, 2.0)
"""Between looks for a lost court: the least, and the most as it stays lost."""
TRUST_WIDTHS, TRUST_S = 0.7, 20.0
"""How far and how long the stabiliser alone may carry a fit."""
FOLLOW_ERROR_PX, DRIFT_PX_A_WIDTH = 0.25, 2.0
SURE_LEAD, VOTE_MEMORY = 0.6, 0.85
"""Layouts are compared until one's summed cost leads by this; old votes fade."""
HALF_TURN = np.diag([-1.0, -1.0, 1.0])


def _first_sure(fits: Iterable[Fit | None]) -> Fit | None:
    return next((fit for fit in fits if fit and fit.is_sure), None)


class AutomaticCourt:
    def __init__(self, court: Court | None) -> None:
        """With no `court`, the layout is found too."""
        self._half = court if isinstance(court, HalfCourt) else None
        self._layouts: Sequence[BasketballCourt] = (
            [court] if isinstance(court, BasketballCourt) else [FIBA] if court else BASKETBALL
        )
        self._network, self._vantage = CourtNetwork(), Vantage()
        self._costs = np.zeros(len(self._layouts))
        self._followed: Projection | None = None
        self._reversed = False
        self._main_looks = 0  # less those from the other side
        self._fitted_s = self._looked_s = self._lost_s = -math.inf
        self._travel = self._travel_at_look = 0.0  # in widths, since the last fit
        self._new_shot = True
        self.doubt_m: float | None = None

    def update(self, frame: Frame, motion: Motion) -> CourtView:
        if frame.picture is None:
            return CourtView()
        if motion.cut or math.isinf(self._lost_s):
            self._new_shot, self._lost_s, self._looked_s = True, frame.time_s, -math.inf
        self._follow(frame, motion)
        if self._is_due(frame.time_s):
            self._look(frame)
        return CourtView(projection=self._published())

    def _follow(self, frame: Frame, motion: Motion) -> None:
        if self._followed is None:
            return
        move = motion.previous_to_current
        if move is not None and self._followed.size_px == frame.size_px:
            if shift := picture_shift(move, frame.size_px):
                self._travel += shift
                self._followed = self._followed.after(inverted(move))
            if self._travel < TRUST_WIDTHS and frame.time_s - self._fitted_s < TRUST_S:
                return
        self._followed, self._lost_s = None, frame.time_s

    def _is_due(self, time_s: float) -> bool:
        waited_s = time_s - self._looked_s
        if self._followed is None:
            return waited_s >= min(max((time_s - self._lost_s) / 3, SEARCH_S[0]), SEARCH_S[1])
        travel = self._travel - self._travel_at_look
        settled = travel < STILL_WIDTHS and not self._undecided()
        return travel > KEY_WIDTHS or waited_s > (STILL_S if settled else MOVING_S)

    def _undecided(self) -> bool:
        return len(self._costs) > 1 and np.diff(np.sort(self._costs))[0] < SURE_LEAD

    def _look(self, frame: Frame) -> None:
        assert frame.picture
        self._looked_s, self._travel_at_look = frame.time_s, self._travel
        to_input = source_to_input(frame.size_px)
        if not (fit := self._fit(self._network.look(frame.picture), to_input)):
            return
        self._followed = Projection(fit.image_to_court @ to_input, frame.size_px, fit.court)
        self._fitted_s, self._travel, self._travel_at_look = frame.time_s, 0, 0
        self.doubt_m = fit.doubt_m
        if self._new_shot or self._reversed:
            self._reversed = self._vantage.is_reversed(frame.picture, self._followed)
        self._new_shot = False
        self._main_looks += -1 if self._reversed else 1
        if not self._reversed:
            self._vantage.learn(frame.picture, self._followed)

    def _fit(self, sighting: Sighting, to_input: Floats) -> Fit | None:
        if self._followed is None or self._undecided():
            fits = [fit_court(sighting, court) for court in self._layouts]
            if _first_sure(fits):
                costs = [min(fit.cost, 1) if fit else 1 for fit in fits]
                self._costs = self._costs * VOTE_MEMORY + costs
            best = int(self._costs.argmin())
            if self._followed is None or self._followed.court != self._layouts[best]:
                return _first_sure([fits[best]])
        court = self._layouts[int(self._costs.argmin())]
        expected = self._followed.image_to_court @ np.linalg.inv(to_input)
        error_px = FOLLOW_ERROR_PX + DRIFT_PX_A_WIDTH * self._travel
        return _first_sure(fit_court(sighting, court, p) for p in ((expected, error_px), None))

    def _published(self) -> Projection | None:
        projection = self._followed
        if projection and self._reversed:
            # If that side is on air the most, the session began on a replay. Its axes still hold.
            turned = replace(projection, image_to_court=HALF_TURN @ projection.image_to_court)
            projection = turned if self._main_looks < 0 else None
        if projection and self._half:
            looks_left = projection.to_court(np.multiply(projection.size_px, (0.5, 0.7)))[0] < 0
            to_half = HALF_TURN.copy() if looks_left else np.eye(3)
            to_half[0, 2] = -self._half.centre_on_fiba_m
            return Projection(to_half @ projection.image_to_court, projection.size_px, self._half)
        return projection
