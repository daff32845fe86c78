"""Where a mark lets its object be, in a window of fixed area around it."""

import math
from dataclasses import dataclass
from enum import Enum

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.mark import Mark

_AREA = 240 * 240
_MIN_SIDE = 24
_MARGIN = 0.2  # of known background around the bounds, in their mean side
_SURROUNDED = 0.6  # background strokes in this share of all directions count as a loop


class Bounds(Enum):
    """What limits the object."""

    BOX = "box"
    LOOP = "loop"  # background strokes around it
    OPEN = "open"  # nothing but the size of its strokes


@dataclass(frozen=True, eq=False)
class Layout:
    """`window` is a part of the image. The masks are bool and of its size; `size` is the working size."""

    kind: Bounds
    window: tuple[slice, slice]
    size: tuple[int, int]
    bounds: Array
    on: Array  # strokes on the object
    off: Array  # strokes on the background

    @classmethod
    def of(cls, mark: Mark, width: int, height: int) -> "Layout":
        on, off = mark.strokes(width, height)
        if mark.box is None:
            kind, bounds = _bounds_of_strokes(on, off)
        else:
            kind, bounds = Bounds.BOX, np.zeros((height, width), bool)
            bounds[Box(*mark.box).slices()] = True
        reach = Box.of_mask(bounds | on) or Box(0, 0, width, height)
        margin = 2 * max(_MARGIN * math.sqrt(reach.area), 2)
        window = Box.around(*reach.centre, reach.w + margin, reach.h + margin).slices()
        rows, columns = bounds[window].shape
        scale = math.sqrt(_AREA / (rows * columns))
        across, down = (min(max(round(side * scale), _MIN_SIDE), _AREA // _MIN_SIDE) for side in (columns, rows))
        return cls(kind, window, (across, down), bounds[window], on[window], off[window])

    @property
    def allowed(self) -> Array:
        """Strokes overrule the bounds."""
        return self.bounds & ~self.off | self.on

    def resampled(self, patch: Array) -> Array:
        """An array of the window's size, at the working size."""
        shrinks = self.size[0] < patch.shape[1]
        return cv2.resize(patch, self.size, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_LINEAR)

    def covered(self, mask: Array, share: float) -> Array:
        """The working pixels that the window's mask covers, by more than this share of the best covered one."""
        cover = self.resampled(mask.view(np.uint8) * np.uint8(255))
        return cover > share * cover.max()


def _bounds_of_strokes(on: Array, off: Array) -> tuple[Bounds, Array]:
    stroked = Box.of_mask(on) or Box(0, 0, *on.shape[::-1])
    bounds = np.zeros(on.shape, np.uint8)
    around = cv2.findNonZero(off.view(np.uint8))
    if around is not None and _share_of_directions(around.reshape(-1, 2), stroked.centre) >= _SURROUNDED:
        kind = Bounds.LOOP
        cv2.fillConvexPoly(bounds, cv2.convexHull(around), 1)
    else:
        kind = Bounds.OPEN
        reach = 1.2 * max(stroked.w, stroked.h) + 0.3 * min(on.shape)
        bounds[Box.around(*stroked.centre, stroked.w + reach, stroked.h + reach).slices()] = 1
    region = (Box.of_mask(bounds | on) or stroked).slices()
    count, parts = cv2.connectedComponents((bounds | on)[region] & ~off[region], connectivity=4)
    bounds[region] = (np.bincount(parts[on[region]], minlength=count) > 0)[parts]
    return kind, bounds.view(bool)


def _share_of_directions(points: Array, centre: tuple[float, float]) -> float:
    """The share of the full circle in which points lie, seen from the centre, short gaps included."""
    angles = np.sort(np.arctan2(points[:, 1] - centre[1], points[:, 0] - centre[0]))
    gaps = np.diff(angles, append=angles[0] + 2 * math.pi)
    return 1 - float(gaps[gaps > math.radians(20)].sum()) / (2 * math.pi)
