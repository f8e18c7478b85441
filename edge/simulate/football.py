"""A simulated football match, and fixed cameras along both touchlines."""

from dataclasses import replace

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.brush import fill, stroke
from edge.geometry import transform_points
from edge.layouts import FOOTBALL, rectangle
from edge.simulate.arena import lay
from edge.simulate.camera import Camera
from edge.simulate.figure import SKIN_TONES, Outfit
from edge.simulate.game import Players
from edge.simulate.scene import AWAY, HOME, figures_of

FORMATION_M = np.array(
    [(x, y) for x, ys in ((-24, 4), (-9, 4), (9, 2)) for y in np.linspace(-6.5, 6.5, ys) * ys]
)
KEEPER_X_M = 48
OUTFITS = {
    "a": HOME,
    "b": AWAY,
    "keeper-a": Outfit((250, 220, 20), (240, 210, 20), (0, 0, 0)),
    "keeper-b": Outfit((30, 90, 250), (30, 80, 230), (0, 0, 0)),
    "referee": Outfit((22, 22, 26), (22, 22, 26), (0, 0, 0)),
}
SIZE_PX = (1280, 720)
CAMERAS = {
    "left": Camera((-30, 75, 34), (-30, -1, 0), 1650, SIZE_PX),
    "middle": Camera((0, -75, 34), (0, 1, 0), 1650, SIZE_PX),
    "right": Camera((30, 75, 34), (30, -1, 0), 1650, SIZE_PX),
}
GRASS_PX_PER_M, MARGIN_M = 12, 20


class Match(Players):
    """Two formations that shift with the play, each player wandering about their place."""

    roles = ("a",) * 10 + ("b",) * 10 + ("keeper-a", "keeper-b") + ("referee",) * 3

    def _line_up(self) -> None:
        self._phases = self._rng.uniform(0, 100, (len(self.roles), 2))

    def _goals_m(self) -> Floats:
        play_m = np.array([20 * np.sin(self.time_s / 6), 7 * np.sin(self.time_s / 4.3)])
        wander_m = 4 * np.sin(self._phases + self.time_s * (0.5 + self._phases % 0.5))
        goals_m = (
            np.vstack([FORMATION_M, -FORMATION_M + (0, 2.5), np.zeros((5, 2))]) + play_m + wander_m
        )
        goals_m[20:22] = wander_m[20:22] * (0.5, 0.8) + [[-KEEPER_X_M, 0], [KEEPER_X_M, 0]]
        goals_m[23:] = goals_m[23:] * (1, 0) + [[-15, 33], [15, -33]]
        return goals_m.clip((-52, -33.5), (52, 33.5))


class PitchView:
    """Cameras with the same seed see the same match. Time only moves forward."""

    def __init__(self, camera: Camera, seed: int = 0) -> None:
        self.camera, self.match = camera, Match(seed)
        self._outfits = [
            replace(OUTFITS[role], skin=SKIN_TONES[i % len(SKIN_TONES)])
            for i, role in enumerate(Match.roles)
        ]
        half_px = FOOTBALL.outline(MARGIN_M)[2] * GRASS_PX_PER_M
        to_px = np.array(
            [[GRASS_PX_PER_M, 0, half_px[0]], [0, GRASS_PX_PER_M, half_px[1]], [0, 0, 1]]
        )
        grass = np.full((*(2 * half_px[::-1]).astype(int), 3), (58, 122, 56), np.uint8)
        for left in np.arange(-52.5, 52, 10.5):
            fill(
                grass, transform_points(to_px, rectangle(left, -34, left + 5.25, 34)), (68, 136, 62)
            )
        wear = np.random.default_rng(0).integers(0, 12, (200, 300, 1), np.uint8).repeat(3, axis=2)
        grass = cv2.add(grass, cv2.resize(wear, grass.shape[1::-1]))
        self._backdrop = np.full((*camera.size_px[::-1], 3), (40, 46, 58), np.uint8)
        lay(self._backdrop, grass, camera.court_to_image @ np.linalg.inv(to_px))
        for line in FOOTBALL.lines():
            stroke(
                self._backdrop, transform_points(camera.court_to_image, line), (235, 240, 235), 1
            )

    def render(self, time_s: float) -> Image:
        self.match.advance_to(time_s)
        image = self._backdrop.copy()
        figures = figures_of(self.match, self.camera)
        for i in np.argsort([figure.box_px[3] for figure in figures]).tolist():
            if -50 < figures[i].box_px[0] < self.camera.size_px[0]:
                figures[i].draw(image, self._outfits[i])
        return image
