"""Train the network that finds the court. Run it again to resume."""

import torch

from tools.training import loop
from tools.training.court.examples import Examples
from tools.training.court.losses import losses
from tools.training.court.network import CourtNet


def main() -> None:
    arguments = loop.options(__doc__).parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    net = CourtNet()
    if arguments.start_from:
        net.load_state_dict(torch.load(arguments.start_from))
    else:
        net.start_from_people(torch.load("models/courtside.pt"))
    loop.train(net, "court", Examples(arguments.stills, arguments.work), losses, arguments)


if __name__ == "__main__":
    main()
