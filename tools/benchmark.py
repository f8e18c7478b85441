"""CPU time per frame, decoding to publishing, for Courtside and the peer in turns on one thread.

After the paths, options that this tool does not know go to `courtside run`.
"""

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import json
import time
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from edge import cli
from edge.capture.opening import open_source
from edge.detect.network import Network
from edge.publish.address import Address
from edge.publish.link import Link
from edge.session import Session
from tools.footage import FORMATS, footage
from tools.mosquitto import mosquitto
from tools.peer import Yolo, make_tracker, pictures

STAGES = ("decode", "stabilise", "court", "network", "detect", "track", "publish", "total")


class Stopwatch:
    """CPU seconds by stage. `total` is the whole process's, and so includes paho's thread."""

    def __init__(self) -> None:
        self.seconds: dict[str, float] = dict.fromkeys(STAGES, 0.0)
        self._start_s = time.process_time()

    def timed(self, stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def wrapper(*arguments: Any) -> Any:
            start_s = time.thread_time()
            result = function(*arguments)
            self.seconds[stage] += time.thread_time() - start_s
            return result

        return wrapper

    def per_frame_ms(self, frames: int) -> list[float]:
        self.seconds["total"] = time.process_time() - self._start_s
        return [1000 * seconds / frames for seconds in self.seconds.values()]


def time_courtside(video: Path, broker: str, options: list[str]) -> list[float]:
    config, _ = cli.parse(["run", "--threads", "1", "--broker", broker, *options])
    source, watch = open_source(str(video)), Stopwatch()
    source = replace(
        source, frames=iter(watch.timed("decode", partial(next, source.frames, None)), None)
    )
    with ExitStack() as stack:
        session = Session(config, source, stack)
        pipeline = session.pipeline
        for stage, part, method in (
            ("stabilise", pipeline.stabiliser, "update"),
            ("network", Network, "run"),
            ("court", pipeline.court, "update"),
            ("detect", pipeline.detector, "detect"),
            ("track", pipeline.tracker, "predict"),
            ("track", pipeline.tracker, "update"),
            ("track", pipeline.placers[0], "place"),
            ("publish", session.outputs, "write"),
        ):
            stack.enter_context(
                patch.object(part, method, watch.timed(stage, getattr(part, method)))
            )
        frames = sum(1 for _ in session.play())
        watch.seconds["detect"] -= watch.seconds["network"]
        return watch.per_frame_ms(frames)


def time_peer(video: Path, broker: str, model: Path) -> list[float]:
    watch = Stopwatch()
    detect = watch.timed("network", Yolo(model).detect)
    track = watch.timed("track", make_tracker("ByteTrack", 30, 0.35).update)
    link, frames = Link(Address.parse(broker), "peer", live=False, may_embed=False), 0

    def publish(tracked: Any) -> None:
        rows = zip(tracked.tracker_id.tolist(), tracked.xyxy.round().tolist(), strict=True)
        link.send("tracks", json.dumps([{"id": i, "box": box} for i, box in rows]).encode())

    decode = watch.timed("decode", partial(next, pictures(video), None))
    while (rgb := decode()) is not None:
        watch.timed("publish", publish)(track(detect(rgb)))
        frames += 1
    link.close(finished=True)
    return watch.per_frame_ms(frames)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "videos", nargs="*", default=list(FORMATS), help=f"files, or {', '.join(FORMATS)}"
    )
    parser.add_argument("--shared", type=Path, default=Path("../shared"))
    parser.add_argument("--rounds", type=int, default=3)
    arguments, options = parser.parse_known_args()
    model = arguments.shared / "baselines" / "yolo11n_int8.tflite"
    print(
        "| video | | " + " | ".join(STAGES) + " | speed-up |\n" + "|---" * (len(STAGES) + 3) + "|"
    )
    with mosquitto() as broker:
        for name in arguments.videos:
            video = footage(name, arguments.shared / "data") if name in FORMATS else Path(name)
            rounds = [
                (time_courtside(video, broker.url, options), time_peer(video, broker.url, model))
                for _ in range(arguments.rounds)
            ]
            ours, theirs = np.median(rounds, axis=0)
            for who, row, ratio in (
                ("Courtside", ours, f"{theirs[-1] / ours[-1]:.2f}"),
                ("peer", theirs, ""),
            ):
                print(
                    f"| {video.stem} | {who} |",
                    *(f"{ms:.2f} |" if ms else "|" for ms in row),
                    f"{ratio} |",
                    flush=True,
                )


if __name__ == "__main__":
    main()
