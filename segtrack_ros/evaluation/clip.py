"""One object in one sequence, with its ground truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame


class Kind(Enum):
    """What the ground truth holds, which decides the measures."""

    MASKS = "masks"
    BOXES = "boxes"
    SCENE = "scene"  # masks and depths, with frames in which the object is hidden
    DRIVE = "drive"  # loose boxes and depths, until the object leaves the image


@dataclass(frozen=True, eq=False)
class Truth:
    box: Box | None = None  # None where the object is not in view, or not labelled
    mask: Array | None = None  # H x W bool
    depth: float | None = None  # metres
    is_foreign: bool = False  # the frame comes from another sequence


Shots = Iterator[tuple[Frame, Truth]]


@dataclass(frozen=True, eq=False)
class Clip:
    """`shots()` streams `length` frames, which are numbered from `first`. Tracking starts on the first of them."""

    name: str
    kind: Kind
    length: int
    shots: Callable[[], Shots]
    first: int = 0
