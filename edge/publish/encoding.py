"""`tracks` as bytes: JSON, or the binary layout of docs/messages.md."""

import struct
from typing import get_args

import msgspec

from edge.body import JOINT_COUNT
from edge.publish.messages import VERSION, Track, Tracks
from edge.values import Team

HEADER = struct.Struct("<BBIIdH")  # version, extras, seq, frame, t, people
PERSON = struct.Struct("<I4hBB")  # id, box, score in hundredths, team and the predicted bit
PAIR = struct.Struct("<2h")
VELOCITY, KEYPOINTS = 1, 2
PREDICTED = 0x80
ABSENT = (-32768, -32768)
TEAMS = (None, *get_args(Team))


def pack(message: Tracks) -> bytes:
    tracks = message.tracks
    extras = VELOCITY * any(t.velocity_px for t in tracks) | KEYPOINTS * any(
        t.keypoints for t in tracks
    )
    parts = [HEADER.pack(VERSION, extras, message.seq, message.frame, message.t, len(tracks))]
    for track in tracks:
        state = TEAMS.index(track.team) | PREDICTED * track.predicted
        parts.append(PERSON.pack(track.id, *track.box, round(track.score * 100), state))
        pairs = [track.velocity_px] * bool(extras & VELOCITY) + (track.keypoints or [])
        parts += [PAIR.pack(*(pair or ABSENT)) for pair in pairs]
    return b"".join(parts)


def _unpack(payload: bytes) -> Tracks:
    _, extras, seq, frame, t, count = HEADER.unpack_from(payload)
    pair_count = bool(extras & VELOCITY) + JOINT_COUNT * bool(extras & KEYPOINTS)
    tracks = []
    for *fields, rest in struct.iter_unpack(
        f"{PERSON.format}{pair_count * PAIR.size}s", payload[HEADER.size :]
    ):
        track_id, left, top, width, height, score, state = fields
        pairs = [None if pair == ABSENT else pair for pair in PAIR.iter_unpack(rest)]
        tracks.append(
            Track(
                id=track_id,
                box=(left, top, width, height),
                team=TEAMS[state & ~PREDICTED],
                score=score / 100,
                predicted=bool(state & PREDICTED),
                velocity_px=pairs.pop(0) if extras & VELOCITY else None,
                keypoints=pairs or None,
            )
        )
    if len(tracks) != count:
        raise ValueError("the message is cut short")
    return Tracks(VERSION, seq, frame, t, tracks)


def decode_tracks(payload: bytes) -> Tracks | None:
    """From either encoding; None if it is neither."""
    try:
        return (
            _unpack(payload) if payload[0] == VERSION else msgspec.json.decode(payload, type=Tracks)
        )
    except (ValueError, IndexError, RecursionError, struct.error, msgspec.MsgspecError):
        return None
