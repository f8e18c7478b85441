"""A site's cameras' messages in, fused messages out. The broker and recordings feed it alike."""

import logging
import math
import re
from dataclasses import dataclass

from edge.config import MOST_CAMERAS, NAME_PATTERN, Config
from edge.fuse.clocks import SAME_S, Clocks
from edge.fuse.fusion import Fault, Fusion
from edge.fuse.timing import Aligner, Stamped, Tick
from edge.publish.messages import VERSION, Event, EventType, Info, Sightings, Track, Tracks
from edge.publish.observations import from_messages
from edge.publish.outlet import Outlet
from edge.publish.publisher import add_metres, announce_changes
from edge.publish.recordings import Entry
from edge.values import Observations

log = logging.getLogger(__name__)

KINDS = ("info", "observations")
POLL_S = 0.01
STALLED_S = 2.0
"""A camera that reads a file is waited for until it has been silent this long."""
GONE_S = 600.0
MOST_INFOS = 1000


@dataclass
class _Camera:
    heard_s: float
    latest_s: float = -math.inf


class Site:
    def __init__(self, config: Config, outlet: Outlet, fusion: Fusion | None = None) -> None:
        self._config, self._outlet = config, outlet
        self._fusion = fusion or Fusion(config.forget_after)
        self._aligner = Aligner[Observations](config.wait)
        self._infos: dict[str, Info] = {}
        self._cameras: dict[str, _Camera] = {}
        self._clocks = Clocks(config.wait)
        self._seq = 0
        self._latest_s = self._started_s = -math.inf
        self._on_file = False
        self._warned: set[str] = set()

    def hear(self, entry: Entry, now_s: float) -> None:
        """`now_s` is on any steady clock."""
        if entry.kind == "info":
            self._hear_info(entry.name, entry.message)
        else:
            self._hear_sightings(entry.name, entry.message, now_s)

    def _hear_info(self, name: str, info: Info) -> None:
        if len(self._infos) >= MOST_INFOS:
            self._infos = {n: i for n, i in self._infos.items() if n in self._cameras}
        before, self._infos[name] = self._infos.get(name), info
        if before and before.session != info.session:
            self._drop(name)
        elif name in self._cameras:
            self._describe(name)

    def _describe(self, name: str) -> None:
        if info := self._infos.get(name):
            self._fusion.describe(name, info.team_colours, info.view or ())
            others = (self._infos[n] for n in self._cameras if n != name and n in self._infos)
            if info.view and any(o.view and o.court_centre != info.court_centre for o in others):
                self._warn("The cameras' calibrations have different origins. Give them all one.")

    def _drop(self, name: str) -> None:
        self._cameras.pop(name, None)
        self._aligner.remove(name)
        self._clocks.forget(name)
        self._fusion.leave(name)

    def _hear_sightings(self, name: str, message: Sightings, now_s: float) -> None:
        if name not in self._cameras and not self._admit(name, message.t, now_s):
            return
        camera, on_file = self._cameras[name], self._on_file
        camera.heard_s = now_s
        if on_file:  # files are read at any speed, and their own time rules
            time_s = message.t - self._clocks.jumped_s
        elif (steady_s := self._clocks.steady_s(name, message.t, now_s)) is not None:
            time_s = steady_s
        else:
            return
        if abs(time_s - camera.latest_s) > STALLED_S or time_s < camera.latest_s - SAME_S:
            self._aligner.remove(name)  # its rate and delay are learned afresh
        camera.latest_s = time_s
        stamp = Stamped(time_s, message.frame, time_s if on_file else now_s)
        self._aligner.add(name, stamp, from_messages(message.observations))

    def _admit(self, name: str, t: float, now_s: float) -> bool:
        on_file = name in self._infos and self._infos[name].clock == "file"
        alone = all(now_s - camera.heard_s > STALLED_S for camera in self._cameras.values())
        if not re.match(NAME_PATTERN, name):
            return False
        if on_file and not (self._on_file or alone):
            self._warn(f"{name} is ignored: its times are a file's. Run it with --realtime.")
            return False
        restarted = alone and (on_file or t - self._clocks.jumped_s < self._latest_s - STALLED_S)
        if on_file != self._on_file or restarted:
            self._start_again(t, on_file, now_s)
        for gone in [n for n, c in self._cameras.items() if now_s - c.heard_s > GONE_S]:
            self._drop(gone)
        if not self._fusion.join(name):
            self._warn(f"Over {MOST_CAMERAS} cameras are publishing, and the rest are ignored.")
            return False
        self._cameras[name] = _Camera(now_s)
        self._describe(name)
        return True

    def _start_again(self, t: float, on_file: bool, now_s: float) -> None:
        """On another clock. The tracker's own goes on from where it was."""
        for name in list(self._cameras):
            self._drop(name)
        if self._seq:
            self._clocks.jumped_s = t - self._latest_s - 2 * STALLED_S
        self._aligner, self._on_file, self._started_s = Aligner(self._config.wait), on_file, now_s

    def _warn(self, text: str) -> None:
        if text not in self._warned and len(self._warned) < MOST_INFOS:
            self._warned.add(text)
            log.warning("%s", text)

    def release(self, now_s: float) -> list[Tracks]:
        """Publishes every tick that is ready. Give infinity when there is no more to come."""
        self._outlet.report_health(self._aligner.late, None)
        if self._on_file:
            if now_s - self._started_s < STALLED_S:  # runs started together do not start at once
                return []
            reading = [c.latest_s for c in self._cameras.values() if now_s - c.heard_s < STALLED_S]
            now_s = min(reading, default=math.inf)
        return [self._publish(tick) for tick in iter(lambda: self._aligner.take(now_s), None)]

    def _publish(self, tick: Tick[Observations]) -> Tracks:
        found, outlet = self._fusion.step(tick), self._outlet
        self._seq, self._latest_s = self._seq + 1, tick.time_s
        self._announce()
        rows = zip(
            found.ids.tolist(),
            found.teams,
            found.scores.tolist(),
            found.observed.tolist(),
            strict=True,
        )
        tracks = [
            Track(id=i, team=team, score=round(score, 2), predicted=row < 0)
            for i, team, score, row in rows
        ]
        add_metres(tracks, found.states_m.clip(-320, 320), velocity=self._config.velocity)
        message = Tracks(
            VERSION, self._seq, tick.frame, round(tick.time_s + self._clocks.jumped_s, 3), tracks
        )
        outlet.send("tracks", message)
        announce_changes(outlet, message, found.ended, found.revised, tick.time_s)
        while self._clocks.faults:
            name, ahead_s = self._clocks.faults.pop()
            self._report(Fault(name, "clock", ahead_s), message)
        while self._fusion.faults:
            self._report(self._fusion.faults.pop(), message)
        outlet.health.count(None if self._on_file else tick.arrived_s)
        return message

    def _announce(self) -> None:
        names = sorted(self._cameras)
        infos = [self._infos[name] for name in names if name in self._infos]
        placed = next((info for info in infos if info.court_size), None)
        self._outlet.announce(
            Info(
                VERSION,
                self._outlet.session,
                None,
                placed.court if placed else "none",
                placed.court_size if placed else None,
                dict(self._fusion.colours),
                "file" if self._on_file else "unix",
                self._config.encoding,
                names,
                placed.court_centre if placed else None,
            )
        )

    def _report(self, fault: Fault, message: Tracks) -> None:
        by = None if math.isnan(fault.by) else round(fault.by, 2)
        kind: EventType = "clock-disagrees" if fault.what == "clock" else "calibration-disagrees"
        self._outlet.send(
            "events", Event(kind, message.frame, message.t, camera=fault.camera, by=by)
        )
        amount = "" if by is None else f" by {by:g} {'s' if fault.what == 'clock' else 'm'}"
        cure = (
            "Check its time service and its network"
            if fault.what == "clock"
            else "Calibrate it again the same way round, and check its clock"
        )
        log.warning(
            "%s's %s disagrees with the others'%s. %s.", fault.camera, fault.what, amount, cure
        )
