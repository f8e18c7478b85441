"""Whether two recordings of one clip agree: python -m tools.same_tracks FIRST SECOND

Processors round differently, and ids are handed out by score, so one person may have another number
in each run. Ids are therefore paired once, for the whole clip: a swap within it counts against.
"""

import json
import math
import sys
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

LEAST_IOU, LEAST_SHARE, MEDIAN_PX, MEDIAN_M = 0.5, 0.9, 4, 0.15
Track = dict[int, dict[str, Any]]
"""One id's entries, by frame."""


def _tracks(path: Path) -> list[Track]:
    tracks: dict[int, Track] = {}
    for line in map(json.loads, path.read_text().splitlines()):
        if line["topic"].endswith("/tracks"):
            for entry in line["payload"]["tracks"]:
                tracks.setdefault(entry["id"], {})[line["payload"]["frame"]] = entry
    return list(tracks.values()) or sys.exit(f"{path} has no tracks.")


def _overlap(a: list[int], b: list[int]) -> bool:
    sides = (min(a[i] + a[i + 2], b[i] + b[i + 2]) - max(a[i], b[i]) for i in (0, 1))
    both = math.prod(max(side, 0) for side in sides)
    return both >= LEAST_IOU * (a[2] * a[3] + b[2] * b[3] - both)


def _together(a: Track, b: Track) -> list[tuple[dict[str, Any], dict[str, Any]]]:
    return [(a[n], b[n]) for n in a.keys() & b.keys() if _overlap(a[n]["box"], b[n]["box"])]


def main() -> None:
    first, second = (_tracks(Path(name)) for name in sys.argv[1:])
    counts = [[len(_together(a, b)) for b in second] for a in first]
    rows, columns = linear_sum_assignment(counts, maximize=True)
    pairs = [p for r, c in zip(rows, columns, strict=True) for p in _together(first[r], second[c])]
    totals = [sum(map(len, tracks)) for tracks in (first, second)]
    share = 2 * len(pairs) / sum(totals)
    gaps_px = [np.abs(np.subtract(a["box"], b["box"])).max() for a, b in pairs] or [math.inf]
    gaps_m = [math.dist(a["xy"], b["xy"]) for a, b in pairs if a.get("xy") and b.get("xy")]
    box_px, gap_m = np.median(gaps_px), np.median(gaps_m or [math.inf])
    print(f"ids: {len(first)} and {len(second)}, with {totals[0]} and {totals[1]} boxes")
    print(f"paired: {len(pairs)} boxes (IDF1 {share:.1%}), {len(gaps_m)} with xy in both")
    print(f"boxes: {box_px:.0f} px apart at the median, {max(gaps_px)} px at most")
    print(f"xy: {gap_m:.2f} m apart at the median, {max(gaps_m, default=math.inf):.2f} m at most")
    placed = len(gaps_m) >= LEAST_SHARE * len(pairs)
    if share < LEAST_SHARE or not placed or box_px > MEDIAN_PX or gap_m > MEDIAN_M:
        sys.exit(f"They differ: the limits are {LEAST_SHARE:.0%}, {MEDIAN_PX} px and {MEDIAN_M} m.")


if __name__ == "__main__":
    main()
