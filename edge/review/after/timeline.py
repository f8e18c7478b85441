"""A recording's frames on one clock that never jumps, whatever its sessions' clocks did."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from edge.errors import UserError
from edge.publish.messages import Info, Tracks
from edge.publish.recordings import Entry

LONGEST_GAP_S, BREAK_S = 300.0, 5.0
"""A longer gap, or one between clocks that cannot be compared, is shortened to a break."""
CLOCK_STEP_S = 20.0
MOST_SESSIONS = 10_000


class Moment(NamedTuple):
    time_s: float
    session: int  # from 1
    message: Tracks


class Timeline:
    """Its attributes are complete once `moments` has been read to the end."""

    def __init__(self) -> None:
        self.name = ""
        self.infos: list[Info] = []  # the last of each session
        self.cuts_s: list[float] = []
        self.began: float | None = None  # Unix seconds
        self.duration_s = 0.0

    def moments(self, entries: Iterable[Entry]) -> Iterator[Moment]:
        time_s, step_s, session = 0.0, 0.04, 0
        last: Tracks | None = None
        info: Info | None = None
        fresh, cut, unplugged, current = True, False, False, ""
        for name, kind, message in entries:
            if kind == "info":
                fresh |= info is not None and message.session != info.session
                info = message
                if self.infos and not fresh:
                    self.infos[-1] = message
            elif kind == "events":
                cut |= message.type == "cut"
                unplugged |= message.type == "signal-lost"
            elif kind == "tracks":
                if name != (current := current or name):
                    raise UserError(
                        f"The recording mixes {current} and {name}. Choose one with --camera."
                    )
                unix = bool(info and info.clock == "unix")
                fresh |= last is not None and message.seq <= last.seq
                gap_s = message.t - last.t if last else 0
                # One camera's frames do not stop for long without its saying so.
                steady = last and unix and not (fresh or unplugged or (info and info.cameras))
                if last and steady and gap_s > CLOCK_STEP_S and message.frame - last.frame == 1:
                    gap_s = step_s
                elif last and (gap_s > LONGEST_GAP_S or (fresh and not (unix and gap_s > 0))):
                    gap_s = BREAK_S
                elif last and gap_s <= 0:  # the wall clock was set back
                    gap_s = step_s
                time_s, last, unplugged = time_s + gap_s, message, False
                step_s = gap_s if 0 < gap_s < 1 else step_s
                if fresh:
                    session, fresh, self.name = session + 1, False, name
                    self.infos += [info] if info and len(self.infos) < MOST_SESSIONS else []
                    self.began = self.began or (message.t - time_s if unix else None)
                if cut:
                    self.cuts_s.append(time_s)
                    cut = False
                self.duration_s = time_s + step_s
                yield Moment(time_s, session, message)
        if last is None:
            raise UserError(
                "There are no tracks to read. Check --camera, and that --record made this."
            )
