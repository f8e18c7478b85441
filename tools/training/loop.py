"""The training loop of both networks, on a GPU if there is one. Run it again to resume."""

import argparse
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.optim.swa_utils import AveragedModel, get_ema_multi_avg_fn
from torch.utils.data import DataLoader, IterableDataset

from edge.arrays import Floats
from tools.training.network import Backbone

BACKBONE_RATE, HEAD_RATE = 1.2e-3, 2.5e-3
WARM_UP_STEPS = 200
COOL_DOWN_SHARE = 0.45
"""The rate is flat until this last part of the run, so a run can be lengthened on resuming."""
SAVE_EVERY_S = 45
Batch = dict[str, Tensor]
Examples = Callable[[Generator], Iterable[Mapping[str, Floats]]]


class _Dataset(IterableDataset[Batch]):
    def __init__(self, examples: Examples) -> None:
        self.examples = examples

    def __iter__(self) -> Iterator[Batch]:
        for example in self.examples(np.random.default_rng(torch.initial_seed())):
            yield {name: torch.as_tensor(value) for name, value in example.items()}


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--stills", type=Path, default=Path("../shared/data/stills"))
    parser.add_argument("--work", type=Path, default=Path("build/training"))
    parser.add_argument("--steps", type=int, default=30_000)
    parser.add_argument("--minutes", type=float, default=np.inf, help="end sooner, cooled down")
    parser.add_argument("--batch", type=int, default=16)
    parser.add_argument("--start-from", type=Path, help="a checkpoint to go on from")
    parser.add_argument("--workers", type=int, default=1, help="processes that make examples")
    parser.add_argument("--eager", action="store_true", help="skip torch.compile")
    return parser


def _freeze_dear_layers(net: Backbone) -> None:
    """The backbone's first layers and 5x5 filters will do; they are half a CPU's step."""
    net.stem.requires_grad_(False).eval()
    for parameter in net.coarse.parameters():
        if parameter.shape[-1] == 5:
            parameter.requires_grad_(False)


def _optimiser(net: nn.Module) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, parameter in net.named_parameters():
        rate = BACKBONE_RATE if name.startswith(("stem", "fine", "coarse")) else HEAD_RATE
        if parameter.requires_grad:
            groups.setdefault((rate, 0.05 * (parameter.ndim > 1)), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": v, "peak": rate, "weight_decay": decay} for (rate, decay), v in groups.items()],
        betas=(0.9, 0.99),
        fused=True,
    )


def train(
    net: Backbone,
    name: str,
    examples: Examples,
    losses: Callable[..., dict[str, Tensor]],
    arguments: argparse.Namespace,
) -> None:
    """Writes the running average of the weights to `name`.pt in the work folder."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    net.to(device, memory_format=torch.channels_last)
    if device == "cpu":
        _freeze_dear_layers(net)
    average = AveragedModel(net, multi_avg_fn=get_ema_multi_avg_fn(0.997), use_buffers=True)
    optimiser = _optimiser(net)
    parts = {"net": net, "average": average, "optimiser": optimiser}
    progress, first = arguments.work / f"{name}-progress.pt", 0
    if progress.exists():
        saved = torch.load(progress, map_location=device)
        first = saved["step"]
        for key, part in parts.items():
            part.load_state_dict(saved[key])

    def objective(batch: Batch) -> dict[str, Tensor]:
        with torch.autocast(device, torch.bfloat16):
            outputs = net(batch["image"].permute(0, 3, 1, 2) - 128)
        return losses(outputs, batch)

    compiled = objective if arguments.eager else torch.compile(objective)
    torch.manual_seed(first)
    cv2.setNumThreads(1)  # OpenCV's thread pool deadlocks in a forked worker
    batches = DataLoader(
        _Dataset(examples),
        arguments.batch,
        num_workers=arguments.workers,
        pin_memory=device != "cpu",
    )
    recent: list[Tensor] = []
    started = reported = time.monotonic()
    for step, batch in enumerate(batches, first + 1):
        now = time.monotonic()
        done = max(step / arguments.steps, (now - started) / 60 / arguments.minutes)
        factor = min(1, step / WARM_UP_STEPS, 0.01 + max(1 - done, 0) / COOL_DOWN_SHARE)
        for group in optimiser.param_groups:
            group["lr"] = group["peak"] * factor
        terms = compiled({k: v.to(device, non_blocking=True).float() for k, v in batch.items()})
        values = torch.stack(list(terms.values()))
        optimiser.zero_grad()
        values.sum().backward()
        torch.nn.utils.clip_grad_norm_(net.parameters(), 10, error_if_nonfinite=True)
        optimiser.step()
        average.update_parameters(net)
        recent.append(values.detach())
        if now - reported > SAVE_EVERY_S or done >= 1:
            state = {key: part.state_dict() for key, part in parts.items()}
            torch.save(state | {"step": step}, progress.with_suffix(".part"))
            progress.with_suffix(".part").replace(progress)
            weights = {key: value.cpu() for key, value in average.module.state_dict().items()}
            torch.save(weights, arguments.work / f"{name}.pt")
            means = zip(terms, torch.stack(recent).mean(0), strict=True)
            speed = len(recent) * arguments.batch / (now - reported)
            print(step, *(f"{k} {v:.3f}" for k, v in means), f"{speed:.0f} a second", flush=True)
            recent, reported = [], now
        if done >= 1:
            return
