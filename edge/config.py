"""Every setting, declared once: the command line and the TOML file are both read from here."""

import os
import re
import socket
import sys
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta

FILE_BUDGET = 0.85
"""Windows per frame on a file. Fixed, so that runs repeat exactly."""
WIDE_BUDGETS = {"none": 2.5, "football": 5.0}
"""Where the whole picture is searched, or players are small."""
FUSED_NAME = "fused"
MOST_CAMERAS = 32
WEB_PATTERN = r"\A(([\w.-]+|\[[0-9a-fA-F:.]+\]):)?[1-9]\d{0,4}\Z"
NAME_PATTERN = r"\A[A-Za-z0-9_-]{1,64}\Z"


def _about(description: str, placeholder: str = "", allowed: str = "") -> Meta:
    return Meta(
        description=description, title=placeholder, extra={"allowed": allowed or description}
    )


def _host_name() -> str:
    return re.sub(r"[^A-Za-z0-9_-]", "-", socket.gethostname().split(".")[0])[:64] or "courtside"


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Config(msgspec.Struct, frozen=True, kw_only=True, rename="kebab"):
    source: Annotated[
        str | None,
        _about(
            "a video file or folder, a stream's URL, /dev/videoN, picamera[:N] or jetson[:N]",
            "SOURCE",
        ),
    ] = None
    name: Annotated[
        str,
        Meta(pattern=NAME_PATTERN),
        _about(
            "this camera's name in topics (default: the host's)",
            "NAME",
            "up to 64 letters, digits, - and _",
        ),
    ] = msgspec.field(default_factory=_host_name)
    profile: Annotated[
        Literal["live", "paper", "fixed"],
        _about(
            "ours, the basketball paper's, or the football paper's",
            allowed="live or paper or fixed",
        ),
    ] = "live"
    court: Annotated[
        Literal["auto", "fiba", "nba", "ncaa", "high-school", "3x3", "football", "none"],
        _about(
            "what is being played on; none tracks everyone in view",
            "COURT",
            "auto, fiba, nba, ncaa, high-school, 3x3, football or none",
        ),
    ] = "auto"
    pitch_size: Annotated[
        str,
        Meta(pattern=r"(?i)\A *(4[5-9]|[5-9]\d|1[0-2]\d)(\.\d+)? *x *(4[1-9]|[5-9]\d)(\.\d+)? *\Z"),
        _about(
            "a football pitch's length and width in metres",
            "LxW",
            "a length from 45 to 129 and a width from 41 to 99, as in 105x68",
        ),
    ] = "105x68"
    calibration: Annotated[
        Path | None, _about("from courtside calibrate (default: automatic)", "FILE")
    ] = None
    budget: Annotated[
        Annotated[float, Meta(ge=0.05, le=64)] | None,
        _about(
            f"network work per frame, in 432x368 windows (default: {FILE_BUDGET:g} on files "
            "of basketball, what "
            "keeps up when live)",
            "N",
            "a number from 0.05 to 64",
        ),
    ] = None
    threads: Annotated[
        int,
        Meta(ge=1, le=1024),
        _about(
            "most worker threads, decoder included (default: one a core)",
            "N",
            "a whole number from 1 to 1024",
        ),
    ] = msgspec.field(default_factory=_cores)
    model: Annotated[Path | None, _about("another .tflite, ours or a plain OpenPose", "FILE")] = (
        None
    )
    detections: Annotated[
        Path | None, _about("MOTChallenge boxes to use in place of the detector", "FILE")
    ] = None
    examples: Annotated[
        Path | None, _about("pictures of people, in a folder for each team", "FOLDER")
    ] = None
    fps: Annotated[
        float,
        Meta(ge=0.1, le=1000),
        _about(
            "frame rate of a folder of images, or to ask of a camera",
            "N",
            "a number from 0.1 to 1000",
        ),
    ] = 25.0
    size: Annotated[
        str,
        Meta(pattern=r"(?i)\A *[1-9]\d{1,3} *x *[1-9]\d{1,3} *\Z"),
        _about(
            "the picture size to ask of a camera", "WxH", "a width and a height, as in 1920x1080"
        ),
    ] = "1920x1080"
    realtime: Annotated[
        bool, _about("treat a file as live: pace it and drop late frames", allowed="true or false")
    ] = False
    forget_after: Annotated[
        float,
        Meta(ge=0.1, le=3600),
        _about("how long a lost id may still return", "SECONDS", "a number from 0.1 to 3600"),
    ] = 60.0
    stages: Annotated[
        str,
        Meta(pattern=r"(?i)\A *(1a *, *1b|1a|2|1a *, *2|1a *, *1b *, *2) *\Z"),
        _about(
            "the paper profile's detection stages",
            "LIST",
            "1a, 1a,1b, 2, 1a,2 or 1a,1b,2 (1b refines 1a)",
        ),
    ] = "1a,1b,2"
    memory: Annotated[
        int,
        Meta(ge=1, le=2),
        _about("frames that the paper profile matches against", "N", "1 or 2"),
    ] = 2
    broker: Annotated[
        str | None,
        _about(
            "an mqtt://, mqtts://, ws:// or wss:// URL, or none (default: localhost's, else an "
            "embedded one)",
            "URL",
        ),
    ] = None
    password_file: Annotated[Path | None, _about("holds the broker's password", "FILE")] = None
    ca_file: Annotated[Path | None, _about("authority for the broker's certificate", "FILE")] = None
    cert_file: Annotated[
        Path | None, _about("our certificate, if the broker wants one", "FILE")
    ] = None
    key_file: Annotated[Path | None, _about("that certificate's key", "FILE")] = None
    observations: Annotated[
        bool, _about("also publish what fuse needs", allowed="true or false")
    ] = False
    wait: Annotated[
        float,
        Meta(ge=0, le=10),
        _about(
            "the longest that fusing waits for a late camera", "SECONDS", "a number from 0 to 10"
        ),
    ] = 0.5
    velocity: Annotated[bool, _about("add each track's velocity", allowed="true or false")] = False
    keypoints: Annotated[bool, _about("add each track's skeleton", allowed="true or false")] = False
    encoding: Annotated[
        Literal["json", "binary"], _about("of the tracks topic", allowed="json or binary")
    ] = "json"
    mot: Annotated[
        Path | None, _about("write the published tracks as MOTChallenge rows", "FILE")
    ] = None
    record: Annotated[
        Path | None, _about("keep everything published: in a file, or rotating in a folder", "PATH")
    ] = None
    record_quota: Annotated[
        float,
        Meta(ge=0.0001, le=1e6),
        _about(
            "how much of a recording folder this name may fill",
            "GB",
            "a number from 0.0001 to 1000000",
        ),
    ] = 8.0
    render: Annotated[Path | None, _about("write an annotated video", "FILE")] = None
    web: Annotated[
        Annotated[int, Meta(ge=1, le=65535)] | Annotated[str, Meta(pattern=WEB_PATTERN)] | None,
        _about(
            "serve the live page (on loopback unless HOST is given)",
            "[HOST:]PORT",
            "a port, or a host and a port, as in 8080 or 0.0.0.0:8080",
        ),
    ] = None

    cameras: tuple["Config", ...] = ()
    """From a file's `[[camera]]` tables. The other settings are then those of their fusion."""

    @property
    def file_budget(self) -> float:
        return self.budget or WIDE_BUDGETS.get(self.court, FILE_BUDGET)

    @property
    def input_files(self) -> list[Path]:
        secrets = (self.password_file, self.ca_file, self.cert_file, self.key_file)
        examples = self.examples.glob("*/*") if self.examples else ()
        return [path for path in (self.model, self.detections, *secrets, *examples) if path]

    @property
    def size_px(self) -> tuple[int, int]:
        width, height = self.size.lower().split("x")
        return int(width), int(height)

    @property
    def pitch_size_m(self) -> tuple[float, float]:
        length, width = self.pitch_size.lower().split("x")
        return float(length), float(width)


SETTINGS = {field.encode_name: field for field in msgspec.structs.fields(Config)[:-1]}


def about(key: str) -> Meta:
    meta: Meta = SETTINGS[key].type.__metadata__[-1]
    return meta


def is_live_source(name: str) -> bool:
    return bool(re.match(r"(?s)\w+://.*|/dev/(video\d+|v4l/.+)\Z|(picamera|jetson)(:\d+)?\Z", name))


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own raises on a file called ~x)
