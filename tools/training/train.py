"""Train the network that finds people. Run it again to resume."""

from collections.abc import Iterator

import torch
from numpy.random import Generator

from edge.arrays import Floats
from tools.training import loop
from tools.training.crops import endless_crops
from tools.training.losses import losses
from tools.training.mixture import training_sources
from tools.training.network import PoseNet


def main() -> None:
    arguments = loop.options(__doc__).parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    net = PoseNet()
    if arguments.start_from:
        net.load_state_dict(torch.load(arguments.start_from))
    else:
        net.start_from_imagenet()
    sources = training_sources(arguments.stills, arguments.work)

    def examples(rng: Generator) -> Iterator[dict[str, Floats]]:
        for image, targets in endless_crops(sources, rng):
            yield {"image": image, **targets._asdict()}

    loop.train(net, "courtside", examples, losses, arguments)


if __name__ == "__main__":
    main()
