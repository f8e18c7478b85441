"""`courtside report`."""

import argparse
from collections.abc import Sequence
from pathlib import Path

from edge.config import Config
from edge.publish import recordings
from edge.publish.paths import check_outputs
from edge.publish.recordings import Part
from edge.review.after import report, shelf
from edge.review.after.game import KINDS, Game, read_game
from edge.review.after.names import read_names
from edge.storage import write_whole


def chosen_game(arguments: argparse.Namespace, outputs: Sequence[Path]) -> tuple[Game, list[Part]]:
    parts = shelf.choose(arguments.recordings, arguments.camera, arguments.game)
    inputs = [*(part.path for part in parts), *filter(None, [arguments.names])]
    check_outputs((("--output", path) for path in outputs), inputs)
    names = read_names(arguments.names) if arguments.names else []
    return read_game(recordings.read(parts, KINDS, arguments.camera), names), parts


def main(config: Config, arguments: argparse.Namespace) -> None:
    game, _ = chosen_game(arguments, [arguments.output])
    write_whole(arguments.output, report.render(game).encode())
    length = report.clock(game.timeline.duration_s)
    print(f"Wrote {arguments.output}: {len(game.players)} players over {length}.")
