"""`courtside games`."""

import argparse
import json
import time

from edge.config import Config
from edge.publish import recordings
from edge.review.after.shelf import games


def main(config: Config, arguments: argparse.Namespace) -> None:
    shelved = games(recordings.one_name(arguments.recordings, arguments.camera), arguments.camera)
    if arguments.json:
        print(json.dumps([{"key": g.key, "began": g.began, "seconds": g.seconds} for g in shelved]))
        return
    if not shelved:
        print("No games: nothing there has two people in view for ten seconds.")
    for number, game in enumerate(shelved, 1):
        when = (
            time.strftime("%Y-%m-%d %H:%M", time.localtime(game.began))
            if game.began
            else "from a file"
        )
        print(f"{number:3}  {when}  {game.seconds / 60:.1f} min")
