"""Count the ids that 13 simulated people get from a fixed camera. It shows no real accuracy."""

import argparse

from edge.capture.source import Source
from edge.commands.demo import simulated_frames
from edge.config import Config
from edge.simulate.scene import Scene, Setup
from tools.evaluate import published


def count_ids(minutes: float, fps: float, seed: int) -> int:
    scene = Scene(Setup(seed, (1920, 1080), panning=False))
    messages = published(Source(simulated_frames(scene, 60 * minutes, fps)), Config(budget=5))
    return len({track.id for message in messages for track in message.tracks})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=10)
    parser.add_argument("--fps", type=float, default=5)
    parser.add_argument("--seed", type=int, default=7)
    arguments = parser.parse_args()
    print(count_ids(arguments.minutes, arguments.fps, arguments.seed), "ids")


if __name__ == "__main__":
    main()
