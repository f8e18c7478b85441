"""The two kits, learned without labels from whoever is on court."""

from collections import deque

import numpy as np

from edge.arrays import Floats

KIT_SPREAD = np.array([18, 6, 6, 20, 7, 7]) * 2.6
"""Y, U and V of shirt and shorts. Divided by this, team-mates lie within `OUTLIER` of their kit."""
OUTLIER = 1.1
REACH_SHARE, MOST_REACH = 0.5, 2.0
LEAST_APART = 0.9
LEAST_CONTRAST = 2.6
"""Distance between the kits over the spread within them. Street clothes do not reach it."""
LEAST_SIDE, LEAST_PLAYERS, LEAST_IN_KIT = 2, 6, 0.65
"""In each kit, in both together, and as a share of everyone."""
LEARN_S, MOST_TRUST_S, FORGET_RATE = 0.35, 6.0, 0.2
"""Kits are published after `LEARN_S` of agreeing, and withdrawn after half a minute of not."""
KIT_MEMORY_S = 1.0
SAME_GAME = 0.8
"""The cosine between two differences of kit. Lighting moves both kits alike, and so keeps it."""
A_IS_LIGHTER = np.array([1.0, 0, 0, 1, 0, 0])
MOST_PAIRS = 16


def reach(kits: Floats) -> float:
    """How far from a kit its wearers lie. Vivid kits vary more, with shade and with distance."""
    return min(max(OUTLIER, REACH_SHARE * float(np.linalg.norm(kits[0] - kits[1]))), MOST_REACH)


def fit_kits(worn: Floats) -> Floats | None:
    """The two tight groups that most of these fall into, if there are two."""
    if len(worn) < LEAST_PLAYERS:
        return None
    capped = np.minimum(((worn[:, None] - worn) ** 2).sum(axis=2), OUTLIER**2)
    seeds = np.unravel_index(np.minimum(capped[:, None], capped).sum(axis=2).argmin(), capped.shape)
    kits = worn[list(seeds)]
    for _ in range(2):
        apart = np.linalg.norm(worn - kits[:, None], axis=2)
        members = (apart == apart.min(axis=0)) & (apart < reach(kits))
        kits = members @ worn / np.maximum(members.sum(axis=1, keepdims=True), 1)
    sides = members.sum(axis=1)
    if sides.min() < LEAST_SIDE or sides.sum() < max(LEAST_PLAYERS, LEAST_IN_KIT * len(worn)):
        return None
    least_apart = max(LEAST_APART, LEAST_CONTRAST * np.sqrt((apart[members] ** 2).mean()))
    return kits if np.linalg.norm(kits[0] - kits[1]) > least_apart else None


def _agreement(kits: Floats, others: Floats) -> float:
    one, other = kits[0] - kits[1], others[0] - others[1]
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other)))


class Kits:
    def __init__(self) -> None:
        self.trusted: Floats | None = None  # a's, then b's
        self._pairs: deque[Floats] = deque(maxlen=MOST_PAIRS)  # the latest last
        self._trust_s = 0.0

    def learn(self, worn: Floats, elapsed_s: float) -> None:
        fit = fit_kits(worn)
        if fit is not None and not self._trust_s:
            self._adopt(fit)
        if not self._pairs:
            return
        kits = self._pairs[-1]
        if fit is not None and abs(agreement := _agreement(fit, kits)) > SAME_GAME:
            kits += (fit[:: 1 if agreement > 0 else -1] - kits) * (elapsed_s / KIT_MEMORY_S)
            self._trust_s = min(self._trust_s + elapsed_s, MOST_TRUST_S)
        elif len(worn) > 1:
            in_kit = (np.linalg.norm(worn - kits[:, None], axis=2) < reach(kits)).any(axis=0).mean()
            self._trust_s = max(
                self._trust_s - FORGET_RATE * elapsed_s * (in_kit < LEAST_IN_KIT), 0
            )
        if fit is None and self.trusted is None:
            self._trust_s = max(self._trust_s - elapsed_s, 0)  # chance agreements must not add up
        if self._trust_s >= LEARN_S or not self._trust_s:
            self.trusted = kits if self._trust_s else None

    def _adopt(self, fit: Floats) -> None:
        """Teams who come back after half time, and its dancers, keep their names."""
        for index, earlier in enumerate(self._pairs):
            if abs(agreement := _agreement(fit, earlier)) > SAME_GAME:
                del self._pairs[index]
                break
        else:
            agreement = float((fit[0] - fit[1]) @ A_IS_LIGHTER)
        self._pairs.append(fit[:: 1 if agreement > 0 else -1].copy())
