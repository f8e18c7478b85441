"""The k best assignments, by Murty's partitioning, across several problems at once."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np
from scipy.optimize import linear_sum_assignment

from edge.arrays import Floats, Ints

FORBIDDEN = 1e9


class Allowance:
    """Assignments that may still be solved for alternatives. The best is always found."""

    def __init__(self, solves: int) -> None:
        self.solves = solves


def _solved(costs: Floats) -> tuple[float, Ints]:
    rows, columns = linear_sum_assignment(costs)
    return float(costs[rows, columns].sum()), columns


def ranked(
    problems: Sequence[tuple[float, Floats]], margin: float, allowance: Allowance
) -> Iterator[tuple[float, int, Ints]]:
    """Best first, and no more than `margin` behind: a score, its problem and each row's column.

    A problem is a starting score and a matrix of gains. A row may go without, as column -1, for a
    gain of 0. A gain of minus infinity is forbidden.
    """
    queue: list[tuple[float, int, int, Floats, Ints, int]] = []
    ties = count()
    for problem, (score, gains) in enumerate(problems):
        costs = np.full((len(gains), gains.shape[1] + len(gains)), FORBIDDEN)
        costs[:, : gains.shape[1]] = np.minimum(-gains, FORBIDDEN)
        np.fill_diagonal(costs[:, gains.shape[1] :], 0)
        cost, columns = _solved(costs)
        queue.append((cost - score, next(ties), problem, costs, columns, 0))
    heapq.heapify(queue)
    limit = queue[0][0] + margin
    while queue and queue[0][0] <= limit:
        loss, _, problem, costs, columns, settled = heapq.heappop(queue)
        score, gains = problems[problem]
        yield -loss, problem, np.where(columns < gains.shape[1], columns, -1)
        for row, column in list(enumerate(columns.tolist()))[settled:]:
            if allowance.solves <= 0:
                break
            allowance.solves -= 1
            without = costs.copy()
            without[row, column] = FORBIDDEN
            cost, others = _solved(without)
            if cost - score <= limit:
                heapq.heappush(queue, (cost - score, next(ties), problem, without, others, row))
            kept = costs[row, column]
            costs[row] = FORBIDDEN
            costs[row, column] = kept
