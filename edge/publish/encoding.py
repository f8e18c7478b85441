"""`tracks` as bytes: JSON, or the binary layout of docs/messages.md."""

import math
import struct
from typing import get_args

import msgspec

from edge.body import JOINT_COUNT
from edge.publish.messages import VERSION, Track, Tracks
from edge.values import Team

HEADER = struct.Struct("<BBIIdH")  # version, extras, seq, frame, t, people
PERSON = struct.Struct("<I4hBB")  # id, box, score in hundredths, team and the predicted bit
PAIR = struct.Struct("<2h")
VELOCITY_PX, KEYPOINTS, XY, VELOCITY = 1, 2, 4, 8
EXTRAS = {VELOCITY_PX: "velocity_px", KEYPOINTS: "keypoints", XY: "xy", VELOCITY: "velocity"}
IN_METRES = (XY, VELOCITY)
"""Each is a block after all the people, where a reader that does not know it need not look."""
NO_BOX = (0, 0, 0, 0)
PREDICTED = 0x80
ABSENT = (-32768, -32768)
TEAMS = (None, *get_args(Team))


def _centimetres(metres: tuple[float, float] | None) -> bytes:
    return PAIR.pack(*((round(100 * value) for value in metres) if metres else ABSENT))


def pack(message: Tracks) -> bytes:
    tracks = message.tracks
    extras = sum(bit for bit, field in EXTRAS.items() if any(getattr(t, field) for t in tracks))
    parts = [HEADER.pack(VERSION, extras, message.seq, message.frame, message.t, len(tracks))]
    for track in tracks:
        state = TEAMS.index(track.team) | PREDICTED * track.predicted
        parts.append(
            PERSON.pack(track.id, *track.box or NO_BOX, round((track.score or 0) * 100), state)
        )
        pairs = [track.velocity_px] * bool(extras & VELOCITY_PX) + (track.keypoints or [])
        parts += [PAIR.pack(*(pair or ABSENT)) for pair in pairs]
    for bit in IN_METRES:
        parts += [_centimetres(getattr(track, EXTRAS[bit])) for track in tracks if extras & bit]
    return b"".join(parts)


def _unpack(payload: bytes) -> Tracks:
    _, extras, seq, frame, t, count = HEADER.unpack_from(payload)
    pair_count = bool(extras & VELOCITY_PX) + JOINT_COUNT * bool(extras & KEYPOINTS)
    person = struct.Struct(f"{PERSON.format}{pair_count * PAIR.size}s")
    end = HEADER.size + count * person.size
    tracks = []
    for *fields, rest in person.iter_unpack(payload[HEADER.size : end]):
        track_id, left, top, width, height, score, state = fields
        pairs = [None if pair == ABSENT else pair for pair in PAIR.iter_unpack(rest)]
        tracks.append(
            Track(
                id=track_id,
                box=(left, top, width, height) if width else None,
                team=TEAMS[state & ~PREDICTED],
                score=score / 100,
                predicted=bool(state & PREDICTED),
                velocity_px=pairs.pop(0) if extras & VELOCITY_PX else None,
                keypoints=pairs or None,
            )
        )
    if len(tracks) != count or not math.isfinite(t):
        raise ValueError("the message is cut short or damaged")
    slots = [(track, EXTRAS[bit]) for bit in IN_METRES if extras & bit for track in tracks]
    for (track, field), (x, y) in zip(slots, PAIR.iter_unpack(payload[end:]), strict=True):
        setattr(track, field, None if (x, y) == ABSENT else (x / 100, y / 100))
    return Tracks(VERSION, seq, frame, t, tracks)


def decode_tracks(payload: bytes) -> Tracks | None:
    """From either encoding; None if it is neither."""
    try:
        return (
            _unpack(payload) if payload[0] == VERSION else msgspec.json.decode(payload, type=Tracks)
        )
    except (ValueError, IndexError, RecursionError, struct.error, msgspec.MsgspecError):
        return None
