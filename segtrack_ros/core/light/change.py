"""How the whole image has changed since the last frame: by its light, or by a cut."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array

THUMBNAIL = 64, 48
UNCLIPPED = 6, 245
NOTICEABLE = 0.012  # the least change of a channel's mean, as a share of it
EXPLAINED = 0.6  # a change of light must cut the difference between two frames to this share
RELATED = 0.4  # the correlation below which two frames show different scenes
DIFFERENT = 12.0  # grey levels, of the median block


@dataclass(frozen=True)
class Light:
    """A change of light takes a level v, from 0 to 1, to gain * v ** gamma. Gains are blue's, green's and red's."""

    gains: tuple[float, ...] = (1.0, 1.0, 1.0)
    gamma: float = 1.0

    def then(self, later: "Light") -> "Light":
        gains = tuple(second * first**later.gamma for first, second in zip(self.gains, later.gains, strict=True))
        return Light(gains, self.gamma * later.gamma)

    @property
    def strength(self) -> float:
        """The largest log ratio that it makes of a dark or a light level."""
        return float(np.abs(np.log(self.gains)[:, None] + (self.gamma - 1) * np.log([0.2, 0.7])).max())

    @property
    def table(self) -> Array:
        """256 x 3 uint8: what becomes of each level."""
        levels = np.linspace(0, 1, 256)[:, None] ** self.gamma * self.gains
        return np.minimum(255 * levels + 0.5, 255).astype(np.uint8)

    def on(self, bgr: Array) -> Array:
        return cv2.LUT(bgr, self.table[None])


class Change(NamedTuple):
    light: Light | None = None
    is_cut: bool = False


def thumbnail(image: Array) -> Array:
    """Single pixels, since a mean would mix clipped ones with others. Always in BGR."""
    small = cv2.resize(image, THUMBNAIL, interpolation=cv2.INTER_NEAREST)
    return small if small.ndim == 3 else cv2.cvtColor(small, cv2.COLOR_GRAY2BGR)


def change_between(before: Array, now: Array) -> Change:
    """Of two thumbnails. The light is fitted to their quantiles, which motion hardly moves, and checked in place."""
    coarse = _shrunk(before, 4), _shrunk(now, 4)
    if cv2.matchTemplate(*coarse, cv2.TM_CCOEFF_NORMED)[0, 0] < RELATED:
        return Change(is_cut=_difference(before, now) > DIFFERENT)
    means = np.array([cv2.mean(before)[:3], cv2.mean(now)[:3]]) + 1
    if np.abs(means[1] / means[0] - 1).max() < NOTICEABLE:
        return Change()
    light = _fitted_light(before, now)
    return Change(
        light if light and _difference(light.on(before), now) < EXPLAINED * _difference(before, now) else None
    )


def _shrunk(image: Array, factor: int) -> Array:
    return cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA)


def _difference(first: Array, second: Array) -> float:
    """In the median block. Blocks are large, so that motion changes them little."""
    differences = cv2.absdiff(_shrunk(first, 8), _shrunk(second, 8)).reshape(-1, 3).sum(axis=1)
    return float(np.partition(differences, len(differences) // 2)[len(differences) // 2]) / 3


def _fitted_light(before: Array, now: Array) -> Light | None:
    levels = np.sort(np.array([before, now]).reshape(2, -1, 3), axis=1, kind="stable")[:, 50::100]
    weights = ((levels > UNCLIPPED[0]) & (levels < UNCLIPPED[1])).all(axis=0) * levels.min(axis=0).astype(float)
    if not weights.any(axis=0).all():
        return None
    weights /= weights.sum(axis=0)
    logs = np.log(np.maximum(levels, 1) / 255)
    centres = (logs * weights).sum(axis=1)
    old, new = logs - centres[:, None]
    steadying = 3e-3  # an image of few levels says nothing about gamma
    gamma = float(((weights * old * new).sum() + steadying) / ((weights * old * old).sum() + steadying))
    return Light(tuple(np.exp(centres[1] - gamma * centres[0]).tolist()), gamma)
