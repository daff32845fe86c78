"""What a tracker is given of a clip."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import cycle, islice

import cv2

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.evaluation.clip import Clip, Shots, Truth

FOREIGN_FRAMES = 200


@dataclass(frozen=True)
class Protocol:
    start: str | None = None  # "mask", "box" or "strokes"; None takes the clip's own way
    every: int = 1  # give each nth frame, with its own stamp
    until: int | None = None  # the number of the last frame
    grey: bool = False
    mono: bool = False  # withhold the right camera

    def applied(self, clip: Clip, other: Clip | None = None) -> Clip:
        """The clip as the tracker sees it, followed by FOREIGN_FRAMES of the `other` one if that is given."""
        length = clip.length if self.until is None else min(clip.length, self.until + 1 - clip.first)
        if length <= self.every:
            raise InputError(f"{clip.name}: fewer than two frames are left to track")
        given = len(range(0, length, self.every)) + (FOREIGN_FRAMES if other else 0)
        return replace(clip, length=given, shots=partial(self._shots, clip, length, other))

    def applied_to_all(self, clips: Sequence[Clip], others: Sequence[Clip] | None = None) -> list[Clip]:
        return [self.applied(clip, others[index] if others else None) for index, clip in enumerate(clips)]

    def _shots(self, clip: Clip, length: int, other: Clip | None) -> Shots:
        shots: Shots = islice(clip.shots(), 0, length if length < clip.length else None, self.every)
        for frame, truth in _followed(shots, other) if other else shots:
            right = None if self.mono else frame.right
            if self.grey:
                yield replace(frame, left=_grey(frame.left), right=right if right is None else _grey(right)), truth
            else:
                yield replace(frame, right=right), truth


def _followed(shots: Shots, other: Clip) -> Shots:
    """The other clip takes this one's size, rate and camera, and plays back and forth if it is short."""
    stamps = []
    for last, truth in shots:
        stamps.append(last.stamp)
        yield last, truth
    period = (stamps[-1] - stamps[0]) / (len(stamps) - 1)
    pairs = [_resized(frame, last) for frame, _ in islice(other.shots(), FOREIGN_FRAMES)]
    for number, (left, right) in enumerate(islice(cycle(pairs + pairs[-2:0:-1]), FOREIGN_FRAMES), 1):
        yield Frame(left, right, last.stamp + number * period, camera=last.camera), Truth(is_foreign=True)


def _resized(frame: Frame, like: Frame) -> tuple[Array, Array | None]:
    right = None if frame.right is None or like.right is None else cv2.resize(frame.right, like.size)
    return cv2.resize(frame.left, like.size), right


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
