"""The `courtside` command. Heavy imports wait until a command runs, so that help is instant."""

import argparse
import importlib
import logging
import os
import re
import signal
import sys
import warnings
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import msgspec

from edge import config, configuring
from edge.errors import CourtsideError, UserError

BROKER_KEYS = ("broker", "password-file", "ca-file", "cert-file", "key-file")
OUTPUT_KEYS = ("name", *BROKER_KEYS, "encoding", "record", "record-quota", "web")
FUSE_KEYS = (*OUTPUT_KEYS, "velocity", "forget-after", "wait")
CALIBRATE_KEYS = ("source", "court", "pitch-size", "size", "fps")
DEFAULTS = {"fuse": {"name": config.FUSED_NAME}, "replay": {"name": ""}}
"""A replay keeps the recording's own name."""
DEMO_KEYS = [
    key for key in config.SETTINGS if key not in ("source", "detections", "fps", "size", "realtime")
]


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        without_passwords = re.sub(r"\w*://(.*@)?\S*", "<URL>", message, flags=re.DOTALL)
        raise UserError(f"{without_passwords}. See {self.prog} --help.")


class _Notes(logging.Handler):
    """Looks `sys.stderr` up each time, so that a progress bar can keep notes above itself."""

    def emit(self, record: logging.LogRecord) -> None:
        with suppress(OSError):
            print(f"courtside: {record.getMessage()}", file=sys.stderr)


def _positive(text: str) -> float:
    try:
        if 0 < float(text) < float("inf"):
            return float(text)
    except ValueError:
        pass
    raise argparse.ArgumentTypeError(f"{text!r} is not a number above 0")


def _add_settings(parser: argparse.ArgumentParser, keys: Iterable[str]) -> None:
    parser.set_defaults(config=None)
    if keys:
        parser.add_argument(
            "--config", type=Path, metavar="FILE", help="a TOML file with these options as keys"
        )
    for key in keys:
        about, default = config.about(key), config.SETTINGS[key].default
        if key == "source":
            parser.add_argument(key, nargs="?", metavar=about.title, help=about.description)
        elif default is False:
            parser.add_argument(
                f"--{key}", dest=key, action=argparse.BooleanOptionalAction, help=about.description
            )
        else:
            note = "" if default in (None, msgspec.NODEFAULT) else f" (default: {default})"
            placeholder = about.title or (about.extra or {})["allowed"].replace(" or ", "|")
            parser.add_argument(
                f"--{key}", dest=key, metavar=placeholder, help=f"{about.description}{note}"
            )


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="courtside", description="Track basketball players and publish them over MQTT."
    )
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, keys: Iterable[str]) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        _add_settings(added, keys)
        return added

    command("run", "capture, detect, track and publish", config.SETTINGS)

    demo = command("demo", "a simulated game through the real network and a real broker", DEMO_KEYS)
    demo.add_argument("--seconds", type=_positive, metavar="N", help="how long (default: 15)")

    fuse = command("fuse", "one set of tracks from several cameras", FUSE_KEYS)
    fuse.add_argument(
        "recordings",
        nargs="*",
        type=config.user_path,
        metavar="RECORDING",
        help="default: the broker",
    )

    watch = command("watch", "subscribe and show live positions", BROKER_KEYS)
    watch.add_argument("--seconds", type=_positive, metavar="N", help="stop after this long")
    watch.add_argument("--name", help="show only this camera (default: all)")

    calibrate = command("calibrate", "tie a camera's picture to the court", CALIBRATE_KEYS)
    calibrate.add_argument("--output", type=config.user_path, metavar="FILE", required=True)
    calibrate.add_argument(
        "--points",
        type=config.user_path,
        metavar="CSV",
        help="rows of u_px,v_px,x_m,y_m (default: find a basketball court's lines)",
    )

    def reading(name: str, summary: str, keys: Iterable[str] = ()) -> argparse.ArgumentParser:
        added = command(name, summary, keys)
        added.add_argument(
            "recordings",
            nargs="+",
            type=config.user_path,
            metavar="RECORDING",
            help="a file or folder from --record",
        )
        added.add_argument(
            "--camera", metavar="NAME", help="where there are several (default: the fused)"
        )
        if name != "games":
            added.add_argument(
                "--game", metavar="N", help="as courtside games numbers them (default: all)"
            )
        if name in ("report", "export"):
            added.add_argument(
                "--names",
                type=config.user_path,
                metavar="CSV",
                help="rows of id,name; the same name merges tracks",
            )
            added.add_argument("--output", type=config.user_path, metavar="PATH", required=True)
        return added

    replay = reading("replay", "publish a recording again at its own pace", OUTPUT_KEYS)
    replay.add_argument("--speed", type=_positive, default=1.0, metavar="N", help="times as fast")
    reading("report", "a game's report, as one HTML file")
    export = reading("export", "files for analysts' tools")
    export.add_argument(
        "--format", type=str.lower, choices=("csv", "kinexon", "metrica"), default="csv"
    )
    reading("games", "list the games in a recording").add_argument("--json", action="store_true")

    command("doctor", "check everything that a box needs, and measure its speed", config.SETTINGS)
    command("page", "show the page's address, and a QR code of it", ["web"])
    return parser


def parse(argv: Sequence[str] | None) -> tuple[config.Config, argparse.Namespace]:
    arguments = _parser().parse_args(argv)
    options = {k: v for k, v in vars(arguments).items() if k in config.SETTINGS and v is not None}
    defaults = DEFAULTS.get(arguments.command, {})
    return configuring.load(options, arguments.config, defaults), arguments


def main(argv: Sequence[str] | None = None) -> int:
    # Our matrices are tiny, and BLAS would keep a pool of threads spinning past --threads.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    # OpenCV would complain of a missing camera at every retry.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    # JetPack comes with Python 3.10, so its users can do nothing about this.
    warnings.filterwarnings("ignore", "ai-edge-litert support for Python 3.10")
    logging.getLogger().addHandler(_Notes())
    logging.getLogger("edge").setLevel(logging.INFO)
    for stop in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as nohup sets it
            signal.signal(stop, signal.default_int_handler)
    try:
        settings, arguments = parse(argv)
        importlib.import_module(f"edge.commands.{arguments.command}").main(settings, arguments)
    except KeyboardInterrupt:
        pass  # being stopped is one way to be done; every output has closed on the way here
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # as under `| head`
    except CourtsideError as error:
        print(f"courtside: {error}", file=sys.stderr)
        return error.exit_status
    except OSError as error:
        print(
            f"courtside: {error.filename or 'a file'}: {error.strerror}. Check the path and the "
            "disk.",
            file=sys.stderr,
        )
        return UserError.exit_status if error.filename else CourtsideError.exit_status
    return 0
