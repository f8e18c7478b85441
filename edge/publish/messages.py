"""The messages, declared once: they encode, decode and give the published JSON Schema."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta

from edge.values import Team

VERSION: Literal[1] = 1
MOST_PEOPLE = 200
LARGEST_MESSAGE_BYTES = 512_000
TOPIC_ROOT = "courtside"
Count = Annotated[int, Meta(ge=0)]
Serial = Annotated[int, Meta(ge=1, lt=2**32)]
Metres = Annotated[float, Meta(ge=-320, le=320)]
Area = Annotated[float, Meta(ge=-1e4, le=1e4)]
Share = Annotated[float, Meta(ge=0, le=1)]
Time = Annotated[float, Meta(ge=-1e10, le=1e10)]
EventType = Literal[
    "cut",
    "track-ended",
    "camera-moved",
    "track-revised",
    "clock-disagrees",
    "calibration-disagrees",
    "signal-lost",
    "signal-back",
    "recording-stopped",
]
Throttling = Literal["under-voltage", "frequency-capped", "hot"]
Status = Literal["online", "offline"]


class Message(msgspec.Struct, omit_defaults=True):
    pass


class Track(Message, kw_only=True):
    """One person. `box` is left, top, width and height in source pixels; `xy` is in metres."""

    id: Annotated[int, Meta(ge=0, lt=2**32)]
    box: tuple[int, int, Serial, Serial] | None = None
    xy: tuple[Metres, Metres] | None = None
    team: Team | None = None
    score: Share | None = None
    predicted: bool = False
    velocity: tuple[Metres, Metres] | None = None
    velocity_px: tuple[int, int] | None = None
    keypoints: (
        Annotated[list[tuple[int, int] | None], Meta(min_length=18, max_length=18)] | None
    ) = None


class Tracks(Message):
    """Everyone in one frame. A gap in `seq` is a lost message."""

    v: Literal[1]
    seq: Serial
    frame: Serial
    t: Time
    tracks: list[Track]


class Observation(Message):
    """One camera's sight of a person. `classes` are a, b, keeper-a, keeper-b and referee."""

    xy: tuple[Metres, Metres]
    cov: tuple[tuple[Area, Area], tuple[Area, Area]]
    classes: tuple[Share, Share, Share, Share, Share]
    score: Share = 1.0
    id: Serial | None = None


class Sightings(Message):
    """What `fuse` needs of one frame."""

    v: Literal[1]
    seq: Serial
    frame: Serial
    t: Time
    observations: Annotated[list[Observation], Meta(max_length=MOST_PEOPLE)]


class Event(Message):
    """Something that happened at a frame. `track-ended` carries the `id`, which is never reused."""

    type: EventType
    frame: Serial
    t: Time
    id: Serial | None = None
    since: float | None = None
    camera: str | None = None
    by: float | None = None
    cause: str | None = None


class Info(Message):
    """What holds for the session. `clock` says what `t` counts from."""

    v: Literal[1]
    session: str
    image_size: tuple[Serial, Serial] | None
    court: str
    court_size: tuple[float, float] | None
    team_colours: dict[Team, Annotated[str, Meta(pattern="^#[0-9a-f]{6}$")]]
    clock: Literal["unix", "file"]
    encoding: Literal["json", "binary"] | None = None
    cameras: list[str] | None = None
    court_centre: tuple[Metres, Metres] | None = None
    view: Annotated[list[tuple[Metres, Metres]], Meta(max_length=100)] | None = None


class Health(Message):
    """Rates cover the time since the last report; counts cover the session."""

    fps: float
    latency_ms: float
    dropped_frames: Count
    dropped_messages: Count
    budget: float | None
    temperature_c: float | None
    memory_mb: float
    throttled: list[Throttling] | None = None
    troubles: list[str] | None = None


PAYLOADS = {
    "status": Status,
    "info": Info,
    "tracks": Tracks,
    "events": Event,
    "health": Health,
    "observations": Sightings,
}
RETAINED = ("status", "info")
ACKNOWLEDGED = ("status", "info", "events")


def topic(name: str, kind: str) -> str:
    return f"{TOPIC_ROOT}/{name}/{kind}"


def schema() -> dict[str, Any]:
    """Validates a line of a recording; `#/$defs/<last level of the topic>` validates a payload."""
    payloads, definitions = msgspec.json.schema_components(PAYLOADS.values())
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Courtside messages",
        "type": "object",
        "required": ["topic", "payload"],
        "oneOf": [
            {
                "properties": {
                    "topic": {"pattern": f"^{topic('[A-Za-z0-9_-]+', kind)}$"},
                    "payload": {"$ref": f"#/$defs/{kind}"},
                }
            }
            for kind in PAYLOADS
        ],
        "$defs": dict(zip(PAYLOADS, payloads, strict=True)) | definitions,
    }


if __name__ == "__main__":
    print(json.dumps(schema(), indent=2))
