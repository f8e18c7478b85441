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
from tools.training.network import Conv, PoseNet


class Junction(NamedTuple):
    """Tensors that must share their channels' scales."""

    watched: list[nn.Module]
    writers: list[Conv]
    readers: list[Conv]


def _junctions(net: PoseNet) -> Iterator[Junction]:
    readers = [next(block.children()) for block in net.coarse[1:]] + [net.upsample[0]]
    blocks = zip(net.coarse, readers, strict=True)
    for _, residual_chain in groupby(blocks, lambda pair: pair[0].pw_proj.conv.out_channels):
        chain, after = zip(*residual_chain, strict=True)
        yield Junction(list(chain), [block.pw_proj for block in chain], list(after))
    for part in (*net.coarse, net.fine, net.shared, net.person_branch, net.pose_branch):
        for writer, reader in pairwise(
            layer for layer in part.modules() if isinstance(layer, Conv)
        ):
            yield Junction([writer], [writer], [reader])


@torch.no_grad()
def equalise(net: PoseNet, images: list[Floats]) -> None:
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
