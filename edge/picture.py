"""A frame's pixels, left in the decoder's own planes until someone asks for a part."""

import cv2
import numpy as np

from edge.arrays import Floats, Image

Region = tuple[int, int, int, int]
"""Left, top, right and bottom in source pixels."""
LEAST_LUMA_SCALE, LEAST_CHROMA_SCALE = 0.45, 0.1
"""Bilinear sampling aliases once it shrinks by over half. Chroma is too smooth to mind."""


class Plane:
    """One channel, of any resolution, stretched over the whole picture."""

    def __init__(self, pixels: Image, size_px: tuple[int, int], least_scale: float) -> None:
        self._levels = [pixels]
        self._size_px, self._least_scale = size_px, least_scale

    def _level(self, scale: float) -> Image:
        """The first halving that needs no shrinking below the least scale. Each is made once."""
        for depth in range(8):
            level = self._levels[depth]
            rows, columns = level.shape[0] // 2, level.shape[1] // 2
            if (
                scale * self._size_px[0] / level.shape[1] >= self._least_scale
                or min(rows, columns) < 2
            ):
                break
            if depth + 1 == len(self._levels):
                even = level[: rows * 2, : columns * 2]
                self._levels.append(cv2.resize(even, (columns, rows), interpolation=cv2.INTER_AREA))
        return level

    def resized(self, region: Region, size: tuple[int, int], out: Image | None = None) -> Image:
        left, top, right, bottom = region
        level = self._level(size[0] / (right - left))
        x, y = level.shape[1] / self._size_px[0], level.shape[0] / self._size_px[1]
        part = level[int(top * y) : -int(-bottom * y // 1), int(left * x) : -int(-right * x // 1)]
        return cv2.resize(part, size, out)

    def at(self, x_px: Floats, y_px: Floats) -> Image:
        pixels = self._levels[0]
        x, y = pixels.shape[1] / self._size_px[0], pixels.shape[0] / self._size_px[1]
        return cv2.remap(
            pixels, x_px * x, y_px * y, cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
        )


class Picture:
    """Video-range Y, U and V."""

    def __init__(self, y: Image, u: Image, v: Image, size_px: tuple[int, int]) -> None:
        self.size_px = size_px
        self._planes = [Plane(y, size_px, LEAST_LUMA_SCALE)]
        self._planes += [Plane(chroma, size_px, LEAST_CHROMA_SCALE) for chroma in (u, v)]

    @classmethod
    def from_rgb(cls, image: Image, conversion: int = cv2.COLOR_RGB2YUV_I420) -> "Picture":
        height, width = image.shape[:2]
        even = image[: height // 2 * 2, : width // 2 * 2]
        y, u, v = _i420_planes(cv2.cvtColor(even, conversion))
        return cls(y, u, v, (width, height))

    @classmethod
    def from_bgr(cls, image: Image) -> "Picture":
        return cls.from_rgb(image, cv2.COLOR_BGR2YUV_I420)

    @property
    def whole(self) -> Region:
        return (0, 0, *self.size_px)

    def grey(self, size: tuple[int, int]) -> Image:
        return self._planes[0].resized(self.whole, size)

    def rgb(self, region: Region, size: tuple[int, int]) -> Image:
        """A region at an even size. It is scaled first, so that few pixels need converting."""
        packed = np.empty((size[1] * 3 // 2, size[0]), np.uint8)
        for plane, out in zip(self._planes, _i420_planes(packed), strict=True):
            plane.resized(region, (out.shape[1], out.shape[0]), out)
        return cv2.cvtColor(packed, cv2.COLOR_YUV2RGB_I420)

    def yuv_at(self, x_px: Floats, y_px: Floats) -> Image:
        """The colours at two-dimensional arrays of points."""
        x, y = (np.subtract(axis, 0.5, dtype=np.float32) for axis in (x_px, y_px))
        return cv2.merge([plane.at(x, y) for plane in self._planes])


def _i420_planes(packed: Image) -> tuple[Image, Image, Image]:
    height = len(packed) * 2 // 3
    u, v = packed[height:].reshape(2, height // 2, -1)
    return packed[:height], u, v


def yuv_to_rgb(colours: Floats) -> Image:
    """For a list of colours in a `Picture`'s space."""
    full_range = (colours - (16, 128, 128)) * (255 / 219, 255 / 224, 255 / 224) + (0, 128, 128)
    return cv2.cvtColor(
        full_range.clip(0, 255).astype(np.uint8)[None, :, [0, 2, 1]], cv2.COLOR_YCrCb2RGB
    )[0]
