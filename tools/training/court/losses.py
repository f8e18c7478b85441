"""The court network's objective. Targets are made here, from each picture's homography."""

from functools import cache

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from edge.body import STRIDE_PX
from edge.layouts import BASKETBALL, resampled
from tools.training.court.network import KINDS, Outputs

SEGMENTS = 32
ON_LINE_CELLS, NEAR_LINE_CELLS = 0.7, 1.2
"""Cells between these learn the offset, and may say either that they see the line or not."""
APRON_M = 1.0
LEAST_DEPTH = 0.5
FAR_AWAY = 1e3


@cache
def _layouts(device: torch.device) -> tuple[Tensor, Tensor]:
    """Every line as (layout, kind, end, point, x y 1), and each layout's half size."""
    lines = np.array([[resampled(line, SEGMENTS + 1) for line in c.lines()] for c in BASKETBALL])
    lines = np.insert(lines, 2, 1, axis=-1).reshape(len(BASKETBALL), KINDS, 2, -1, 3)
    halves = np.array([court.outline()[2] for court in BASKETBALL])
    return torch.tensor(lines, device=device).float(), torch.tensor(halves, device=device).float()


def _to_lines(court_to_image: Tensor, lines: Tensor, cells: Tensor) -> tuple[Tensor, Tensor]:
    """From each cell to each kind of line, and that line's normal: (batch, kind, cell, 2)."""
    rays = torch.einsum("bij,bkepj->bkepi", court_to_image, lines)
    points = rays[..., :2] / rays[..., 2:].clamp(min=LEAST_DEPTH) / STRIDE_PX
    hidden = rays[..., 2:] < LEAST_DEPTH
    starts = points[..., :-1, :].masked_fill(hidden[..., :-1, :] | hidden[..., 1:, :], FAR_AWAY)
    starts, spans = starts.flatten(2, 3), points.diff(dim=3).flatten(2, 3)
    middles = starts + spans / 2
    nearest = (middles.square().sum(-1)[:, :, None] - 2 * cells @ middles.mT).argmin(-1)
    start, span = (x.gather(2, nearest[..., None].expand(-1, -1, -1, 2)) for x in (starts, spans))
    along = ((cells - start) * span).sum(-1, True) / span.square().sum(-1, True).clamp(min=1e-6)
    normal = torch.nn.functional.normalize(torch.stack([-span[..., 1], span[..., 0]], -1), dim=-1)
    return start + along.clamp(-0.2, 1.2) * span - cells, normal


def _laplace(error: Tensor, spread: Tensor, weight: Tensor) -> Tensor:
    """Its log likelihood, tempered so that the hard cells are not given up."""
    spread = spread.clamp(-5, 1)
    weight = weight * (spread.detach() / 2).exp()
    return ((error * (-spread).exp() + spread) * weight).sum() / weight.sum().clamp(min=1e-3)


def losses(outputs: Outputs, batch: dict[str, Tensor]) -> dict[str, Tensor]:
    rows, columns = outputs.seen.shape[2:]
    seen, offsets, place, spread = (output.float().flatten(2) for output in outputs)
    with torch.no_grad():
        lines, halves = (table[batch["layout"].long()] for table in _layouts(seen.device))
        axes = (torch.arange(n, device=seen.device) + 0.5 for n in (rows, columns))
        cells = torch.cartesian_prod(*axes).flip(1)
        to_line, normal = _to_lines(batch["court_to_image"], lines, cells)
        pixels = torch.cat([cells * STRIDE_PX, torch.ones_like(cells[:, :1])], 1)
        rays = pixels @ torch.linalg.inv_ex(batch["court_to_image"]).inverse.mT
        metres = rays[..., :2] / rays[..., 2:].clamp(min=1e-6)
        shown = batch["shown"].flatten(1) > 0
        on_court = shown & (metres.abs() < halves[:, None] + APRON_M).all(-1) & (rays[..., 2] > 0)
        wanted_place = (metres / halves[:, None]).clamp(-2, 2).mT
        distance = to_line.norm(dim=-1).masked_fill(~shown[:, None], FAR_AWAY)
        least_x, most_x = batch["trusted_x_m"][..., None].unbind(1)
        trusted = (~on_court | ((metres[..., 0] > least_x) & (metres[..., 0] < most_x)))[:, None]
        on_line, near = distance < ON_LINE_CELLS, distance < NEAR_LINE_CELLS
        judged, near = (on_line | ~near) & trusted, near & trusted
    missed = offsets.unflatten(1, (KINDS, 2)).mT - to_line.clamp(-2, 2)
    across, misplaced = (missed * normal).sum(-1).abs(), (place - wanted_place).abs().mean(1)
    entropy = cross_entropy(seen[:, :-1], on_line.float(), reduction="none") * judged
    return {
        "lines": 2 * entropy.sum() / on_line.sum().clamp(min=100),
        "court": 2 * cross_entropy(seen[:, -1], on_court.float()),
        "across": _laplace(across, spread[:, :-1], near),
        "offsets": (missed.abs().sum(-1) * near).sum() / near.sum().clamp(min=1),
        "place": 0.5 * _laplace(misplaced, spread[:, -1], on_court),
    }
