"""One run's camera, wall and actors, all drawn from its random generator."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import ArrayLike

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.camera import Camera
from segtrack_ros.core.frame import Frame
from segtrack_ros.evaluation.clip import Truth
from segtrack_ros.evaluation.staged.layers import Layer, Panorama, Sprite, back_and_forth, composite, noisy, target_mask
from segtrack_ros.evaluation.staged.source import HEIGHT, SIZE, WIDTH, Source

FPS = 30
MAX_SWAY = 30  # pixels that the camera's sway and pan together can move the image
_FOCAL, _BASELINE = 600, 0.12
_CAMERA = Camera(_FOCAL, _FOCAL, WIDTH / 2, HEIGHT / 2, _BASELINE)
_MAX_SWELL = 0.12


class Actor:
    """A cut-out that stands still or plays its own clip, while it rocks and swells a little."""

    def __init__(self, sprites: list[Sprite], rng: np.random.Generator, metres: float, is_target: bool) -> None:
        self.sprites, self.metres, self._is_target = sprites, metres, is_target
        self._rate = rng.choice([0, 0.5, 1])
        self._lead = 0 if is_target else int(rng.integers(len(sprites)))
        self._amounts = rng.uniform(0, (_MAX_SWELL, math.radians(10))) * (rng.random() < 0.75)
        self._paces = rng.uniform(0.03, 0.12, 2) * rng.choice([-1, 1], 2)
        self._outlines = [
            sprite.outline() for sprite in (sprites if self._rate else [back_and_forth(sprites, self._lead)])
        ]
        self.radius = (1 + self._amounts[0]) * float(np.linalg.norm(np.vstack(self._outlines), axis=1).max()) + 2

    def reach(self, direction: Array) -> float:
        """How far it usually extends from its anchor along a unit vector. It never leaves its `radius`."""
        return float(np.mean([(outline @ direction).max() for outline in self._outlines]))

    def at(self, t: int, place: Array, scale: float = 1.0, angle: float = 0.0) -> Layer:
        """It grows by coming nearer."""
        swell, rock = self._amounts * np.sin(self._paces * t)
        sprite = back_and_forth(self.sprites, int(self._lead + self._rate * t))
        return Layer(sprite, place, self.metres / scale, scale * (1 + swell), angle + rock, self._is_target)


@dataclass(eq=False)
class Stage:
    """A trial may replace `wall`, `wall_metres`, `wall_speed`, `noise` and `dots` before its first shot."""

    source: Source  # gives the object
    other: Source  # gives the wall, or what covers the object
    rng: np.random.Generator
    length: int
    is_stereo: bool

    def __post_init__(self) -> None:
        rng = self.rng
        self.wall, self.wall_metres = Panorama(self.other.backdrop), rng.uniform(4, 8)
        self.wall_speed = 0.0  # pixels a frame along x, for a camera that follows the object
        self.noise = rng.uniform(1, 3)
        self.dots: Panorama | None = None  # makes the images dim and grey
        self._dimming = rng.uniform(0.25, 0.55)
        self._sway, self._paces = rng.uniform(0, (8, 5)), rng.uniform(0.05, 0.25, 2)
        self._pan = rng.uniform(-1, 1, 2) * (MAX_SWAY - 8, 10) * (rng.random() < 0.5) / self.length

    def target(self, smallest: float = 70, largest: float = 170) -> Actor:
        """The source's object, with a longer side of so many pixels."""
        factor = self.rng.uniform(smallest, largest) / np.ptp(self.source.sprites[0].outline(), axis=0).max()
        return Actor(
            [sprite.scaled(factor) for sprite in self.source.sprites], self.rng, self.rng.uniform(1.6, 3), True
        )

    def place(self, margin: float) -> Array:
        """Anywhere that is this far inside the image, or else in its middle."""
        spare = np.maximum(np.array(SIZE) / 2 - margin, 0)
        return np.array(SIZE) / 2 + self.rng.uniform(-spare, spare)

    def moments(self, *spans: tuple[float, float]) -> Array:
        """The frames at which phases end that fill the run. Each one's relative length is drawn from its span."""
        ends = np.cumsum([self.rng.uniform(*span) for span in spans])
        return np.round(ends / ends[-1] * (self.length - 1))

    def shot(self, t: int, layers: Sequence[Layer], is_scored: bool = True) -> tuple[Frame, Truth]:
        left, shown = self._view(t, layers, 0)
        right = self._view(t, layers, _FOCAL * _BASELINE)[0] if self.is_stereo else None
        mask, target = target_mask(shown, layers), next((layer for layer in layers if layer.is_target), None)
        is_in_view = target is not None and bool(2 * np.count_nonzero(mask) >= target.sprite.area * target.scale**2)
        truth = Truth(Box.of_mask(mask), mask, is_scored=is_scored and t > 0, is_in_view=is_in_view)
        return Frame(left, right, t / FPS, camera=_CAMERA if self.is_stereo else None), truth

    def _view(self, t: int, layers: Sequence[Layer], parallax: float) -> tuple[Array, Array]:
        sway = self._sway * np.sin(self._paces * t) + self._pan * t
        image = self.wall.shifted(sway[0] + self.wall_speed * t - parallax / self.wall_metres, sway[1])
        shown = composite(image, layers, parallax, sway)
        if self.dots is not None:
            light = self.dots.shifted(-parallax / self.wall_metres)
            for index, layer in enumerate(layers, 1):
                np.copyto(light, self.dots.shifted(-parallax / layer.metres), where=shown == index)
            image = cv2.addWeighted(cv2.cvtColor(image, cv2.COLOR_BGR2GRAY), self._dimming, light, 1, 0)
        return noisy(image, self.noise, self.rng), shown


def glide(t: float, moments: ArrayLike, places: ArrayLike) -> Array:
    """The x, y at frame t of something that is at each place at its moment, and moves steadily between them."""
    return np.array([np.interp(t, np.asarray(moments), axis) for axis in np.transpose(places)])


def heading(angle: float) -> Array:
    return np.array([math.cos(angle), math.sin(angle)])
