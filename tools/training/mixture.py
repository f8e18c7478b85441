"""Which stills the network trains on, and in what shares."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from edge.geometry import transform_points
from edge.layouts import FIBA, NBA
from edge.simulate.arena import Decor
from edge.simulate.game import ROLES
from edge.simulate.scene import AWAY, HOME, REFEREE, Scene, Setup
from tools.training.crops import Source
from tools.training.cutouts import is_seated, load_cutouts, stands_alone
from tools.training.stills import Person, Still, load

SIMULATED_SEEDS = range(1000, 1016)
"""The demo and the tests play other games."""


def simulated_stills() -> list[Still]:
    stills = []
    for seed in SIMULATED_SEEDS:
        rng = np.random.default_rng(seed)
        paint, kit = rng.uniform(10, 220, (2, 3)).tolist()
        setup = Setup(seed, panning=seed % 4 > 0, court=(FIBA, NBA)[seed % 2])
        if seed % 3 == 0:
            away = replace(AWAY, shirt=kit, shorts=kit)
            setup = replace(setup, decor=Decor(paint=paint), kits=(HOME, away, REFEREE))
        scene = Scene(setup)
        for time_s in range(1, 30, 3):
            image, truth = scene.render(time_s)
            people = [
                Person(box, joints, 1.0, float(role == "referee"), ignored=not visible)
                for box, joints, role, visible in zip(
                    truth.boxes_px, truth.joints_px, ROLES, truth.visible, strict=True
                )
            ]
            floor = transform_points(truth.court_to_image, setup.court.outline())
            stills.append(Still(image, people, players_boxed=True, floor=floor))
    return stills


def _evened(stills: list[Still]) -> list[Still]:
    """Repeat the stills of the rarer venues, so that no venue stands for all."""
    counts = Counter(still.group for still in stills)
    most = max(counts.values())
    return [still for still in stills for _ in range(round((most / counts[still.group]) ** 0.5))]


def training_sources(stills: Path, work: Path) -> list[Source]:
    if not (work / "courts.json").exists():
        from tools.training.label_people import label_people  # slow to import, and needed once

        label_people(stills, work)
    sets = {name: load(stills / name, "train") for name in ("coco", "athletes", "football")}
    sets |= {
        name: load(stills / name, "train", work / f"{name}.json")
        for name in ("basketball", "courts")
    }
    standing = [
        cutout
        for name, repeats in (("coco", 1), ("athletes", 3), ("basketball", 6))
        for cutout in load_cutouts(sets[name], stands_alone, work / f"cutouts-{name}.pickle")
        * repeats
    ]
    seated = load_cutouts(sets["coco"], is_seated, work / "cutouts-seated.pickle")
    return [
        Source(sets["coco"] * 2 + sets["athletes"], 0.47, mosaic=True),
        Source(_evened(sets["basketball"]), 0.24, standing=standing),
        Source(sets["football"], 0.08),
        Source(simulated_stills(), 0.03),
        Source(_evened(sets["courts"]), 0.18, standing=standing, seated=seated),
    ]
