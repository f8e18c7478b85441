"""Multiple-hypothesis tracking, after Reid, and Cox and Hingorani.

A hypothesis is a score and a set of branches that explain no observation twice. Tracks that never
compete for an observation are kept in separate clusters, each with its own few hypotheses.
"""

import heapq
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from edge.arrays import Floats
from edge.track.branches import Branches
from edge.track.murty import Allowance, ranked
from edge.values import Observations

MARGIN = 5.0
"""A hypothesis this far behind the best, in log odds, is dropped."""
SOLVES_A_FRAME = 400
MOST_TENTATIVE = 150
FOLLOW_S = 2.0
"""A confirmed track coasts for this long."""
PATIENCE_FRAMES, LEAST_PATIENCE_S = 1.6, 0.09
"""A tentative one must be seen again within this many of the slowest camera's frames."""
MISSED = UNBORN = -1

Hypothesis = tuple[float, tuple[int, ...]]
Cluster = list[Hypothesis]
"""The best first."""
Step = tuple[int, int]
"""A branch, or `UNBORN`; and its observation, or `MISSED`."""


def patience(interval_s: float) -> float:
    return max(PATIENCE_FRAMES * interval_s, LEAST_PATIENCE_S)


class Hypotheses:
    def __init__(self, most: int, nobody: Observations) -> None:
        self._most = most
        self.branches = Branches.born(nobody, 0)
        self._clusters: list[Cluster] = []
        self._serial = 0
        self._time_s = 0.0

    def update(self, seen: Observations, time_s: float, interval_s: float) -> Branches:
        """The branches of the best hypothesis."""
        elapsed_s, self._time_s = time_s - self._time_s, time_s
        self.branches.advance(elapsed_s)
        gains = self.branches.gains(seen)
        steps: dict[Step, int] = {}
        allowance = Allowance(SOLVES_A_FRAME)
        clusters = [
            [
                (score, tuple(steps.setdefault(step, len(steps)) for step in taken))
                for score, taken in self._children(parents, columns, gains, allowance)
            ]
            for parents, columns in self._competing(gains)
        ]
        self._grow(np.array(list(steps), int).reshape(-1, 2), seen)
        self.branches.weigh(seen, elapsed_s, interval_s)
        self._prune(clusters, patience(interval_s))
        best = [branch for cluster in self._clusters for branch in cluster[0][1]]
        return self.branches[np.array(best, int)]

    def clear(self) -> None:
        self._clusters = []

    def _competing(self, gains: Floats) -> Iterator[tuple[Cluster, list[int]]]:
        """Clusters merged wherever they gate the same observation, each with its observations."""
        clusters, count = self._clusters, len(self._clusters)
        home = {
            b: i for i, cluster in enumerate(clusters) for _, members in cluster for b in members
        }
        leader = list(range(count + gains.shape[1]))

        def root(node: int) -> int:
            while leader[node] != node:
                leader[node] = node = leader[leader[node]]
            return node

        for branch, column in np.argwhere(gains > 0).tolist():
            if branch in home:
                leader[root(count + column)] = root(home[branch])
        groups: dict[int, list[int]] = {}
        for node in range(len(leader)):
            groups.setdefault(root(node), []).append(node)
        for nodes in groups.values():
            merged: Cluster = [(0.0, ())]
            for cluster in (clusters[node] for node in nodes if node < count):
                pairs = [(a + b, some + more) for (a, some), (b, more) in product(merged, cluster)]
                merged = [pair for pair in heapq.nlargest(self._most, pairs) if pair[0] >= -MARGIN]
            yield merged, [node - count for node in nodes if node >= count]

    def _children(
        self, parents: Cluster, columns: list[int], gains: Floats, allowance: Allowance
    ) -> Iterator[tuple[float, list[Step]]]:
        """The best ways to go on. An observation that no branch takes starts a tentative track."""
        if not columns or (len(parents) == 1 and not parents[0][1]):
            for score, members in parents:
                yield score, [(b, MISSED) for b in members] + [(UNBORN, c) for c in columns]
            return
        (score, members), *others = parents
        if (
            not others
            and len(members) == len(columns) == 1
            and gains[members[0], columns[0]] > MARGIN
        ):
            yield score, [(members[0], columns[0])]  # as nearly always, with nothing to weigh
            return
        own = gains[:, columns]
        problems = [(score, own[list(members)]) for score, members in parents]
        for score, parent, chosen in islice(ranked(problems, MARGIN, allowance), self._most):
            taken = [MISSED if choice < 0 else columns[choice] for choice in chosen.tolist()]
            births = [(UNBORN, column) for column in columns if column not in taken]
            yield score, [*zip(parents[parent][1], taken, strict=True), *births]

    def _grow(self, steps: Floats, seen: Observations) -> None:
        parents, observed = steps.T
        born = parents == UNBORN
        candidates = Branches.joined([self.branches, Branches.born(seen, self._time_s)])
        self.branches = branches = candidates[
            np.where(born, len(self.branches) + observed, parents)
        ]
        branches.observe(np.where(born, MISSED, observed), seen, self._time_s)
        branches.observed = observed
        serials = self._serial + 1 + np.arange(len(steps))
        self._serial += len(steps)
        branches.lineage = np.column_stack([serials, branches.lineage[:, :-1]])
        branches.tree[born] = serials[born]

    def _prune(self, clusters: list[Cluster], patience_s: float) -> None:
        branches = self.branches
        unseen_s = self._time_s - branches.seen_s
        alive = np.where(
            branches.confirmed, unseen_s <= max(FOLLOW_S, patience_s), unseen_s <= patience_s
        )
        (tentative,) = (alive & ~branches.confirmed).nonzero()
        alive[tentative[np.argsort(-branches.evidence[tentative])[MOST_TENTATIVE:]]] = False
        lives, ancestor = alive.tolist(), branches.lineage[:, -1].tolist()
        self._clusters = []
        for cluster in clusters:
            best, kept = cluster[0][0], dict[frozenset[int], float]()
            settled = {ancestor[b] for b in cluster[0][1] if lives[b]} - {0}
            for score, members in cluster:
                living = frozenset(b for b in members if lives[b])
                if {ancestor[b] for b in living} - {0} == settled:  # N-scan pruning
                    kept.setdefault(living, score - best)
            # A branch that every hypothesis agrees on is in no doubt, and leaves the cluster.
            certain = frozenset.intersection(*kept)
            self._clusters += [[(0.0, (branch,))] for branch in certain]
            if len(kept) > 1:
                self._clusters.append([(s, tuple(living - certain)) for living, s in kept.items()])
