"""What each object's track says about a frame, and how those become one result."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.rangefinder import Fix
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import Patch, State, TrackedObject

NOT_VISIBLE = "the object is not visible"


@dataclass(frozen=True, eq=False)
class Estimate:
    """`tracked` has no `bbox` yet: that depends on the other objects."""

    tracked: TrackedObject
    patch: Patch | None = None

    @classmethod
    def visible(cls, id: int, patch: Patch | None, confidence: float, extent: Box, fix: Fix) -> "Estimate":
        return cls(TrackedObject(id, State.TRACKING, float(confidence), None, extent, *fix), patch)

    @classmethod
    def hidden(cls, id: int, state: State, extent: Box, reason: str = NOT_VISIBLE) -> "Estimate":
        return cls(TrackedObject(id, state, 0.0, None, extent, position_problem=reason))


class Company(NamedTuple):
    """The other objects that were in view in the last frame; and whether it is this one's turn to search, if lost."""

    others: Sequence[Estimate] = ()
    may_search: bool = True


class Track(Protocol):
    """Follows one object."""

    estimate: Estimate

    def step(self, frame: Frame, company: Company, config: TrackerConfig) -> None:
        """Set `estimate` for the next frame."""

    def lose(self) -> None:
        """The next frame does not follow from the last."""


def patch_of(mask: Array) -> Patch | None:
    """The certain posterior of an H x W bool mask."""
    box = Box.of_mask(mask)
    return None if box is None else Patch(int(box.x), int(box.y), mask[box.slices()].astype(np.float32))


def share_out(estimates: list[Estimate], size: tuple[int, int]) -> tuple[Array, tuple[TrackedObject, ...]]:
    """The label image, where a pixel goes to the object with the highest posterior above a half; and the objects."""
    labels = np.zeros(size[::-1], np.uint8)
    patches = [estimate.patch for estimate in estimates]
    objects = []
    for index, estimate in enumerate(estimates):
        tracked, patch = estimate.tracked, estimate.patch
        if patch is not None:
            owned = patch.posterior > 0.5
            for other_index, other in enumerate(patches):
                if other is not None and other_index != index:
                    _yield_to(other, patch, owned, on_ties=other_index > index)
            region = labels[patch.slices]
            cv2.add(region, owned.view(np.uint8) * np.uint8(tracked.id), dst=region)
            box = Box.of_mask(owned)
            tracked = replace(tracked, bbox=box and box.moved(patch.x, patch.y))
        if tracked.state is State.TRACKING and tracked.bbox is None:
            tracked = Estimate.hidden(tracked.id, State.OCCLUDED, tracked.extent).tracked
        objects.append(tracked)
    return labels, tuple(objects)


def _yield_to(other: Patch, patch: Patch, owned: Array, on_ties: bool) -> None:
    shared = patch.box.intersection(other.box)
    if shared.area:
        here, there = (shared.moved(-each.x, -each.y).slices() for each in (patch, other))
        owned[here] &= (np.greater if on_ties else np.greater_equal)(patch.posterior[here], other.posterior[there])
