"""The report: one HTML file that needs nothing else."""

import base64
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import jinja2
import numpy as np

from edge.arrays import Floats
from edge.review.after import figures
from edge.review.after.game import Game, Player
from edge.review.after.samples import STEP_S
from edge.review.diagram import diagram

HERE = Path(__file__).parent
SIDES = {"a": "Team A", "b": "Team B", "referee": "Referees", None: "No team"}
PLAIN_COLOURS = {"a": "#0a84c6", "b": "#d6295f", "referee": "#c9a400", None: "#7b8494"}
MOST_LISTED = 40
"""In each team. Whoever was seen for less is counted in its totals only."""
BRIEF_SHARE, BRIEF_S = 0.02, 10.0
CHART_POINTS, MOST_REPLAY_FRAMES = 240, 12_000


def clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def _heat_picture(heat: Floats) -> str:
    smooth = cv2.GaussianBlur(heat, (0, 0), 1.3)
    level = np.sqrt(smooth / (smooth.max() or 1))
    colours = cv2.applyColorMap((255 - 170 * level).astype(np.uint8), cv2.COLORMAP_INFERNO)
    picture = np.dstack([colours, (np.minimum(1.6 * level, 0.92) * 255).astype(np.uint8)])
    png = cv2.imencode(".png", picture)[1].tobytes()
    return f"data:image/png;base64,{base64.b64encode(png).decode()}"


def _chart(series: Mapping[str | None, Floats]) -> dict[str, object] | None:
    """SVG paths in a box of 1000 by 100, broken where nothing is known."""
    means = {}
    for side, values in series.items():
        parts = np.array_split(values, min(CHART_POINTS, len(values)))
        means[side] = np.array(
            [known.mean() if len(known := p[np.isfinite(p)]) else np.nan for p in parts]
        )
    means = {side: values for side, values in means.items() if np.nansum(values) > 0}
    if not means:
        return None
    top = 2 * int(max(np.nanmax(values) for values in means.values()) / 2 + 1)
    lines = {}
    for side, values in means.items():
        pens = np.where(np.isfinite(np.append(np.nan, values[:-1])), "L", "M")
        xs = np.linspace(0, 1000, len(values))
        lines[side] = "".join(
            f"{p}{x:.0f} {100 - 100 * v / top:.1f}"
            for p, x, v in zip(pens, xs, values, strict=True)
            if v >= 0
        )
    return {"top": top, "lines": lines}


def _replay(game: Game, colours: Mapping[str | None, str]) -> dict[str, object]:
    """Rows of a player, and x and y in centimetres; and where each frame's rows start."""
    every, rows = -(-game.steps // MOST_REPLAY_FRAMES), [np.zeros((0, 4), np.int32)]
    for index, player in enumerate(game.players):
        for first, path in player.paths:
            kept = np.arange(-first % every, len(path), every)
            table = np.column_stack(
                [(first + kept) // every, np.full(len(kept), index), 100 * path[kept]]
            )
            rows.append(table.astype(np.int32))
    table = np.vstack(rows)
    table = table[np.argsort(table[:, 0], kind="stable")]
    shown, table[:, 1] = np.unique(table[:, 1], return_inverse=True)
    return {
        "court": diagram(game.court),
        "step": every * STEP_S,
        "starts": np.searchsorted(table[:, 0], np.arange(game.steps // every + 1)).tolist(),
        "rows": base64.b64encode(table[:, 1:].astype("<i2").tobytes()).decode(),
        "players": [
            (str(p.number), colours[p.side], p.name)
            for p in (game.players[i] for i in shown.tolist())
        ],
    }


def _listed(players: Sequence[Player], duration_s: float) -> list[Player]:
    least_s = min(BRIEF_SHARE * duration_s, BRIEF_S)
    ranked = sorted(players, key=lambda player: (not player.name, -player.time_s))
    return [p for i, p in enumerate(ranked) if p.name or (i < MOST_LISTED and p.time_s >= least_s)]


def render(game: Game) -> str:
    timeline = game.timeline
    kits: Mapping[Any, str] = next(
        (dict(info.team_colours) for info in timeline.infos if info.team_colours), {}
    )
    teams = []
    for side, title in SIDES.items():
        if players := [player for player in game.players if player.side == side]:
            listed = _listed(players, timeline.duration_s)
            teams.append(
                {
                    "side": side,
                    "title": title,
                    "kit": kits.get(side),
                    "effort": figures.effort(players, game.court),
                    "players": [
                        (player, figures.effort([player], game.court)) for player in listed
                    ],
                    "unlisted": len(players) - len(listed),
                }
            )
    present = figures.in_view(game, game.players)[: max(game.steps - 1, 1)]
    by_side = {
        side: figures.in_view(game, (p for p in game.players if p.side == side))[:-1]
        for side in SIDES
    }
    pages = jinja2.Environment(
        loader=jinja2.FileSystemLoader([HERE, HERE.parent / "page"]),
        autoescape=True,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"clock": clock, "heat": _heat_picture}
    return pages.get_template("report.html").render(
        game=game,
        began=timeline.began
        and time.strftime("%A %d %B %Y, %H:%M %Z", time.localtime(timeline.began)),
        seen=np.mean(present > 0),
        placed=figures.placed_share(game),
        usually=int(np.median(present[present > 0])) if present.any() else 0,
        teams=teams,
        titles=SIDES,
        colours=PLAIN_COLOURS,
        bands=list(zip(figures.BANDS, (0, *figures.band_limits(game.court)), strict=True)),
        extent=figures.heat_extent_m(game.court).tolist(),
        lines=diagram(game.court)["lines"],
        spacing=_chart({side: figures.spacing_m(game, side) for side in ("a", "b")}),
        numbers=_chart(by_side) if game.steps > 1 else None,
        replay=_replay(game, PLAIN_COLOURS) if game.has_metres else None,
    )
