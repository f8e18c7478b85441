"""A simulated game as a camera sees it, with the exact truth about every frame."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np

from edge.arrays import Bools, Floats, Image
from edge.brush import disc
from edge.geometry import areas
from edge.layouts import FIBA, BasketballCourt
from edge.simulate.arena import Decor, draw_arena
from edge.simulate.camera import Camera
from edge.simulate.figure import SKIN_TONES, Figure, Outfit, pose
from edge.simulate.game import ROLES, Game, Players

HOME = Outfit(shirt=(248, 248, 250), shorts=(240, 240, 244), trim=(26, 58, 112))
AWAY = Outfit(shirt=(214, 36, 48), shorts=(196, 30, 44), trim=(255, 255, 255))
REFEREE = Outfit(shirt=(138, 142, 150), shorts=(26, 26, 30), trim=(0, 0, 0), trousers=True)
PAN_LIMIT_M = 7.5


@dataclass(frozen=True)
class Setup:
    seed: int = 0
    size_px: tuple[int, int] = (1280, 720)
    panning: bool = True
    """Follow the play as a broadcast does, or hold the whole court still as a gym camera does."""
    tripod_m: tuple[float, float, float] = (0, 25, 10)
    court: BasketballCourt = FIBA
    decor: Decor = field(default_factory=Decor)
    kits: tuple[Outfit, Outfit, Outfit] = (HOME, AWAY, REFEREE)


@dataclass(frozen=True)
class Truth:
    """A row for each of `game.ROLES`."""

    boxes_px: Floats  # cut to the picture
    visible: Bools  # at least half in the picture, though perhaps behind someone
    joints_px: Floats
    positions_m: Floats
    court_to_image: Floats


def figures_of(game: Players, camera: Camera) -> list[Figure]:
    speeds = np.linalg.norm(game.velocity_m_s, axis=1)
    return [
        Figure(
            pose(game.gait[i], speeds[i], game.guarding[i]),
            game.position_m[i],
            game.facing[i],
            game.height_m[i],
            camera,
        )
        for i in range(len(game.roles))
    ]


class Scene:
    """Time only moves forward: ask for moments in order."""

    def __init__(self, setup: Setup) -> None:
        self.setup = setup
        self.game = Game(setup.court, setup.seed)
        self._rng = rng = np.random.default_rng(setup.seed)
        kits = [setup.kits[i // 5] for i in range(len(ROLES))]
        self._outfits = [
            replace(
                kit,
                skin=SKIN_TONES[rng.integers(len(SKIN_TONES))],
                number="" if kit.trousers else str(number),
            )
            for kit, number in zip(kits, rng.choice(35, len(kits), replace=False), strict=True)
        ]

    def _camera(self, aim_x_m: float) -> Camera:
        size, zoom = self.setup.size_px, 1.4 if self.setup.panning else 0.66
        aim_x_m = PAN_LIMIT_M * np.tanh(aim_x_m / 6) * self.setup.panning
        return Camera(
            self.setup.tripod_m,
            (aim_x_m, 0, 0.9),
            size[0] * zoom * self.setup.tripod_m[1] / 25,
            size,
        )

    @cached_property
    def _backdrop(self) -> tuple[Camera, Image]:
        """One wide picture serves every pan, because the tripod does not move."""
        width, height = self.setup.size_px
        wide = self._camera(0)
        if self.setup.panning:
            wide = replace(wide, size_px=(int(width * 2.3), int(height * 1.5)))
        return wide, draw_arena(wide, self.setup.court, self.setup.decor, self._rng)

    def _stage(self, time_s: float) -> tuple[Camera, list[Figure], Truth]:
        game = self.game
        game.advance_to(time_s)
        camera = self._camera(game.action_x_m)
        figures = figures_of(game, camera)
        whole = np.array([figure.box_px for figure in figures])
        boxes = whole.clip(0, camera.size_px * 2)
        joints = np.array([figure.joints_px for figure in figures])
        visible = areas(boxes) > areas(whole) / 2
        return (
            camera,
            figures,
            Truth(boxes, visible, joints, game.position_m.copy(), camera.court_to_image),
        )

    def truth(self, time_s: float) -> Truth:
        return self._stage(time_s)[2]

    def render(self, time_s: float) -> tuple[Image, Truth]:
        camera, figures, truth = self._stage(time_s)
        wide, backdrop = self._backdrop
        pan = camera.ray_to_image @ np.linalg.inv(wide.ray_to_image)
        image = (
            cv2.warpPerspective(backdrop, pan, camera.size_px)
            if self.setup.panning
            else backdrop.copy()
        )
        for figure in figures:
            figure.draw_shadow(image)
        ball_m = self.game.ball_m
        for i in np.argsort([*truth.positions_m[:, 1], ball_m[1]]):
            if i < len(figures):
                figures[i].draw(image, self._outfits[i])
            else:
                ball_px, metre_px = camera.project(ball_m)
                disc(image, ball_px, 0.125 * float(metre_px), (150, 66, 20))
                disc(image, ball_px - 0.02 * metre_px, 0.1 * float(metre_px), (232, 116, 40))
        return image, truth
