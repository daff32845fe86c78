"""Where to look for a hidden or lost object, at the cost of one candidate a frame."""

from collections import deque
from dataclasses import dataclass, field, replace

import cv2
import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.depth.surface import Range, disparity_near
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.presence import policy
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.window import Window

OVERVIEW_SIDE = 128
TRAIL = 30
# The schedule, by frames of absence; each row repeats.
STARTS_FROM_TRAIL = (False, True)
SCORE_BEFORE_COLOUR = (np.inf, -np.inf, policy.CONVINCING_SCORE, policy.CONVINCING_SCORE)
COMPARES_WITH_FIRST = (False, False, True)


@dataclass
class Search:
    """One absence of an object. `left_at` is the stamp at which it left the image, if it did."""

    left_at: float | None = None
    turn: int = 0
    trail: deque[Box] = field(default_factory=lambda: deque(maxlen=TRAIL))  # of the last promising candidate

    def match(self, frame: Frame, memory: Memory, expected: Box, taken: list[Box]) -> Match | None:
        """Mostly the filter's best match if that convinces, else the best place by colour; never one of `taken`."""
        filter, size = memory.filter, memory.whole.pose.anchor[2:]
        start = (
            self.trail[-1] if self.trail and STARTS_FROM_TRAIL[self.turn % 2] else Box.around(*expected.centre, *size)
        )
        nearest = _best_free([filter.locate(frame.left, start)], taken)
        if nearest and nearest.score > policy.PLAUSIBLE_SCORE and self.turn <= policy.FIRST_TURNS:
            return nearest
        best = _best_free([*([nearest] if nearest else []), *filter.search(frame.left, size, 2)], taken)
        if best and best.score > SCORE_BEFORE_COLOUR[self.turn % 4]:
            return best
        box = _by_colour(frame, memory.segmenter.palette, size, memory.whole.seen.observation.picture.is_grey)
        match = filter.locate(frame.left, box)
        return _best_free([match if match.box.overlap(box) > 0.3 else Match(box, match.score)], taken) or best

    def reference(self, memory: Memory, is_nearby: bool) -> Sighting:
        return memory.first if COMPARES_WITH_FIRST[self.turn % 3] and not is_nearby else memory.whole

    def extend_trail(self, box: Box) -> None:
        if self.trail and self.trail[-1].overlap(box) < 0.2:
            self.trail.clear()
        self.trail.append(box)


def convincing_match(frame: Frame, memory: Memory, taken: list[Box]) -> Match | None:
    best = _best_free(memory.filter.search(frame.left, memory.whole.pose.anchor[2:], 2), taken)
    return best if best and best.score > policy.CONVINCING_SCORE else None


def pose_at(frame: Frame, match: Match, reference: Sighting, whole: Sighting) -> Pose:
    """With the disparity that is measured there, if the object had one."""
    pose, known = replace(reference.pose.moved_to(match.box), range=None, score=match.score), whole.pose.range
    if known is None or known.disparity < 1:
        return pose
    window = replace(whole.seen.window, box=whole.seen.window.box.mapped(whole.pose.anchor, match.box))
    disparity = disparity_near(frame, window, whole.seen.mask, known.disparity)
    return pose if disparity is None else replace(pose, range=Range(disparity, known.relief))


def _best_free(matches: list[Match], taken: list[Box]) -> Match | None:
    free = (match for match in matches if not any(_shares_most(match.box, other) for other in taken))
    return max(free, key=lambda match: match.score, default=None)


def _shares_most(box: Box, other: Box) -> bool:
    return box.intersection(other).area > 0.5 * min(box.area, other.area)


def _by_colour(frame: Frame, palette: Palette, size: tuple[float, float], is_grey: bool) -> Box:
    """The box of this size where the object's colours stand out most from their surround."""
    window = Window.covering(Box(0, 0, *frame.size), OVERVIEW_SIDE)
    odds = np.maximum(palette.rarity(Picture(frame.left, window, is_grey).lab) - 0.5, 0) ** 2
    sides = np.minimum(np.array(size) * window.from_image.diagonal()[:2], window.size)
    inner, outer = (
        cv2.blur(odds, [int(side) | 1 for side in factor * sides], borderType=cv2.BORDER_CONSTANT)
        for factor in (0.8, 1.8)
    )
    x, y, _ = window.to_image @ (*cv2.minMaxLoc(inner - outer)[3], 1)
    return Box.around(x, y, *size)
