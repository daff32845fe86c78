"""Axis-aligned boxes."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array


class Box(NamedTuple):
    """Covers columns x to x + w - 1 and rows y to y + h - 1, 0-based. Values may be fractional."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, cx: float, cy: float, w: float, h: float) -> "Box":
        return cls(cx - w / 2, cy - h / 2, w, h)

    @classmethod
    def of_mask(cls, mask: Array) -> "Box | None":
        """The tight box of an H x W bool or uint8 mask's non-zero pixels, or None where there are none."""
        x, y, w, h = cv2.boundingRect(np.ascontiguousarray(mask).view(np.uint8))
        return cls(x, y, w, h) if w else None

    @property
    def centre(self) -> tuple[float, float]:
        """In the box's own coordinates, where pixel (0, 0) has its centre at (0.5, 0.5)."""
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return self.w * self.h

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def grown(self, factor: float) -> "Box":
        """Scaled about its centre."""
        return Box.around(*self.centre, self.w * factor, self.h * factor)

    def mapped(self, source: "Box", target: "Box") -> "Box":
        """This box after the shift and stretch that take `source` to `target`."""
        sx, sy = target.w / source.w, target.h / source.h
        return Box(target.x + (self.x - source.x) * sx, target.y + (self.y - source.y) * sy, self.w * sx, self.h * sy)

    def toward(self, other: "Box", share: float) -> "Box":
        return Box(*(mine + share * (theirs - mine) for mine, theirs in zip(self, other, strict=True)))

    def union(self, other: "Box") -> "Box":
        x, y = min(self.x, other.x), min(self.y, other.y)
        return Box(x, y, max(self.x + self.w, other.x + other.w) - x, max(self.y + self.h, other.y + other.h) - y)

    def intersection(self, other: "Box") -> "Box":
        """Of zero area where the two do not meet."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right, bottom = min(self.x + self.w, other.x + other.w), min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(right - x, 0), max(bottom - y, 0))

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        shared = self.intersection(other).area
        return shared / (self.area + other.area - shared) if shared else 0.0

    def share_with(self, other: "Box") -> float:
        """The intersection over the smaller of the two."""
        return self.intersection(other).area / min(self.area, other.area)

    def slices(self) -> tuple[slice, slice]:
        """Rows and columns of the pixels whose centres it covers, for indexing an image."""
        left, top, right, bottom = (
            max(math.ceil(edge - 0.5), 0) for edge in (self.x, self.y, self.x + self.w, self.y + self.h)
        )
        return slice(top, bottom), slice(left, right)
