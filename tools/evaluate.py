"""Score Courtside on MOTChallenge folders, over exactly the rows that `--mot` writes.

After the paths, options that this tool does not know go to `courtside run`.
"""

import argparse
import csv
from collections import Counter
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import numpy as np
from msgspec import structs

from edge import cli
from edge.arrays import Floats
from edge.capture.opening import open_source
from edge.capture.source import Source
from edge.config import Config
from edge.geometry import iou
from edge.matching import best_pairs
from edge.publish.messages import Tracks
from edge.session import Session
from tools.scoring import Scores, corners, read_rows, score


def sequences(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.rglob("seqinfo.ini"))


def published(source: Source, config: Config) -> list[Tracks]:
    with ExitStack() as stack:
        return list(Session(structs.replace(config, broker="none"), source, stack).play())


def as_rows(messages: list[Tracks]) -> Floats:
    return np.reshape(
        [(m.frame, track.id, *(track.box or ())) for m in messages for track in m.tracks], (-1, 6)
    )


def truth(sequence: Path, every: int = 1) -> Floats:
    rows = read_rows(sequence / "gt" / "gt.txt")
    return rows[(rows[:, 0] - 1) % every == 0]


def evaluate(folder: Path, config: Config, boxes: str | None = None, every: int = 1) -> Scores:
    """`boxes` names a file in each sequence to use in place of the detector."""
    runs = []
    for sequence in sequences(folder):
        source = open_source(str(sequence), needs_pictures=not boxes)
        source = replace(source, frames=(f for f in source.frames if (f.number - 1) % every == 0))
        settings = structs.replace(config, detections=sequence / boxes if boxes else None)
        runs.append((truth(sequence, every), as_rows(published(source, settings))))
    return score(runs)


def teams_right(sequence: Path, config: Config) -> float:
    """Percent of matched boxes, by the site's `identities.csv`. No team counts as wrong."""
    with (sequence.parent / "identities.csv").open() as file:
        team_of = {int(row["id"]): row["team"] for row in csv.DictReader(file)}
    labels, pairs = truth(sequence), Counter[tuple[str, str | None]]()
    for message in published(open_source(str(sequence)), config):
        here = labels[labels[:, 0] == message.frame]
        for row, column in zip(
            *best_pairs(iou(corners(here), corners(as_rows([message]))) - 0.5), strict=True
        ):
            pairs[team_of[here[row, 1]], message.tracks[column].team] += 1
    one, other = set(team_of.values()) - {"referee"}
    players = max(pairs[one, "a"] + pairs[other, "b"], pairs[one, "b"] + pairs[other, "a"])
    return 100 * (players + pairs["referee", "referee"]) / pairs.total()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "folders", type=Path, nargs="+", help="each a sequence, or a folder of them"
    )
    parser.add_argument("--boxes", help="a file in each sequence, such as det/det.txt")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth frame")
    parser.add_argument("--teams", action="store_true", help="also score the teams")
    arguments, options = parser.parse_known_args()
    config, _ = cli.parse(["run", *options])
    for folder in arguments.folders:
        print(folder.name, evaluate(folder, config, arguments.boxes, arguments.every), flush=True)
        if arguments.teams:
            print(f"{folder.name} teams right {teams_right(folder, config):.1f}", flush=True)


if __name__ == "__main__":
    main()
