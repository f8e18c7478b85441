"""The float court network: where on the court each cell is, and which painted lines pass it."""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from edge.layouts import Marking
from tools.training.network import WIDTH, Backbone, Bottleneck, Conv, DepthToSpace, separable

KINDS = len(Marking)


class Outputs(NamedTuple):
    """Maps at stride 8, before any sigmoid."""

    seen: Tensor  # each kind of line passes through this cell; then, this cell is on the court
    offsets: Tensor  # x and y in cells to the nearest point of each kind of line
    place: Tensor  # x and y on the court, with its edges at -1 and 1
    spread: Tensor  # log of the error expected: of each offset, then of the place


class CourtNet(Backbone):
    """Takes RGB minus 128, in any size that is a multiple of 32."""

    def __init__(self) -> None:
        super().__init__()
        # Which line is which is decided by things a whole picture away.
        self.wide = nn.Sequential(
            Bottleneck(128, 144, (3, 5), 4, stride=2),
            *(Bottleneck(144, 144, (5, 5), 3) for _ in range(4)),
        )
        self.narrow = nn.Sequential(Conv(144, 128 * 4), DepthToSpace())
        self.middle = nn.Sequential(*(Bottleneck(128, 128, (0, 5), 2) for _ in range(2)))
        self.upsample = nn.Sequential(Conv(128, WIDTH * 4), DepthToSpace())
        self.lateral = Conv(64, WIDTH)
        self.shared = nn.Sequential(separable(5), separable(3))
        self.branch = nn.Sequential(separable(3), separable(3))
        self.seen = nn.Conv2d(WIDTH, KINDS + 1, 1)
        self.offsets = nn.Conv2d(WIDTH, 2 * KINDS, 1)
        self.place = nn.Conv2d(WIDTH, 2, 1)
        self.spread = nn.Conv2d(WIDTH, KINDS + 1, 1)

    def forward(self, image: Tensor) -> Outputs:
        fine = self.fine(self.stem(image))
        coarse = self.coarse(fine)
        middle = self.middle(coarse + self.narrow(self.wide(coarse)))
        merged = self.lateral(fine) + self.upsample(middle)
        shared = merged + self.shared(merged)
        lines = self.branch(shared)
        return Outputs(
            self.seen(lines), self.offsets(lines), self.place(shared), self.spread(lines)
        )

    @torch.no_grad()
    def start_from_people(self, weights: dict[str, Tensor]) -> None:
        """The backbone comes from the other network, which has seen courts already."""
        self.load_state_dict({key: weights[key] for key in Backbone().state_dict()}, strict=False)
        for head in (self.seen, self.offsets, self.place, self.spread):
            assert head.bias is not None
            head.weight.normal_(std=0.01)
            head.bias.fill_(-4 if head is self.seen else 0)
