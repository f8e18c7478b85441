"""Score Courtside on MOTChallenge folders, over exactly the rows that `--mot` writes.

Options that this tool does not know go to `courtside run`.
"""

import argparse
import tempfile
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import msgspec

from edge import cli
from edge.arrays import Floats
from edge.capture.opening import open_source
from edge.config import Config
from edge.session import Session
from tools.scoring import Scores, read_rows, score


def sequences(folder: Path) -> list[Path]:
    return sorted(path.parent for path in folder.rglob("seqinfo.ini"))


def track(sequence: Path, config: Config, every: int = 1) -> Floats:
    source = open_source(str(sequence), needs_pictures=not config.detections)
    source = replace(source, frames=(f for f in source.frames if (f.number - 1) % every == 0))
    with tempfile.TemporaryDirectory() as folder:
        mot = Path(folder) / "tracks.txt"
        with ExitStack() as stack:
            for _ in Session(
                msgspec.structs.replace(config, mot=mot, broker="none"), source, stack
            ).play():
                pass
        return read_rows(mot)


def truth(sequence: Path, every: int = 1) -> Floats:
    rows = read_rows(sequence / "gt" / "gt.txt")
    return rows[(rows[:, 0] - 1) % every == 0]


def evaluate(folder: Path, config: Config, boxes: str | None = None, every: int = 1) -> Scores:
    """`boxes` names a file in each sequence to use in place of the detector."""
    return score(
        (
            truth(sequence, every),
            track(
                sequence,
                msgspec.structs.replace(config, detections=sequence / boxes if boxes else None),
                every,
            ),
        )
        for sequence in sequences(folder)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "folders", type=Path, nargs="+", help="each a sequence, or a folder of them"
    )
    parser.add_argument("--boxes", help="a file in each sequence, such as det/det.txt")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth frame")
    arguments, options = parser.parse_known_args()
    config, _ = cli.parse(["run", *options])
    for folder in arguments.folders:
        print(folder.name, evaluate(folder, config, arguments.boxes, arguments.every), flush=True)


if __name__ == "__main__":
    main()
