"""The training objective. Every term is a weighted sum, so unlabelled cells cost nothing."""

import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits as cross_entropy

from tools.training.network import Outputs

WEIGHTS = {
    "person": 1.3,
    "player": 1.6,
    "playing": 0.6,
    "referee": 0.5,
    "floor": 1.0,
    "box": 3.0,
    "joints": 1.0,
    "background": 2.0,
    "fields": 0.12,
}
TYPICAL_PEOPLE = 5
"""Per crop. Dividing by a constant keeps a batch with few labels of one kind from shouting."""


def quality_focal(probability: Tensor, target: Tensor, weight: Tensor) -> Tensor:
    p = probability.clamp(1e-5, 1 - 1e-5)
    entropy = -(target * p.log() + (1 - target) * (1 - p).log())
    return (entropy * (p - target).square() * weight).sum()


def generalised_iou(sides: Tensor, target: Tensor) -> Tensor:
    """Between two boxes given as distances from the same point to their four sides."""

    def area(distances: Tensor) -> Tensor:
        return (distances[:, 0] + distances[:, 2]) * (distances[:, 1] + distances[:, 3])

    overlap, hull = area(torch.minimum(sides, target)), area(torch.maximum(sides, target))
    union = area(sides) + area(target) - overlap
    return overlap / union - (hull - union) / hull


def losses(outputs: Outputs, targets: dict[str, Tensor]) -> dict[str, Tensor]:
    """The terms of `WEIGHTS`, weighted."""
    joints, fields, people, box = (output.float() for output in outputs)
    person, playing = people[:, 0].sigmoid(), people[:, 1].sigmoid()
    centres, centres_weight = targets["centres"], targets["centres_weight"]
    traits = cross_entropy(
        people[:, 1:], targets["traits"], targets["traits_weight"], reduction="none"
    )
    overlap = generalised_iou(box.clamp(max=5).exp(), targets["box"])
    background = (joints[:, -1].sigmoid() - 1 + targets["joints"].amax(1)).square()
    field_error = (fields - targets["fields"]).square().unflatten(1, (-1, 2)).sum(2)
    terms = (
        quality_focal(person, centres[:, 0], centres_weight[:, 0]),
        quality_focal(person * playing, centres[:, 1], centres_weight[:, 1]),
        traits[:, 0].sum(),
        traits[:, 1].sum(),
        traits[:, 2].mean((1, 2)).sum() * TYPICAL_PEOPLE,
        ((1 - overlap) * targets["box_weight"][:, 0]).sum(),
        quality_focal(joints[:, :-1].sigmoid(), targets["joints"], targets["joints_weight"]) / 4,
        (background * targets["joints_weight"].amin(1)).mean((1, 2)).sum(),
        (field_error * targets["fields_weight"]).sum() / 4,
    )
    people_in_batch = len(person) * TYPICAL_PEOPLE
    return {k: term * WEIGHTS[k] / people_in_batch for k, term in zip(WEIGHTS, terms, strict=True)}
