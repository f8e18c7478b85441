"""Evening out the channels of each tensor before quantisation. The float result is unchanged.

A tensor has one int8 scale. A few of MobileNet's channels swing a hundred times as far as the
rest, and would round those to nothing. So their writers are scaled down and their readers up.
"""

from collections.abc import Iterator
from itertools import groupby, pairwise
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn

from edge.arrays import Floats
from tools.training.court.network import CourtNet
from tools.training.network import Backbone, Bottleneck, Conv, PoseNet

PLAIN_PARTS = ("fine", "shared", "branch")


class Junction(NamedTuple):
    """Tensors that must share their channels' scales."""

    watched: list[nn.Module]
    writers: list[Conv]
    readers: list[Conv]


def _first_convs(*parts: nn.Module) -> list[Conv]:
    return [next(layer for layer in part.modules() if isinstance(layer, Conv)) for part in parts]


def _junctions(net: Backbone) -> Iterator[Junction]:
    """Along the residual chains that one layer reads, and between neighbours inside a part."""
    chains = [[*net.coarse, net.upsample]] if isinstance(net, PoseNet) else [list(net.coarse[:7])]
    if isinstance(net, CourtNet):
        chains.append([*net.wide, net.narrow])
    for chain in chains:
        blocks = zip(chain[:-1], _first_convs(*chain[1:]), strict=True)
        for _, residual in groupby(blocks, lambda pair: pair[0].pw_proj.conv.out_channels):
            run, readers = zip(*residual, strict=True)
            yield Junction(list(run), [block.pw_proj for block in run], list(readers))
    parts = [part for part in net.modules() if isinstance(part, Bottleneck)]
    parts += [part for name, part in net.named_children() if name.endswith(PLAIN_PARTS)]
    for part in parts:
        for writer, reader in pairwise(m for m in part.modules() if isinstance(m, Conv)):
            yield Junction([writer], [writer], [reader])


@torch.no_grad()
def equalise(net: Backbone, images: list[Floats]) -> None:
    peaks: dict[nn.Module, list[Tensor]] = {}

    def watch(module: nn.Module, _: Any, output: Tensor) -> None:
        peaks.setdefault(module, []).append(output.abs().amax((0, 2, 3)))

    junctions = list(_junctions(net))
    hooks = [
        module.register_forward_hook(watch) for junction in junctions for module in junction.watched
    ]
    for image in images:
        net(torch.from_numpy(image).permute(0, 3, 1, 2))
    for hook in hooks:
        hook.remove()
    for watched, writers, readers in junctions:
        peak = torch.stack([peak for module in watched for peak in peaks[module]]).amax(0)
        shrink = (peak / peak[peak > 0].median()).clamp(min=1)
        for writer in writers:
            writer.bn.weight /= shrink
            writer.bn.bias /= shrink
        for reader in readers:
            reader.conv.weight *= shrink.view(
                (-1, 1, 1, 1) if reader.conv.groups > 1 else (1, -1, 1, 1)
            )
