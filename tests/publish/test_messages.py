import json

import jsonschema
import msgspec
import numpy as np
import pytest

from edge.publish import encoding, messages
from edge.publish.address import Address
from edge.publish.messages import Track, Tracks
from edge.review.terminal import Board
from tests.support import ROOT


def random_message(rng, extras):
    def pair():
        return tuple(rng.integers(1, 4000, 2).tolist())

    def metres():
        return tuple((rng.integers(-6000, 6000, 2) / 100).tolist())

    tracks = [
        Track(
            id=int(rng.integers(1, 10_000)),
            box=pair() + pair(),
            xy=metres() if rng.random() < 0.7 else None,
            velocity=metres() if extras & 1 else None,
            team=encoding.TEAMS[rng.integers(6)],
            score=int(rng.integers(101)) / 100,
            predicted=bool(rng.random() < 0.5),
            velocity_px=pair() if extras & 1 else None,
            keypoints=[pair() if rng.random() < 0.8 else None for _ in range(18)]
            if extras & 2
            else None,
        )
        for _ in range(rng.integers(0, 14))
    ]
    return Tracks(1, 812, 2436, 1798890449.04, tracks)


def test_the_published_schema_is_current():
    """Renew it with: python -m edge.publish.messages > docs/messages.schema.json"""
    assert json.loads((ROOT / "docs/messages.schema.json").read_text()) == messages.schema()


def test_the_schema_refuses_a_wrong_message(validate):
    with pytest.raises(jsonschema.ValidationError):
        validate("courtside/x/tracks", b'{"v":1,"seq":1,"frame":0,"t":0,"tracks":[]}')


@pytest.mark.parametrize("seed", range(12))
def test_both_encodings_carry_the_same_fields(seed, validate):
    message = random_message(np.random.default_rng(seed), seed % 4)
    validate("courtside/x/tracks", msgspec.json.encode(message))
    assert encoding.decode_tracks(encoding.pack(message)) == message
    assert encoding.decode_tracks(msgspec.json.encode(message)) == message


def test_the_longest_person_fits_the_byte_limits():
    person = Track(id=9999, box=(3000, 1500, 300, 600), team="referee", score=0.91, predicted=True)
    assert len(msgspec.json.encode(person)) + 1 <= 90
    placed = Track(
        id=999, box=(1700, 900, 120, 180), xy=(-13.25, -6.75), team="referee", score=0.91
    )
    assert len(msgspec.json.encode(placed)) + 1 <= 90
    assert len(encoding.pack(Tracks(1, 1, 1, 0, [placed]))) - encoding.HEADER.size <= 25


def test_the_watch_board_survives_any_payload():
    rng, board = np.random.default_rng(0), Board()
    message = random_message(rng, 3)
    for whole in (encoding.pack(message), msgspec.json.encode(message)):
        for _ in range(300):
            damaged = bytearray(whole[: rng.integers(1, 2 * len(whole))])
            damaged[rng.integers(len(damaged))] = rng.integers(256)
            board.receive("cam", "tracks", bytes(damaged))
            assert board.__rich__().renderables
    assert board.receive("cam", "tracks", b"") is None
    assert board.receive("\x1b[2J", "tracks", whole) is None


@pytest.mark.parametrize("typed", ["p@#/s?s:%", "p%40%23%2Fs%3Fs%3A%25"])
def test_punctuation_in_a_password_survives_and_is_never_shown(typed):
    address = Address.parse(f"MQTTS://me:{typed}@Broker.local")
    assert (address.user, address.password, address.port) == ("me", "p@#/s?s:%", 8883)
    assert "s?s" not in f"{address} {address!r}"
