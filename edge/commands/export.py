"""`courtside export`."""

import argparse
from pathlib import Path

from edge.commands.report import chosen_game
from edge.config import Config
from edge.errors import UserError
from edge.publish import recordings
from edge.review.after import exports
from edge.review.after.game import KINDS
from edge.review.after.timeline import Timeline


def _metrica_paths(output: Path) -> list[Path]:
    if output.suffix.lower() == ".csv":
        return [output.with_stem(f"{output.stem}_{side}") for side in ("home", "away")]
    output.mkdir(exist_ok=True)
    return [output / "home.csv", output / "away.csv"]


def main(config: Config, arguments: argparse.Namespace) -> None:
    paths = (
        _metrica_paths(arguments.output) if arguments.format == "metrica" else [arguments.output]
    )
    game, parts = chosen_game(arguments, paths)
    if arguments.format != "csv" and not game.has_metres:
        raise UserError(
            "The recording has no positions in metres. Calibrate the camera, or use --format csv."
        )
    sides = list(exports.metrica_sides(game).items()) if arguments.format == "metrica" else []
    for index, path in enumerate(paths):
        with path.open("w", encoding="utf-8", newline="") as file:
            if sides:
                exports.write_metrica(file, game, *sides[index])
            elif arguments.format == "kinexon":
                exports.write_kinexon(file, game)
            else:
                exports.write_csv(
                    file, game, Timeline().moments(recordings.read(parts, KINDS, arguments.camera))
                )
    print(f"Wrote {' and '.join(map(str, paths))}.")
