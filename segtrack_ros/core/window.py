"""The part of the image that an object is segmented in, resampled to a fixed area."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import WindowSettings

SIDE_STEP = 16
MIN_SIDE = 48
MIN_MARGIN = 8


@dataclass(frozen=True)
class Window:
    """`box` of the image, seen as `width` x `height` pixels."""

    box: Box
    width: int
    height: int

    @classmethod
    def covering(cls, box: Box, side: int, max_zoom: float = 1.0) -> "Window":
        """A window of about `side` squared pixels; fewer where that would magnify by more than `max_zoom`."""
        zoom = min(side / math.sqrt(box.area), max_zoom)
        width, height = (max(round(length * zoom / SIDE_STEP) * SIDE_STEP, MIN_SIDE) for length in (box.w, box.h))
        return cls(box, width, height)

    @classmethod
    def around(cls, body: Box, image_size: tuple[int, int], settings: WindowSettings) -> "Window":
        """The object's box and a margin, as far as they lie in the image; never less than a few pixels of it."""
        image = Box(0, 0, *image_size)
        if settings.whole_image:
            return cls.covering(image, settings.side, settings.zoom)
        margin = settings.margin * math.sqrt(body.area) + MIN_MARGIN
        cx, cy = (min(max(centre, 0), side) for centre, side in zip(body.centre, image_size, strict=True))
        box = Box.around(*body.centre, body.w + 2 * margin, body.h + 2 * margin)
        return cls.covering(
            box.union(Box.around(cx, cy, 2 * margin, 2 * margin)).intersection(image), settings.side, settings.zoom
        )

    @property
    def size(self) -> tuple[int, int]:
        return self.width, self.height

    @cached_property
    def to_image(self) -> Array:
        """3 x 3 matrix from window to image pixel coordinates."""
        return box_to_box(Box(0, 0, self.width, self.height), self.box)

    @cached_property
    def from_image(self) -> Array:
        return box_to_box(self.box, Box(0, 0, self.width, self.height))

    @property
    def pixel_area(self) -> float:
        """Image pixels in one window pixel."""
        return self.box.area / (self.width * self.height)

    def box_in_image(self, box: Box) -> Box:
        return box.mapped(Box(0, 0, self.width, self.height), self.box)

    def box_in_window(self, box: Box) -> Box:
        return box.mapped(self.box, Box(0, 0, self.width, self.height))

    def crop(self, image: Array) -> Array:
        """The window's view of an image, at a cost that does not depend on the image's size."""
        if self.pixel_area < 4:
            return warp(image, self.to_image, self.size)
        doubled = Window(self.box, 2 * self.width, 2 * self.height)
        return cv2.resize(warp(image, doubled.to_image, doubled.size), self.size, interpolation=cv2.INTER_AREA)

    def crop_nearest(self, image: Array) -> Array:
        """For images whose values must not be mixed."""
        return warp(image, self.to_image, self.size, cv2.INTER_NEAREST)


def box_to_box(source: Box, target: Box) -> Array:
    """The 3 x 3 matrix on pixel coordinates that takes one box to another."""
    sx, sy = target.w / source.w, target.h / source.h
    return np.array(
        [[sx, 0, target.x + (0.5 - source.x) * sx - 0.5], [0, sy, target.y + (0.5 - source.y) * sy - 0.5], [0, 0, 1]]
    )


def warp(image: Array, to_source: Array, size: tuple[int, int], interpolation: int = cv2.INTER_LINEAR) -> Array:
    """An image of `size` whose pixel p is `image` at `to_source` p, with borders repeated."""
    flags = interpolation | cv2.WARP_INVERSE_MAP
    return cv2.warpAffine(image, to_source[:2], size, flags=flags, borderMode=cv2.BORDER_REPLICATE)
