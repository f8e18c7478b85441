"""The float network: a MobileNetV4 backbone under OpenPose's outputs and our own heads."""

from typing import NamedTuple

import torch
from huggingface_hub import hf_hub_download
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from edge.body import JOINT_COUNT, LIMBS

IMAGENET_WEIGHTS = "timm/mobilenetv4_conv_small.e2400_r224_in1k"
IMAGENET_MEAN = torch.tensor([0.485, 0.456, 0.406]) * 255
IMAGENET_DEVIATION = torch.tensor([0.229, 0.224, 0.225]) * 255
WIDTH = 96
"""Channels at stride 8. The heads' cost grows with its square."""
RARE_LOGIT = -4.0
"""Nearly every cell is empty; starting there saves the first steps from unlearning 0.5."""


class Outputs(NamedTuple):
    """Maps at stride 8, before any sigmoid."""

    joints: Tensor  # 18 joints, then background
    fields: Tensor  # x and y of 19 limbs
    people: Tensor  # person's centre, taking part in the game, referee, floor
    box: Tensor  # log of the distance in cells to the left, top, right and bottom


class Conv(nn.Module):
    """Convolution, batch norm and ReLU, padded as TensorFlow's SAME so that export is exact."""

    def __init__(
        self,
        inputs: int,
        outputs: int,
        kernel: int = 1,
        *,
        stride: int = 1,
        groups: int = 1,
        relu: bool = True,
    ) -> None:
        super().__init__()
        before = (kernel - stride) // 2
        self.uneven_padding = (before, before + 1) * 2 if stride == 2 else None
        padding = 0 if self.uneven_padding else before
        self.conv = nn.Conv2d(inputs, outputs, kernel, stride, padding, groups=groups, bias=False)
        self.bn = nn.BatchNorm2d(outputs, momentum=0.03)
        self.relu = relu

    def forward(self, x: Tensor) -> Tensor:
        if self.uneven_padding:
            x = functional.pad(x, self.uneven_padding)
        x = self.bn(self.conv(x))
        return x.relu() if self.relu else x


class Bottleneck(nn.Module):
    """MobileNetV4's universal inverted bottleneck. A kernel of 0 leaves that layer out."""

    def __init__(
        self, inputs: int, outputs: int, kernels: tuple[int, int], expand: int, stride: int = 1
    ) -> None:
        super().__init__()
        start, middle = kernels
        wide = inputs * expand
        self.dw_start = Conv(inputs, inputs, start, groups=inputs, relu=False) if start else None
        self.pw_exp = Conv(inputs, wide)
        self.dw_mid = Conv(wide, wide, middle, stride=stride, groups=wide) if middle else None
        self.pw_proj = Conv(wide, outputs, relu=False)
        self.residual = inputs == outputs and stride == 1

    def forward(self, x: Tensor) -> Tensor:
        y = x
        for layer in self.children():
            y = layer(y)
        return x + y if self.residual else y


class DepthToSpace(nn.Module):
    """Doubles the resolution with no size in the graph, so one file runs at any input size."""

    def forward(self, x: Tensor) -> Tensor:
        batch, channels, rows, columns = x.shape
        blocks = x.permute(0, 2, 3, 1).reshape(batch, rows, columns, 2, 2, channels // 4)
        return blocks.transpose(2, 3).reshape(batch, rows * 2, columns * 2, -1).permute(0, 3, 1, 2)


def separable(kernel: int) -> nn.Module:
    return nn.Sequential(Conv(WIDTH, WIDTH, kernel, groups=WIDTH, relu=False), Conv(WIDTH, WIDTH))


class Backbone(nn.Module):
    """MobileNetV4-Conv-Small, with features at stride 8 (`fine`) and 16 (`coarse`)."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(Conv(3, 32, 3, stride=2), Conv(32, 32, 3, stride=2), Conv(32, 32))
        self.fine = nn.Sequential(Conv(32, 96, 3, stride=2), Conv(96, 64))
        self.coarse = nn.Sequential(
            Bottleneck(64, 96, (5, 5), 3, stride=2),
            *(Bottleneck(96, 96, (0, 3), 2) for _ in range(4)),
            Bottleneck(96, 96, (3, 0), 4),
            # MobileNet halves the resolution again here, but 432x368 does not divide by 32.
            Bottleneck(96, 128, (3, 3), 6),
            Bottleneck(128, 128, (5, 5), 4),
        )


class PoseNet(Backbone):
    """Takes RGB minus 128, in any size that is a multiple of 16."""

    def __init__(self) -> None:
        super().__init__()
        self.lateral = Conv(64, WIDTH)
        self.upsample = nn.Sequential(Conv(128, WIDTH * 4), DepthToSpace())
        self.shared = nn.Sequential(separable(3), separable(3))
        self.person_branch = separable(3)
        self.pose_branch = nn.Sequential(separable(3), separable(3))
        self.joints = nn.Conv2d(WIDTH, JOINT_COUNT + 1, 1)
        self.fields = nn.Conv2d(WIDTH, 2 * len(LIMBS), 1)
        self.people = nn.Conv2d(WIDTH, 4, 1)
        self.box = nn.Conv2d(WIDTH, 4, 1)

    def forward(self, image: Tensor) -> Outputs:
        fine = self.fine(self.stem(image))
        merged = self.lateral(fine) + self.upsample(self.coarse(fine))
        shared = merged + self.shared(merged)
        person, pose = self.person_branch(shared), self.pose_branch(shared)
        return Outputs(self.joints(pose), self.fields(pose), self.people(person), self.box(person))

    @torch.no_grad()
    def start_from_imagenet(self) -> None:
        """Load the backbone from timm's weights, and start the heads at their priors."""
        weights = load_file(hf_hub_download(IMAGENET_WEIGHTS, "model.safetensors"))
        first = weights.pop("conv_stem.weight") / IMAGENET_DEVIATION[:, None, None]
        weights["bn1.running_mean"] += (first * (IMAGENET_MEAN - 128)[:, None, None]).sum((1, 2, 3))
        weights["conv.weight"] = first
        prefixes = [
            "",
            *(
                f"blocks.{stage}.{i}."
                for stage, count in enumerate((2, 2, 6, 2))
                for i in range(count)
            ),
        ]
        for prefix, block in zip(prefixes, [*self.stem, *self.fine, *self.coarse], strict=True):
            theirs = {
                k.removeprefix(prefix).replace("bn1.", "bn."): v
                for k, v in weights.items()
                if k.startswith(prefix)
            }
            block.load_state_dict({key: theirs[key] for key in block.state_dict()})
        for head, bias in (
            (self.joints, [RARE_LOGIT] * JOINT_COUNT + [-RARE_LOGIT]),
            (self.fields, [0.0]),
            (self.people, [RARE_LOGIT, 1.0, -1.0, 0.0]),
            (self.box, [0.5, 1.5, 0.5, 1.5]),
        ):
            assert head.bias is not None
            head.weight.normal_(std=0.01)
            head.bias.copy_(torch.tensor(bias))
