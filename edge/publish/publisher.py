"""Turns each frame's tracks into messages, for the broker and the recording."""

import time
import uuid

import msgspec
import numpy as np

from edge.config import Config
from edge.publish import encoding
from edge.publish.files import Recorder
from edge.publish.health import HealthMeter
from edge.publish.link import Link
from edge.publish.messages import VERSION, Event, Info, Track, Tracks, topic
from edge.values import Frame, TrackSet

FASTEST_PX_S = 32767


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


class Publisher:
    def __init__(
        self,
        config: Config,
        court_size_m: tuple[float, float] | None,
        link: Link | None,
        recorder: Recorder | None,
    ) -> None:
        self._config, self._court_size_m = config, court_size_m
        self._link, self._recorder = link, recorder
        self._session = uuid.uuid4().hex[:12]
        self._seq = 0
        self._info: Info | None = None
        self._health = HealthMeter()
        self._record("status", "online")  # the link announces its own status

    def _record(self, kind: str, message: object) -> None:
        if self._recorder:
            self._recorder.write(topic(self._config.name, kind), message)

    def _send(self, kind: str, message: object) -> None:
        if self._link:
            if isinstance(message, Tracks) and self._config.encoding == "binary":
                self._link.send(kind, encoding.pack(message))
            else:
                self._link.send(kind, msgspec.json.encode(message))
        self._record(kind, message)

    def publish(self, frame: Frame, tracks: TrackSet, budget: float | None) -> Tracks:
        config, captured_s = self._config, frame.captured_s
        # The offset is taken afresh each time, since a box's wall clock jumps at its first sync.
        t = round(
            frame.time_s if captured_s is None else captured_s + time.time() - time.monotonic(), 3
        )
        info = Info(
            VERSION,
            self._session,
            frame.size_px,
            config.court,
            self._court_size_m,
            dict(tracks.team_colours),
            "file" if captured_s is None else "unix",
            config.encoding,
        )
        if info != self._info:
            self._info = info
            self._send("info", info)
        if tracks.cut:
            self._send("events", Event("cut", frame.number, t))
        self._seq += 1
        described = describe(
            tracks, frame.size_px, velocity=config.velocity, keypoints=config.keypoints
        )
        message = Tracks(VERSION, self._seq, frame.number, t, described)
        self._send("tracks", message)
        for track_id in tracks.ended:
            self._send("events", Event("track-ended", frame.number, t, track_id))
        self._health.count(frame)
        if self._health.due:
            self._send(
                "health", self._health.report(self._link.dropped if self._link else 0, budget)
            )
        return message

    def close(self) -> None:
        self._record("status", "offline")
