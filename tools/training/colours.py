"""Changes of colour and quality that leave every label as it is."""

import cv2
import numpy as np
from numpy.random import Generator

from edge.arrays import Image


def log_uniform(rng: Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def recolour(image: Image, rng: Generator) -> Image:
    """The few labelled games must stand for every kit, floor and lamp."""
    grey = np.full((3, 3), 1 / 3)
    angle = rng.uniform(-np.pi, np.pi) if rng.random() < 0.4 else rng.normal(0, 0.15)
    spin = np.cross(np.eye(3), np.full(3, 3**-0.5))
    chroma = np.cos(angle) * (np.eye(3) - grey) + np.sin(angle) * spin
    gain = log_uniform(rng, 0.6, 1.35) * rng.uniform(0.92, 1.08, (3, 1))
    matrix = (grey + chroma * rng.uniform(0.4, 1.4)) * gain
    image = cv2.transform(image, np.hstack([matrix, np.full((3, 1), rng.uniform(-20, 25))]))
    curve = (np.arange(256) / 255) ** log_uniform(rng, 0.7, 1.45) * 255
    return cv2.LUT(image, curve.astype(np.uint8))


def degrade(image: Image, rng: Generator) -> Image:
    """Motion blur, soft focus or compression, as feeds have."""
    choice = rng.random()
    if choice < 0.12:
        return cv2.blur(image, (int(rng.choice([3, 3, 5])), 1))
    if choice < 0.24:
        return cv2.GaussianBlur(image, (5, 5), rng.uniform(0.5, 1.1))
    if choice < 0.34:
        _, packed = cv2.imencode(
            ".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(25, 80))]
        )
        return np.asarray(cv2.imdecode(packed, cv2.IMREAD_COLOR))
    return image
