"""A site's cameras' messages in, fused messages out. The broker and recordings feed it alike."""

import logging
import math
import re
import statistics
from dataclasses import dataclass

from edge.config import MOST_CAMERAS, NAME_PATTERN, Config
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
OTHER_CLOCK_S = 2.0
"""A camera whose messages seem this much older or newer than the rest's has another clock."""
LEAST_ODD = 3
"""Messages in a row, before that is believed."""
STALLED_S = 2.0
"""A camera that reads a file is waited for until it has been silent this long."""
GONE_S = 600.0
MOST_INFOS = 1000


@dataclass
class _Camera:
    heard_s: float
    delay_s: float  # from its `t` to its arrival
    shift_s: float = 0.0  # added to its `t`
    latest_s: float = -math.inf
    odd: int = 0
    reported: bool = False
    settled_s: float = -math.inf  # when `reported` was last true to the facts


class Site:
    def __init__(self, config: Config, outlet: Outlet, fusion: Fusion | None = None) -> None:
        self._config, self._outlet = config, outlet
        self._fusion = fusion or Fusion(config.forget_after)
        self._aligner = Aligner[Observations](config.wait)
        self._infos: dict[str, Info] = {}
        self._cameras: dict[str, _Camera] = {}
        self._clock_faults: list[Fault] = []
        self._seq = 0
        self._jumped_s = 0.0  # the site's clock less the tracker's, which never jumps
        self._latest_s = -math.inf

    def _reads_files(self) -> bool:
        return any(n in self._infos and self._infos[n].clock == "file" for n in self._cameras)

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
            self._hear_colours(name)

    def _hear_colours(self, name: str) -> None:
        colours = self._infos[name].team_colours if name in self._infos else {}
        self._fusion.hear_colours(name, colours if {"a", "b"} <= colours.keys() else {})

    def _drop(self, name: str) -> None:
        self._cameras.pop(name, None)
        self._aligner.remove(name)
        self._fusion.leave(name)

    def _hear_sightings(self, name: str, message: Sightings, now_s: float) -> None:
        if name not in self._cameras and not self._admit(name, message.t, now_s):
            return
        camera = self._cameras[name]
        if on_file := self._reads_files():  # files are read at any speed, and their own time rules
            camera.heard_s = now_s
        elif not self._on_site_clock(name, message.t, now_s):
            return
        camera.latest_s = time_s = message.t + camera.shift_s - self._jumped_s
        stamp = Stamped(time_s, message.frame, time_s if on_file else now_s)
        self._aligner.add(name, stamp, from_messages(message.observations))

    def _admit(self, name: str, t: float, now_s: float) -> bool:
        for gone in [n for n, c in self._cameras.items() if now_s - c.heard_s > GONE_S]:
            self._drop(gone)
        if not re.match(NAME_PATTERN, name) or not self._fusion.join(name):
            if len(self._cameras) == MOST_CAMERAS and self._seq % 1000 == 0:
                log.warning("Over %d cameras are publishing; the rest are ignored.", MOST_CAMERAS)
            return False
        alone = all(now_s - camera.heard_s > STALLED_S for camera in self._cameras.values())
        if alone and t - self._jumped_s < self._latest_s - OTHER_CLOCK_S:  # as when files restart
            self._jumped_s = t - self._latest_s - OTHER_CLOCK_S
            for other in list(self._cameras):
                self._drop(other)
        self._cameras[name] = _Camera(now_s, now_s - t, settled_s=now_s)
        self._hear_colours(name)
        return True

    def _on_site_clock(self, name: str, t: float, now_s: float) -> bool:
        """Keeps the camera's `shift_s` up to date. False while its clock is in doubt."""
        camera, delay_s = self._cameras[name], now_s - t
        heard = [c for c in self._cameras.values() if c is camera or now_s - c.heard_s < STALLED_S]
        others = [c.delay_s - c.shift_s for c in heard if c is not camera and not c.odd]
        usual_s = statistics.median_low(others) if others else camera.delay_s - camera.shift_s
        camera.heard_s = now_s
        if abs(delay_s - camera.shift_s - usual_s) < OTHER_CLOCK_S:
            camera.delay_s, camera.odd = delay_s, 0
        elif (odd := camera.odd + 1) < LEAST_ODD:
            camera.odd = odd
            return False
        else:
            self._aligner.remove(name)
            camera.delay_s, camera.shift_s, camera.odd = delay_s, delay_s - usual_s, 0
        # The clock that most cameras share is the site's. In a tie, the site keeps its own.
        allies = [c for c in heard if abs(c.shift_s - camera.shift_s) < OTHER_CLOCK_S]
        if camera.shift_s and len(allies) > sum(not c.shift_s for c in heard):
            self._adopt_clock(camera.shift_s)
        if bool(camera.shift_s) != camera.reported and now_s - camera.settled_s > OTHER_CLOCK_S:
            camera.reported = bool(camera.shift_s)
            self._clock_faults += [Fault(name, "clock", -camera.shift_s)] * camera.reported
        elif bool(camera.shift_s) == camera.reported:
            camera.settled_s = now_s
        return True

    def _adopt_clock(self, shift_s: float) -> None:
        self._jumped_s -= shift_s
        for camera in self._cameras.values():
            camera.shift_s -= shift_s
            if abs(camera.shift_s) < OTHER_CLOCK_S:
                camera.shift_s = 0

    def release(self, now_s: float) -> list[Tracks]:
        """Publishes every tick that is ready. Give infinity when there is no more to come."""
        self._outlet.report_health(self._aligner.late, None)
        if self._reads_files():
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
            VERSION, self._seq, tick.frame, round(tick.time_s + self._jumped_s, 3), tracks
        )
        outlet.send("tracks", message)
        announce_changes(outlet, message, found.ended, found.revised, tick.time_s)
        for faults in (self._clock_faults, self._fusion.faults):
            while faults:
                self._report(faults.pop(), message)
        outlet.health.count(None if self._reads_files() else tick.arrived_s)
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
                "file" if self._reads_files() else "unix",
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
            "Check its time service"
            if fault.what == "clock"
            else "Calibrate it again, the same way round"
        )
        log.warning(
            "%s's %s disagrees with the others'%s. %s.", fault.camera, fault.what, amount, cure
        )
