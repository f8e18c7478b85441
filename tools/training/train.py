"""Train the network, on a GPU if there is one. Run it again to resume."""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

from tools.training.crops import Source, endless_crops
from tools.training.losses import WEIGHTS, losses
from tools.training.mixture import training_sources
from tools.training.network import PoseNet

BATCH = 16
BACKBONE_RATE, HEAD_RATE = 1.2e-3, 2.5e-3
WARM_UP_STEPS = 200
COOL_DOWN_SHARE = 0.45
"""The rate is flat until this last part of the run, so a run can be lengthened on resuming."""
SAVE_EVERY_STEPS = 200


class Crops(IterableDataset[dict[str, Tensor]]):
    def __init__(self, sources: list[Source]) -> None:
        self.sources = sources

    def __iter__(self) -> Iterator[dict[str, Tensor]]:
        for image, targets in endless_crops(
            self.sources, np.random.default_rng(torch.initial_seed())
        ):
            yield {k: torch.from_numpy(v) for k, v in {"image": image, **targets._asdict()}.items()}


def rate_factor(step: int, steps: int) -> float:
    return min(1, (step + 1) / WARM_UP_STEPS, 0.01 + (1 - step / steps) / COOL_DOWN_SHARE)


def freeze_dear_layers(net: PoseNet) -> None:
    """ImageNet's first layers and 5x5 filters will do; their gradients are half a CPU's step."""
    net.stem.requires_grad_(False).eval()
    for parameter in net.parameters():
        if parameter.shape[-1] == 5:
            parameter.requires_grad_(False)


def make_optimiser(net: PoseNet) -> torch.optim.Optimizer:
    groups = [
        {
            "params": [parameter],
            "peak": BACKBONE_RATE if name.startswith(("fine", "coarse")) else HEAD_RATE,
            "weight_decay": 0.05 if parameter.ndim > 1 else 0.0,
        }
        for name, parameter in net.named_parameters()
        if parameter.requires_grad
    ]
    return torch.optim.AdamW(groups, betas=(0.9, 0.99), fused=True)


def train(arguments: argparse.Namespace) -> None:
    device = "cuda" if torch.cuda.is_available() else "cpu"
    net = PoseNet()
    if arguments.start_from:
        net.load_state_dict(torch.load(arguments.start_from))
    else:
        net.start_from_imagenet()
    net.to(device, memory_format=torch.channels_last)
    freeze_dear_layers(net)
    average = AveragedModel(net, multi_avg_fn=get_ema_multi_avg_fn(0.997), use_buffers=True)
    optimiser = make_optimiser(net)
    parts = {"net": net, "average": average, "optimiser": optimiser}
    progress, first = arguments.work / "progress.pt", 0
    if progress.exists():
        saved = torch.load(progress, map_location=device)
        first = saved["step"]
        for name, part in parts.items():
            part.load_state_dict(saved[name])

    def objective(batch: dict[str, Tensor]) -> Tensor:
        with torch.autocast(device, torch.bfloat16):
            outputs = net(batch["image"].permute(0, 3, 1, 2) - 128)
        return losses(outputs, batch)

    compiled = objective if arguments.eager else torch.compile(objective)
    torch.manual_seed(first)
    cv2.setNumThreads(1)  # OpenCV's thread pool deadlocks in a forked worker
    sources = training_sources(arguments.stills, arguments.work)
    batches = DataLoader(Crops(sources), BATCH, num_workers=arguments.workers)
    recent, started = [], time.monotonic()
    for step, batch in zip(range(first, arguments.steps), batches, strict=False):
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * rate_factor(step, arguments.steps)
        terms = compiled({name: value.to(device, torch.float32) for name, value in batch.items()})
        optimiser.zero_grad()
        terms.sum().backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 10, error_if_nonfinite=True)
        optimiser.step()
        average.update_parameters(net)
        recent.append(terms.detach())
        if (step + 1) % SAVE_EVERY_STEPS == 0 or step + 1 == arguments.steps:
            state = {name: part.state_dict() for name, part in parts.items()}
            torch.save(state | {"step": step + 1}, progress.with_suffix(".part"))
            progress.with_suffix(".part").replace(progress)
            torch.save(average.module.state_dict(), arguments.work / "courtside.pt")
            means = zip(WEIGHTS, torch.stack(recent).mean(0), strict=True)
            speed = len(recent) * BATCH / (time.monotonic() - started)
            print(step + 1, *(f"{k} {v:.3f}" for k, v in means), f"{speed:.0f} crops/s", flush=True)
            recent, started = [], time.monotonic()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--stills", type=Path, default=Path("../shared/data/stills"))
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--start-from", type=Path, help="a checkpoint, in place of ImageNet")
    parser.add_argument("--workers", type=int, default=1, help="processes that make crops")
    parser.add_argument("--eager", action="store_true", help="skip torch.compile")
    arguments = parser.parse_args()
    arguments.work.mkdir(parents=True, exist_ok=True)
    train(arguments)


if __name__ == "__main__":
    main()
