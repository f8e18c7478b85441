"""What a user would assemble today: stock YOLO11n, and a tracker from the `trackers` package."""

import argparse
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import av
import cv2
import numpy as np
import supervision
import trackers
from ai_edge_litert.interpreter import Interpreter

from edge.arrays import Floats, Image
from edge.geometry import boxes_around, without_duplicates
from tools.evaluate import sequences, truth
from tools.scoring import Scores, score

INPUT_PX = 640
LEAST_SCORE, DUPLICATE_IOU = 0.1, 0.7
THRESHOLDS = (0.25, 0.35, 0.45, 0.55)


class Yolo:
    def __init__(self, model: Path) -> None:
        self._interpreter = Interpreter(str(model), num_threads=1)
        self._interpreter.allocate_tensors()
        self._input = self._interpreter.tensor(self._interpreter.get_input_details()[0]["index"])
        self._output = self._interpreter.tensor(self._interpreter.get_output_details()[0]["index"])

    def detect(self, rgb: Image) -> Any:
        scale = INPUT_PX / max(rgb.shape)
        small = cv2.resize(rgb, None, fx=scale, fy=scale)
        top, left = (INPUT_PX - len(small)) // 2, (INPUT_PX - small.shape[1]) // 2
        self._input()[:] = 114 / 255
        np.multiply(
            small,
            np.float32(1 / 255),
            out=self._input()[0, top : top + len(small), left : left + small.shape[1]],
        )
        self._interpreter.invoke()
        rows = self._output()[0, :5, self._output()[0, 4] > LEAST_SCORE].astype(float)
        boxes = boxes_around(rows[:, :2] * INPUT_PX - (left, top), rows[:, 2:4] * INPUT_PX) / scale
        kept = without_duplicates(boxes, rows[:, 4], DUPLICATE_IOU)
        return supervision.Detections(boxes[kept], confidence=rows[kept, 4])


def pictures(video: Path) -> Iterator[Image]:
    with av.open(str(video)) as container:
        container.streams.video[0].codec_context.thread_count = 1
        reformatter = av.video.reformatter.VideoReformatter()
        for frame in container.decode(video=0):
            yield reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()


def make_tracker(name: str, fps: float, threshold: float) -> Any:
    activation = {} if name == "OCSORT" else {"track_activation_threshold": threshold}
    return getattr(trackers, f"{name}Tracker")(
        frame_rate=fps, high_conf_det_threshold=threshold, **activation
    )


def _rows(tracker: Any, frames: Sequence[tuple[Image | None, Any]]) -> Floats:
    rows = []
    for number, (picture, found) in enumerate(frames, 1):
        tracked: Any = (
            tracker.update(found, picture)
            if type(tracker) is trackers.BoTSORTTracker
            else tracker.update(found)
        )
        for box, track_id in zip(tracked.xyxy, tracked.tracker_id, strict=True):
            if track_id >= 0:
                rows.append([number, track_id, *box[:2], *(box[2:] - box[:2])])
    return np.reshape(rows, (-1, 6))


def best_scores(folder: Path, model: Path) -> tuple[Scores, str]:
    """The tracker and threshold with the best HOTA, chosen with hindsight in the peer's favour."""
    yolo, runs = Yolo(model), []
    for sequence in sequences(folder):
        with av.open(str(sequence / "video.mp4")) as container:
            fps = float(container.streams.video[0].average_rate or 25)
        runs.append(
            (
                truth(sequence),
                fps,
                [(rgb, yolo.detect(rgb)) for rgb in pictures(sequence / "video.mp4")],
            )
        )
    results = [
        (
            score(
                (labels, _rows(make_tracker(name, fps, threshold), frames))
                for labels, fps, frames in runs
            ),
            f"{name} at {threshold}",
        )
        for name in ("ByteTrack", "BoTSORT", "OCSORT", "CBIoU")
        for threshold in THRESHOLDS
    ]
    return max(results, key=lambda result: result[0].hota)


def main() -> None:
    parser = argparse.ArgumentParser(description="Score the peer on MOTChallenge folders.")
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument(
        "--model", type=Path, default=Path("../shared/baselines/yolo11n_mixed.tflite")
    )
    arguments = parser.parse_args()
    for folder in arguments.folders:
        scores, choice = best_scores(folder, arguments.model)
        print(f"{folder.name} ({choice}) {scores}", flush=True)


if __name__ == "__main__":
    main()
