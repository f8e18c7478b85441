"""Where the players and a ball are, moment by moment. No pixels here."""

from abc import ABC, abstractmethod

import numpy as np

from edge.arrays import Floats
from edge.layouts import BasketballCourt

ROLES = ("a",) * 5 + ("b",) * 5 + ("referee",) * 3
STEP_S = 0.02
TOP_SPEED_M_S = 6.0
TOP_ACCELERATION_M_S2 = 7.0
STRIDE_M = 2.3
PERSONAL_SPACE_M = 1.1
PASS_S = 0.45
# Each attacker's home: distance from the basket in metres, and bearing.
ATTACK_SPOTS = np.array([[7.6, 0.0], [7.0, 0.85], [7.0, -0.85], [3.8, 1.15], [3.8, -1.15]])


class Players(ABC):
    """People who run towards their goals, within human limits, and keep out of each other's way."""

    roles: tuple[str, ...]

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._steps = self.holder = 0
        self._line_up()
        count = len(self.roles)
        self.height_m = self._rng.uniform(1.85, 2.08, count)
        self.position_m = np.zeros((count, 2))
        for _ in range(2):  # defenders and referees stand relative to the attackers
            self.position_m = self._goals_m()
        self.velocity_m_s = np.zeros_like(self.position_m)
        self.facing = np.tile([1.0, 0.0], (count, 1))
        self.gait = self._rng.uniform(0, 2 * np.pi, count)
        self.guarding = np.zeros(count)

    @property
    def time_s(self) -> float:
        return self._steps * STEP_S

    @abstractmethod
    def _line_up(self) -> None: ...

    @abstractmethod
    def _goals_m(self) -> Floats: ...

    def advance_to(self, time_s: float) -> None:
        while self.time_s < time_s - STEP_S / 2:
            self._steps += 1
            self._move()

    def _move(self) -> None:
        apart = self.position_m[:, None] - self.position_m
        gap = np.linalg.norm(apart, axis=2, keepdims=True) + 1e-6
        elbow_room = (apart / gap * (PERSONAL_SPACE_M - gap).clip(0)).sum(axis=1)
        wanted = _limited((self._goals_m() - self.position_m) * 1.3, TOP_SPEED_M_S) + elbow_room * 9
        self.velocity_m_s += (
            _limited((wanted - self.velocity_m_s) * 5, TOP_ACCELERATION_M_S2) * STEP_S
        )
        self.position_m += self.velocity_m_s * STEP_S
        speed = np.linalg.norm(self.velocity_m_s, axis=1)
        self.gait += np.sqrt(speed * 2.5) / STRIDE_M * 2 * np.pi * STEP_S
        look = _limited(self.position_m[self.holder] - self.position_m, 1) + self.velocity_m_s
        self.facing += _limited(look, 1) * 6 * STEP_S
        self.facing /= np.linalg.norm(self.facing, axis=1, keepdims=True)


class Game(Players):
    """Half-court sets joined by fast breaks. The same seed always plays the same game."""

    roles = ROLES

    def __init__(self, court: BasketballCourt, seed: int) -> None:
        self.court = court
        super().__init__(seed)
        self.action_x_m = float(self.position_m[:10, 0].mean())

    def _line_up(self) -> None:
        self._attacking = self._passer = 0
        self._turnover_s, self._next_cut_s, self._passed_s = self._rng.uniform(4, 6), 0.0, -PASS_S
        self._spots = ATTACK_SPOTS.copy()

    def _move(self) -> None:
        self._call_plays()
        super()._move()
        speed = np.linalg.norm(self.velocity_m_s, axis=1)
        defends = np.arange(len(ROLES)) // 5 == 1 - self._attacking
        self.guarding += (defends * (speed < 2.5) - self.guarding) * 4 * STEP_S
        self.action_x_m += (self.position_m[:10, 0].mean() - self.action_x_m) * 4 * STEP_S

    @property
    def ball_m(self) -> Floats:
        share = min((self.time_s - self._passed_s) / PASS_S, 1)
        hands = self.position_m + self.facing * 0.45
        x, y = hands[self._passer] * (1 - share) + hands[self.holder] * share
        bounce = 0.12 + 0.9 * abs(np.cos((self.time_s - self._passed_s - PASS_S) * 5))
        return np.array([x, y, bounce if share == 1 else 1 + 2.4 * share * (1 - share)])

    def _call_plays(self) -> None:
        rng = self._rng
        if self.time_s > self._turnover_s:
            self._attacking = 1 - self._attacking
            self._turnover_s = self.time_s + rng.uniform(9, 14)
        if self.time_s > self._next_cut_s:
            self._next_cut_s = self.time_s + rng.uniform(0.7, 1.5)
            cutter = rng.integers(5)
            self._spots[cutter] = ATTACK_SPOTS[cutter] + rng.normal(0, (1.1, 0.3))
            if rng.random() < 0.2:
                swap = rng.choice(5, 2, replace=False)
                self._spots[swap] = self._spots[swap[::-1]]
            if rng.random() < 0.5 or self.holder // 5 != self._attacking:
                self._passer, self._passed_s = self.holder, self.time_s
                self.holder = 5 * self._attacking + int(rng.integers(5))

    def _goals_m(self) -> Floats:
        end = 1 - 2 * self._attacking
        basket = np.array([end * self.court.basket_x_m, 0])
        reach, bearing = self._spots.T
        limit = np.array([self.court.length_m, self.court.width_m]) / 2
        attack = basket + reach[:, None] * np.column_stack(
            [-end * np.cos(bearing), np.sin(bearing)]
        )
        marked = self.position_m[5 * self._attacking :][:5] * 0.75 + attack * 0.25
        to_basket = basket - marked
        defence = marked + 1.5 * to_basket / np.linalg.norm(to_basket, axis=1, keepdims=True)
        x = self.position_m[:10, 0].mean()
        referees = [
            [x + 4.5, 0.4 - limit[1]],
            [x - 4.5, 0.4 - limit[1]],
            [x - 4 * end, limit[1] - 0.6],
        ]
        teams = (defence, attack) if self._attacking else (attack, defence)
        return np.vstack([*teams, referees]).clip(0.4 - limit, limit - 0.4)


def _limited(vectors: Floats, length: float) -> Floats:
    return vectors * (length / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), length))
