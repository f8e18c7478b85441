"""The basketball paper's two tables, redone: each detection stage, with and without memory."""

import argparse
from collections import defaultdict
from pathlib import Path

import cv2
import numpy as np

from edge import profiles
from edge.arrays import Floats
from edge.capture.opening import open_source
from edge.config import Config
from edge.geometry import sizes
from edge.track.paper import PaperTracker
from tools.evaluate import sequences, truth
from tools.scoring import score

STAGES = {"coarse to fine": "1a,1b", "sliding window": "2", "both": "1a,1b,2"}
ANY_OVERLAP = 1e-6


def track_both_ways(sequence: Path, config: Config) -> dict[int, Floats]:
    """Rows for a memory of one frame and of two, from one run of the detector."""
    pipeline, rows = profiles.build(config), defaultdict(list)
    trackers, boxes = {memory: PaperTracker(memory) for memory in (1, 2)}, np.zeros((0, 4))
    for frame in open_source(str(sequence)).frames:
        motion = pipeline.stabiliser.update(frame, boxes)
        expected = [tracker.predict(frame, motion) for tracker in trackers.values()]
        court = pipeline.court.update(frame, motion)
        found = pipeline.detector.detect(frame, court, expected[0], 0)
        boxes = found.people.boxes_px
        for memory, tracker in trackers.items():
            ids = tracker.update(frame, found, court).ids
            rows[memory].append(
                np.column_stack(
                    [np.full(len(ids), frame.number), ids, boxes[:, :2], sizes(boxes)]
                ).round()
            )
    return {memory: np.vstack(parts) for memory, parts in rows.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", type=Path)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    print(
        "| footage | stages | precision | recall | F1 | F1, any overlap | MOTA, MOTP without "
        "memory | with |"
    )
    print("|---" * 8 + "|")
    for folder in arguments.folders:
        for name, stages in STAGES.items():
            config = Config(profile="paper", stages=stages, model=arguments.model, threads=1)
            runs = [
                (truth(sequence), track_both_ways(sequence, config))
                for sequence in sequences(folder)
            ]
            without, kept = (
                score((labels, rows[memory]) for labels, rows in runs) for memory in (1, 2)
            )
            lenient = score(((labels, rows[2]) for labels, rows in runs), ANY_OVERLAP)
            detection = (
                f"{value:.1f}" for value in (kept.precision, kept.recall, kept.f1, lenient.f1)
            )
            tracking = (f"{scores.mota:.1f}, {scores.motp:.1f}" for scores in (without, kept))
            print("", folder.name, name, *detection, *tracking, "", sep=" | ", flush=True)


if __name__ == "__main__":
    main()
