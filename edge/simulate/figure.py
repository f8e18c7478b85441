"""One articulated person: joints from a gait, and a body drawn on them."""

from dataclasses import dataclass

import cv2
import numpy as np

from edge.arrays import Floats, Image
from edge.body import JOINT_COUNT, Joint
from edge.brush import Colour, disc, fill, lettering, shade, stroke
from edge.simulate.camera import Camera

SKIN_TONES = ((236, 188, 154), (208, 152, 112), (156, 104, 70), (104, 68, 48))
ARMS = (
    [Joint.RIGHT_SHOULDER, Joint.RIGHT_ELBOW, Joint.RIGHT_WRIST],
    [Joint.LEFT_SHOULDER, Joint.LEFT_ELBOW, Joint.LEFT_WRIST],
)
LEGS = (
    [Joint.RIGHT_HIP, Joint.RIGHT_KNEE, Joint.RIGHT_ANKLE],
    [Joint.LEFT_HIP, Joint.LEFT_KNEE, Joint.LEFT_ANKLE],
)
EARS = [Joint.RIGHT_EAR, Joint.LEFT_EAR]
HEAD_RADIUS = 0.06
"""Like every length in this file, in body heights."""
RING = np.column_stack([np.cos(np.arange(12) * np.pi / 6), np.sin(np.arange(12) * np.pi / 6)])


@dataclass(frozen=True)
class Outfit:
    shirt: Colour
    shorts: Colour
    trim: Colour
    skin: Colour = SKIN_TONES[0]
    number: str = ""
    trousers: bool = False


def pose(gait: float, speed_m_s: float, guarding: float) -> Floats:
    """Joints as forward, right, up."""

    def bone(length: float, swing: float, spread: float = 0) -> Floats:
        return length * np.array(
            [np.sin(swing) * np.cos(spread), np.sin(spread), -np.cos(swing) * np.cos(spread)]
        )

    effort = min(speed_m_s / 4.5, 1) ** 0.7
    joints = np.zeros((JOINT_COUNT, 3))
    neck = joints[Joint.NECK] = -bone(0.3, -0.06 - 0.22 * effort - 0.25 * guarding)
    head = neck + np.array([0.02, 0, 0.105])
    joints[Joint.NOSE] = head + np.array([0.058, 0, -0.008])
    for side, arm, leg, ear, eye in zip(
        (1, -1), ARMS, LEGS, EARS, (Joint.RIGHT_EYE, Joint.LEFT_EYE), strict=True
    ):
        swing = side * np.sin(gait) * effort
        thigh = 0.1 + 0.15 * effort + 0.65 * swing + 0.45 * guarding
        knee = 0.18 + effort * (0.75 + 0.65 * side * np.cos(gait + 0.4)) + 0.7 * guarding
        stance = side * (0.07 + 0.22 * guarding)
        joints[leg] = np.cumsum(
            [
                [0, side * 0.052, 0],
                bone(0.245, thigh, stance),
                bone(0.24, thigh - knee, stance / 2),
            ],
            axis=0,
        )
        upper, spread = -0.8 * swing + 0.3 * guarding, side * (0.2 + 0.75 * guarding)
        shoulder = neck + np.array([0, side * 0.105, 0])
        joints[arm] = np.cumsum(
            [shoulder, bone(0.17, upper, spread), bone(0.17, upper + 0.45 + effort, spread * 0.8)],
            axis=0,
        )
        joints[ear] = head + np.array([0, side * 0.045, 0])
        joints[eye] = head + np.array([0.045, side * 0.02, 0.01])
    joints[:, 2] += 0.04 - joints[:, 2].min()
    return joints


class Figure:
    """A pose, stood on the court and seen by a camera."""

    def __init__(
        self, joints: Floats, position_m: Floats, facing: Floats, height_m: float, camera: Camera
    ) -> None:
        axes = np.array([[*facing, 0], [-facing[1], facing[0], 0], [0, 0, 1]]) * height_m
        hips = joints[[leg[0] for leg in LEGS]].mean(axis=0)
        toes = joints[[leg[2] for leg in LEGS]] + np.array([0.07, 0, -0.02])
        ring = np.pad(RING, ((0, 0), (0, 1)))
        parts = [
            joints,
            toes,
            hips + ring * (0.058, 0.085, 0),
            joints[Joint.NECK] + ring * (0.06, 0.098, 0) - (0, 0, 0.012),
            ring * 0.2,
        ]
        points_px, metre_px = camera.project(np.vstack(parts) @ axes + np.array([*position_m, 0]))
        self.joints_px, self._toes, self._waist, self._chest, self._shadow = np.split(
            points_px, np.cumsum([len(part) for part in parts[:-1]])
        )
        self._nearness = metre_px
        self._unit = float(metre_px[Joint.NECK]) * height_m
        self._facing = facing
        self._head = self.joints_px[EARS].mean(axis=0)
        body = np.vstack([self.joints_px, self._toes, self._head - (0, 0.04 * self._unit)])
        self.box_px = np.concatenate(
            [body.min(axis=0) - 0.025 * self._unit, body.max(axis=0) + 0.025 * self._unit]
        )

    def draw_shadow(self, image: Image) -> None:
        left, top = (self._shadow.min(axis=0) - 12).clip(0).astype(int)
        right, bottom = (self._shadow.max(axis=0) + 12).clip(0).astype(int)
        area = image[top:bottom, left:right]
        if area.size:
            light = np.full_like(area, 255)
            fill(light, self._shadow - (left, top), (178, 174, 180))
            area[:] = cv2.multiply(area, cv2.blur(light, (15, 7)), scale=1 / 255)

    def draw(self, image: Image, outfit: Outfit) -> None:
        far, near = np.argsort([self._nearness[arm[0]] for arm in ARMS])
        self._draw_arm(image, far, outfit, 0.85)
        self._draw_leg(image, far, outfit, 0.85)
        self._draw_leg(image, near, outfit, 1)
        self._draw_trunk(image, outfit)
        self._draw_arm(image, near, outfit, 1)

    def _limb(self, image: Image, ends_px: Floats, width: float, colour: Colour) -> None:
        width_px = width * self._unit
        stroke(image, ends_px, shade(colour, 0.74), width_px - 1)
        stroke(image, ends_px - width_px * 0.14, colour, width_px * 0.55 - 1)

    def _draw_arm(self, image: Image, side: int, outfit: Outfit, light: float) -> None:
        arm, skin = self.joints_px[ARMS[side]], shade(outfit.skin, light)
        self._limb(image, arm[1:], 0.04, skin)
        self._limb(image, arm[:2], 0.052, shade(outfit.shirt, light) if outfit.trousers else skin)

    def _draw_leg(self, image: Image, side: int, outfit: Outfit, light: float) -> None:
        hip, knee, ankle = self.joints_px[LEGS[side]]
        shin = shade(outfit.shorts if outfit.trousers else outfit.skin, light)
        shoe = shade(outfit.shorts if outfit.trousers else (245, 245, 245), light)
        self._limb(image, np.array([knee, ankle]), 0.048, shin)
        self._limb(image, np.array([hip, knee, knee * 0.6 + ankle * 0.4]), 0.06, shin)
        self._limb(
            image, np.array([ankle * 0.85 + knee * 0.15, ankle, self._toes[side]]), 0.046, shoe
        )
        self._limb(
            image, np.array([hip, hip * 0.35 + knee * 0.65]), 0.095, shade(outfit.shorts, light)
        )

    def _draw_trunk(self, image: Image, outfit: Outfit) -> None:
        outline = cv2.convexHull(np.vstack([self._waist, self._chest]).astype(np.float32))[:, 0]
        middle, neck = outline.mean(axis=0), self.joints_px[Joint.NECK]
        fill(image, outline, shade(outfit.shirt, 0.78))
        fill(
            image,
            middle + (outline - middle) * (0.72, 0.94) - (0.014 * self._unit, 0),
            outfit.shirt,
        )
        if outfit.number and abs(self._facing[1]) > 0.45:
            lettering(image, outfit.number, middle, 0.075 * self._unit, outfit.trim)
        self._limb(image, np.array([neck, self._head]), 0.05, outfit.skin)
        radius = HEAD_RADIUS * self._unit
        disc(image, self._head, radius, (36, 28, 24))
        face = self._head + radius * np.array(
            [0.28 * self._facing[0], 0.3 - 0.25 * min(self._facing[1], 0)]
        )
        disc(image, face, radius * (0.78 + 0.25 * min(self._facing[1], 0)), outfit.skin)
