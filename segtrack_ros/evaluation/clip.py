"""A run of frames with its ground truth, and how its objects are marked."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from enum import Enum

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.evaluation.strokes import generated_strokes


class Kind(Enum):
    """What the ground truth holds, which decides the measures."""

    MASKS = "masks"
    BOXES = "boxes"
    SCENE = "scene"  # masks and depths, with frames in which the object is hidden
    DRIVE = "drive"  # loose boxes and depths, until the object leaves the image
    TRIAL = "trial"  # masks of a staged disturbance


@dataclass(frozen=True, eq=False)
class Truth:
    box: Box | None = None  # None where the object is not in view, or not labelled
    mask: Array | None = None  # H x W bool
    depth: float | None = None  # metres
    is_foreign: bool = False  # the frame comes from another sequence
    is_scored: bool = True  # false for an unlabelled box, and where a trial leaves a frame out of its figures
    is_in_view: bool = True  # false for an absent box, and in a trial where under half of the object is visible
    labels: Array | None = None  # H x W uint8 ids where there are several objects; `box` and `mask` then cover all

    def by_id(self) -> "dict[int, Truth]":
        """The truth of each object that is in this frame. A lone object has id 1."""
        if self.labels is None:
            return {1: self} if self.box else {}
        return {int(label): self.of(label) for label in np.unique(self.labels) if label}

    def of(self, object_id: int) -> "Truth":
        if self.labels is None:
            return self
        mask = self.labels == object_id
        return Truth(Box.of_mask(mask), mask)


Shots = Iterator[tuple[Frame, Truth]]
Slack = tuple[float, float, float, float]  # left, top, right and bottom, in shares of the box's width or height
TIGHT: Slack = (0, 0, 0, 0)


@dataclass(frozen=True, eq=False)
class Clip:
    """`shots()` streams `length` frames, which are numbered from `first`. Tracking starts on the first of them.

    A clip holds no images, so it is cheap to pickle, and it gives the same frames every time.
    """

    name: str
    kind: Kind
    length: int
    shots: Callable[[], Shots]
    first: int = 0
    slack: Slack | None = None  # start from a box that is this much too large, even where there is a mask
    trial: str = ""  # the disturbance, if it is staged
    staged_from: str = ""

    @property
    def source(self) -> str:
        """The sequence that the object comes from. Clips that share one belong in one fold of a cross-validation."""
        return self.staged_from or self.name

    def steps(self, start: str | None = None) -> Iterator[tuple[Frame, list[Mark], Truth]]:
        """Each frame with the marks to give with it, and its truth.

        `start` is "mask", "box" or "strokes"; None takes the clip's own way.
        """
        for index, (frame, truth) in enumerate(self.shots()):
            objects = {} if index else truth.by_id()
            if not index and not objects:
                raise InputError(f"{self.name}: the object is not in the first frame's ground truth")
            yield frame, [self._mark(frame, one, label, start) for label, one in objects.items()], truth

    def _mark(self, frame: Frame, truth: Truth, object_id: int, start: str | None) -> Mark:
        if truth.box and (start == "box" or (start is None and (truth.mask is None or self.slack))):
            return Mark(box=_loosened(truth.box, self.slack or TIGHT, frame), id=object_id)
        if truth.mask is None:
            raise InputError(f"{self.name} has no masks, so it can only start from its box")
        if start == "strokes":
            return replace(generated_strokes(truth.mask), id=object_id)
        return Mark(mask=truth.mask, id=object_id)


def _loosened(box: Box, slack: Slack, frame: Frame) -> Box:
    """The slack stops short of the image's border, since a mark must leave some background."""
    if slack == TIGHT:
        return box
    left, top, right, bottom = slack
    loose = Box(box.x - left * box.w, box.y - top * box.h, box.w * (1 + left + right), box.h * (1 + top + bottom))
    return loose.intersection(Box(0, 0, *frame.size).grown(0.99)).union(box)
