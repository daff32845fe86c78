"""What the tracker says about one frame."""

from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box


class State(str, Enum):
    TRACKING = "tracking"
    OCCLUDED = "occluded"  # expected nearby; empty mask
    LOST = "lost"  # searching the whole image; empty mask


@dataclass(frozen=True, eq=False)
class Position:
    """The visible surface's centre in the left optical frame (x right, y down, z forward), in metres."""

    point: Array  # 3
    covariance: Array  # 3 x 3
    size: Array  # 3: the visible surface's width, height and depth
    velocity: Array | None  # 3, metres a second relative to the camera; None until it is known


@dataclass(frozen=True, eq=False)
class TrackedObject:
    id: int
    state: State
    confidence: float  # 0 to 1
    bbox: Box | None  # the tight box of the visible mask; None while that is empty
    extent: Box  # the whole object, hidden parts included
    position: Position | None = None
    position_problem: str = ""  # why there is no position
    points: Array | None = None  # N x 3 float32, a sample of the visible surface, where there is a position


@dataclass(frozen=True, eq=False)
class Patch:
    """One object's posterior around it: h x w float32 whose first pixel is (x, y) in the image."""

    x: int
    y: int
    posterior: Array

    @property
    def box(self) -> Box:
        return Box(self.x, self.y, *self.posterior.shape[::-1])

    @property
    def slices(self) -> tuple[slice, slice]:
        height, width = self.posterior.shape
        return slice(self.y, self.y + height), slice(self.x, self.x + width)


@dataclass(frozen=True, eq=False)
class TrackResult:
    """Images have the left image's size. `mask` and `posterior` are assembled when first read."""

    stamp: float
    labels: Array  # H x W uint8: the object's id, else 0
    objects: tuple[TrackedObject, ...]  # in order of id
    ms: float  # the tracker's whole time for this frame
    patches: tuple[Patch, ...] = field(default=(), repr=False)

    @cached_property
    def mask(self) -> Array:
        """H x W uint8: 255 on any object, else 0."""
        return cv2.threshold(self.labels, 0, 255, cv2.THRESH_BINARY)[1]

    @cached_property
    def posterior(self) -> Array:
        """H x W float32: the probability that a pixel is on an object."""
        posterior = np.zeros(self.labels.shape, np.float32)
        for patch in self.patches:
            region = posterior[patch.slices]
            np.maximum(region, patch.posterior, out=region)
        return posterior
