"""Turns each frame's tracks into messages, for the broker and the recording."""

import logging
import math
import time
from collections.abc import Sequence

import numpy as np

from edge.arrays import Floats
from edge.config import Config
from edge.layouts import Court
from edge.publish.messages import VERSION, Event, Info, Sightings, Track, Tracks
from edge.publish.observations import to_messages
from edge.publish.outlet import Outlet
from edge.values import Frame, Observations, TrackSet

log = logging.getLogger(__name__)

VIEW_EVERY_S = 5.0
FASTEST_PX_S = 32767


def add_metres(tracks: list[Track], states_m: Floats, *, velocity: bool) -> None:
    for track, (x, y, dx, dy) in zip(tracks, (states_m.round(2) + 0.0).tolist(), strict=True):
        if not math.isnan(x):
            track.xy, track.velocity = (x, y), (dx, dy) if velocity else None


def describe(
    tracks: TrackSet, size_px: tuple[int, int], *, velocity: bool, keypoints: bool
) -> list[Track]:
    corners = np.rint(tracks.boxes_px).astype(int)
    origins = np.minimum(np.maximum(corners[:, :2], 0), (size_px[0] - 1, size_px[1] - 1))
    boxes = np.hstack([origins, np.maximum(np.minimum(corners[:, 2:], size_px) - origins, 1)])
    rows = zip(
        tracks.ids.tolist(),
        boxes.tolist(),
        tracks.teams,
        tracks.scores.tolist(),
        tracks.predicted.tolist(),
        strict=True,
    )
    described = [
        Track(id=track_id, box=tuple(box), team=team, score=round(score, 2), predicted=predicted)
        for track_id, box, team, score, predicted in rows
    ]
    if tracks.states_m is not None:
        add_metres(described, tracks.states_m, velocity=velocity)
    if velocity:
        for track, (x, y) in zip(
            described,
            tracks.velocities_px_s.clip(-FASTEST_PX_S, FASTEST_PX_S).tolist(),
            strict=True,
        ):
            track.velocity_px = (round(x), round(y))
    if keypoints:
        for track, joints in zip(described, tracks.joints_px.tolist(), strict=True):
            track.keypoints = [None if np.isnan(x) else (round(x), round(y)) for x, y in joints]
    return described


def announce_changes(
    outlet: Outlet,
    message: Tracks,
    ended: Sequence[int],
    revised: Sequence[tuple[int, float]],
    time_s: float,
) -> None:
    """`time_s` is the message's moment on the clock that `revised` uses."""
    for track_id, since_s in revised:
        since = round(message.t + since_s - time_s, 3)
        outlet.send("events", Event("track-revised", message.frame, message.t, track_id, since))
    for track_id in ended:
        outlet.send("events", Event("track-ended", message.frame, message.t, track_id))


def _stamp(frame: Frame) -> float:
    """The offset is taken afresh each time, since a box's wall clock jumps at its first sync."""
    if frame.captured_s is None:
        return round(frame.time_s, 3)
    return round(frame.captured_s + time.time() - time.monotonic(), 3)


class Publisher:
    def __init__(self, config: Config, court: Court | None, outlet: Outlet) -> None:
        self._config, self._outlet = config, outlet
        self._court, self._centre_m = court, (0.0, 0.0)
        self._view: list[tuple[float, float]] | None = None
        self._viewed_s = -math.inf
        self._seq = 0
        self._frame: Frame | None = None  # the latest
        self._lost = False

    def signal(self, lost: str | None, frame: Frame | None, ended: Sequence[int]) -> None:
        """`lost` is the cause, or None when the signal is back."""
        latest, self._lost = frame or self._frame, bool(lost)
        number, t = (
            latest.number if latest else 1,
            _stamp(frame) if frame else round(time.time(), 3),
        )
        self._outlet.send(
            "events", Event("signal-lost" if lost else "signal-back", number, t, cause=lost)
        )
        for track_id in ended:
            self._outlet.send("events", Event("track-ended", number, t, track_id))
        log.warning("The signal is %s.", f"lost: the picture is {lost}" if lost else "back")

    def idle(self, budget: float | None = None) -> None:
        dropped = self._frame.number - self._seq if self._frame else 0
        self._outlet.report_health(dropped, budget, self._lost)

    def publish(self, frame: Frame, tracks: TrackSet, budget: float | None) -> Tracks:
        config, outlet, t, self._frame = self._config, self._outlet, _stamp(frame), frame
        self._announce(frame, tracks)
        if tracks.cut:
            outlet.send("events", Event("cut", frame.number, t))
        if tracks.court.camera_moved:
            outlet.send("events", Event("camera-moved", frame.number, t))
        self._seq += 1
        described = describe(
            tracks, frame.size_px, velocity=config.velocity, keypoints=config.keypoints
        )
        message = Tracks(VERSION, self._seq, frame.number, t, described)
        outlet.send("tracks", message)
        if config.observations:
            seen = to_messages(tracks.observations or Observations.none())
            outlet.send("observations", Sightings(VERSION, self._seq, frame.number, t, seen))
        announce_changes(outlet, message, tracks.ended, tracks.revised, frame.time_s)
        outlet.health.count(frame.captured_s)
        self.idle(budget)
        return message

    def _announce(self, frame: Frame, tracks: TrackSet) -> None:
        if projection := tracks.court.projection:
            self._court, self._centre_m = projection.court, projection.centre_m
            if self._config.observations and frame.time_s - self._viewed_s >= VIEW_EVERY_S:
                hull_m = projection.view_m().astype(float).round(1)
                self._view, self._viewed_s = [(x, y) for x, y in hull_m.tolist()], frame.time_s
        elif self._config.observations and self._view is None and frame.time_s > VIEW_EVERY_S:
            self._view = []
            log.warning(
                "%s has no metres, and so nothing to fuse. Calibrate it.", self._config.name
            )
        court = self._court
        self._outlet.announce(
            Info(
                VERSION,
                self._outlet.session,
                frame.size_px,
                court.name if court else self._config.court,
                (court.length_m, court.width_m) if court else None,
                dict(tracks.team_colours),
                "file" if frame.captured_s is None else "unix",
                self._config.encoding,
                court_centre=self._centre_m if any(self._centre_m) else None,
                view=self._view,
            )
        )
