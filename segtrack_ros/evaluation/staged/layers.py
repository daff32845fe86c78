"""Composites flat pictures that face the camera."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import TypeVar

import cv2
import numpy as np
from numpy.typing import ArrayLike

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box

_Item = TypeVar("_Item")
_NOISE_SIGMA = 24  # of the stored noise, in grey levels


@dataclass(frozen=True, eq=False)
class Sprite:
    """h x w x 4 uint8, BGR and opacity. It is placed by its `anchor`, an x, y among its own pixels."""

    pixels: Array
    anchor: Array

    @classmethod
    def cut_out(cls, image: Array, mask: Array) -> "Sprite":
        """What a mask, which must not be empty, covers. The anchor is its centroid."""
        x, y, w, h = cv2.boundingRect(mask.view(np.uint8))
        region = Box(x - 2, y - 2, w + 4, h + 4).slices()
        opacity = mask[region] * np.uint8(255)
        moments = cv2.moments(opacity)
        return cls(np.dstack([image[region], opacity]), np.array([moments["m10"], moments["m01"]]) / moments["m00"])

    @classmethod
    def board(cls, image: Array) -> "Sprite":
        """An opaque rectangle, anchored at its centre."""
        return cls(cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), (np.array(image.shape[1::-1]) - 1) / 2)

    @property
    def area(self) -> float:
        return cv2.sumElems(self.pixels)[3] / 255

    def outline(self) -> Array:
        """N x 2: the corners of its convex hull, from the anchor."""
        opacity = self.pixels[..., 3]
        return (
            cv2.convexHull(cv2.findNonZero((opacity > opacity.max() // 2).view(np.uint8))).reshape(-1, 2) - self.anchor
        )

    def scaled(self, factor: float) -> "Sprite":
        """Without aliasing, which a layer's own scale does not prevent."""
        before = np.array(self.pixels.shape[1::-1])
        size = np.maximum(np.round(before * factor), 3).astype(int)
        pixels = cv2.resize(
            self.pixels, size.tolist(), interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_LINEAR
        )
        return Sprite(pixels, (self.anchor + 0.5) * size / before - 0.5)

    def altered(self, gains: Array, flips: Array) -> "Sprite":
        """With a gain for each of B, G and R, and mirrored along x and y where `flips` says so."""
        pixels = np.flip(self.pixels, tuple(axis for axis in (0, 1) if flips[1 - axis]))
        anchor = np.where(flips, np.array(pixels.shape[1::-1]) - 1 - self.anchor, self.anchor)
        return Sprite(cv2.transform(np.ascontiguousarray(pixels), np.diag([*gains, 1])), anchor)


@dataclass(frozen=True, eq=False)
class Layer:
    sprite: Sprite
    place: Array  # x, y of the anchor in the left image
    metres: float
    scale: float = 1.0
    angle: float = 0.0  # radians, clockwise
    is_target: bool = False

    def draw(self, canvas: Array, shift: ArrayLike) -> tuple[tuple[slice, slice], Array]:
        """Blend it into an H x W x 3 canvas. Returns the region that it touches, and which pixels there it covers."""
        cos, sin = self.scale * math.cos(self.angle), self.scale * math.sin(self.angle)
        turn = np.array([[cos, -sin], [sin, cos]])
        origin = self.place + shift - turn @ self.sprite.anchor
        height, width = self.sprite.pixels.shape[:2]
        corners = np.array([[-1, -1], [width, -1], [-1, height], [width, height]]) @ turn.T + origin
        first, end = np.clip([corners.min(axis=0), corners.max(axis=0) + 1], 0, canvas.shape[1::-1]).astype(int)
        region = slice(first[1], end[1]), slice(first[0], end[0])
        if not canvas[region].size:
            return region, np.zeros(canvas[region].shape[:2], bool)
        warped = cv2.warpAffine(self.sprite.pixels, np.column_stack([turn, origin - first]), (end - first).tolist())
        opacity = cv2.extractChannel(warped, 3)
        clear = cv2.cvtColor(255 - opacity, cv2.COLOR_GRAY2BGR)
        front = cv2.multiply(cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), cv2.bitwise_not(clear), scale=1 / 255)
        canvas[region] = cv2.add(front, cv2.multiply(canvas[region], clear, scale=1 / 255))
        return region, opacity > 127


def composite(canvas: Array, layers: Sequence[Layer], parallax: float = 0.0, sway: ArrayLike = (0, 0)) -> Array:
    """Draw from far to near. Returns H x W uint8: for each pixel 1 + the index of the layer that it shows, else 0.

    `parallax` is the disparity at one metre for the right camera, and 0 for the left.
    """
    shown = np.zeros(canvas.shape[:2], np.uint8)
    for index, layer in sorted(enumerate(layers, 1), key=lambda entry: -entry[1].metres):
        region, covered = layer.draw(canvas, np.subtract(sway, (parallax / layer.metres, 0)))
        np.copyto(shown[region], np.uint8(index), where=covered)
    return shown


def target_mask(shown: Array, layers: Sequence[Layer]) -> Array:
    return shown == next((index for index, layer in enumerate(layers, 1) if layer.is_target), 255)


class Panorama:
    """A picture that goes on as its own mirror image: for ever along x, and for half its height along y."""

    def __init__(self, image: Array) -> None:
        self._height, self._width = image.shape[:2]
        margin = self._height // 2
        self._padded = cv2.copyMakeBorder(image, margin, margin, 0, 2 * self._width + 1, cv2.BORDER_REFLECT)

    def shifted(self, x: float, y: float = 0.0) -> Array:
        """Blends neighbouring crops, which is several times faster than a warp."""
        (left, across), (top, down) = divmod(-x, 1), divmod(self._height // 2 - y, 1)
        crop = self._padded[int(top) :, int(left) % (2 * self._width) :][: self._height + 1, : self._width + 1]
        crop = cv2.addWeighted(crop[:, :-1], 1 - across, crop[:, 1:], across, 0)
        return cv2.addWeighted(crop[:-1], 1 - down, crop[1:], down, 0)


def noisy(image: Array, sigma: float, rng: np.random.Generator) -> Array:
    """With Gaussian sensor noise: a random stretch of one long stored draw, which is far cheaper than a new one."""
    stored = _stored_noise(image.size)
    noise = stored[rng.integers(len(stored) - image.size) :][: image.size].reshape(image.shape)
    return cv2.addWeighted(image, 1, noise, sigma / _NOISE_SIGMA, -128 * sigma / _NOISE_SIGMA)


@cache
def _stored_noise(size: int) -> Array:
    noise = np.random.default_rng(0).standard_normal(8 * size, np.float32)
    return (128.5 + _NOISE_SIGMA * noise).clip(0, 255).astype(np.uint8)


def back_and_forth(items: Sequence[_Item], index: int) -> _Item:
    period = max(2 * len(items) - 2, 1)
    return items[min(index % period, -index % period)]
