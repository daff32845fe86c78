"""Finding a hidden or lost object again, at the cost of one candidate a frame."""

import math
from collections import deque
from dataclasses import replace

import cv2
import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.depth.disparity import has_depth
from segtrack_ros.core.depth.surface import Range, disparity_near
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.tracks.appearance import Appearance, Look, Sighting
from segtrack_ros.core.window import Window

OVERVIEW_SIDE = 128
TRAIL = 30
FIRST_TURNS = 2
PLAUSIBLE_SCORE, CONVINCING_SCORE = 0.5, 0.7
# Log-odds that are added to a candidate's evidence.
NEARBY_BONUS = 3.0
LEAP_PENALTY, FREE_LEAP = 6.0, 2.5  # for each of its own sides from the expected place, beyond these
RIGHT_DEPTH_BONUS, NO_DEPTH_PENALTY, WRONG_DEPTH_PENALTY = 1.5, 3.0, 12.0
NOT_ENTERING_PENALTY = 4.5
EXIT_MEMORY = 20.0  # seconds, after which the object may well have come back unseen


class Search:
    """One absence of an object. `left_at` is the stamp at which it left the image, if it did."""

    def __init__(self, appearance: Appearance, whole: Sighting, first: Sighting, left_at: float | None) -> None:
        self._appearance, self._whole, self._first, self.left_at = appearance, whole, first, left_at
        self._turn = 0
        self._trail: deque[Box] = deque(maxlen=TRAIL)  # where the last promising candidate was seen

    def judge(self, frame: Frame, match: Match, near: Box | None) -> tuple[Look, float]:
        """A candidate's segmentation and log-odds. `near` is where the object is expected, if anywhere."""
        reference = self._first if self._turn % 3 == 2 and near is None else self._whole
        range, log_odds = self._range(frame, match.box)
        look = self._appearance.look(frame, match, reference, range)
        log_odds += look.evidence.for_recovery + self._oversize(look)
        if near is not None:
            sides = math.dist(match.box.centre, near.centre) / math.sqrt(near.area)
            log_odds += NEARBY_BONUS * math.exp(-(sides**2) / 2) - LEAP_PENALTY * max(sides - FREE_LEAP, 0)
        if self.left_at is not None and log_odds > 0 and not self._is_entering(match.box, frame.size):
            log_odds -= NOT_ENTERING_PENALTY * math.exp(-(frame.stamp - self.left_at) / EXIT_MEMORY)
        return look, log_odds

    def candidate(self, frame: Frame, expected: Box, taken: list[Box]) -> Match | None:
        """Mostly the filter's best match if that convinces, else the best place by colour; never one of `taken`."""
        self._turn += 1
        filter, size = self._appearance.filter, (self._whole.anchor.w, self._whole.anchor.h)
        start = self._trail[-1] if self._trail and self._turn % 2 else Box.around(*expected.centre, *size)
        nearest = _best_free([filter.locate(frame.left, start)], taken)
        if nearest and nearest.score > PLAUSIBLE_SCORE and self._turn <= FIRST_TURNS:
            return nearest  # after a flash or a blur the object is where it was, whatever else looks like it
        best = _best_free([*([nearest] if nearest else []), *filter.search(frame.left, size, 2)], taken)
        if best and (self._turn % 4 == 1 or (best.score > CONVINCING_SCORE and self._turn % 4)):
            return best
        box = _by_colour(frame, self._appearance.segmenter.palette, size, self._whole.seen.observation.picture.is_grey)
        match = filter.locate(frame.left, box)
        return _best_free([match if match.box.overlap(box) > 0.3 else Match(box, match.score)], taken) or best

    def convincing_candidate(self, frame: Frame, taken: list[Box]) -> Match | None:
        best = _best_free(
            self._appearance.filter.search(frame.left, (self._whole.anchor.w, self._whole.anchor.h), 2), taken
        )
        return best if best and best.score > CONVINCING_SCORE else None

    def _range(self, frame: Frame, anchor: Box) -> tuple[Range | None, float]:
        """The candidate's disparity, and log-odds from whether that is the object's or gives the object's size."""
        whole = self._whole
        if whole.range is None or whole.range.disparity < 1:
            return None, 0.0
        window = replace(whole.seen.window, box=whole.seen.window.box.mapped(whole.anchor, anchor))
        disparity = disparity_near(frame, window, whole.seen.mask, whole.range.disparity)
        if disparity is None:
            return None, -NO_DEPTH_PENALTY if has_depth(frame) else 0.0
        nearer, larger = math.log(disparity / whole.range.disparity), 0.5 * math.log(anchor.area / whole.anchor.area)
        misfit = min(abs(nearer), abs(nearer - larger)) - 0.1 - 1 / whole.range.disparity
        return Range(disparity, whole.range.relief), RIGHT_DEPTH_BONUS - min(100 * max(misfit, 0), WRONG_DEPTH_PENALTY)

    def _oversize(self, look: Look) -> float:
        """Log-odds against a mask that is larger in metres than the object. A smaller one may be partly hidden."""
        range, whole = look.expectation.range, self._whole
        if range is None or whole.range is None:
            return 0.0
        area, own = (seen.area_within(seen.window.box) for seen in (look.seen, whole.seen))
        nearer = range.disparity / whole.range.disparity
        is_elsewhere = abs(math.log(nearer)) > 0.1 + 1 / whole.range.disparity
        return -WRONG_DEPTH_PENALTY if is_elsewhere and area > 1.3 * own * nearer**2 else 0.0

    def _is_entering(self, box: Box, size: tuple[int, int]) -> bool:
        """What has left the image comes back from a border; a look-alike is there already, or on its way out."""
        if self._trail and self._trail[-1].overlap(box) < 0.2:
            self._trail.clear()
        self._trail.append(box)
        start, (width, height) = self._trail[0], size
        gaps = (start.x / start.w, start.y / start.h, (width - start.x) / start.w - 1, (height - start.y) / start.h - 1)
        steps = np.diff([each.centre for each in self._trail], axis=0) / (start.w, start.h)
        inward = np.hstack([steps, -steps])  # from the left, top, right and bottom
        # Several steps, none of them back: a jump from one look-alike to the next is a single one.
        is_steady = (inward[-3:] > -0.02).all(axis=0) & (np.count_nonzero(inward > 0, axis=0) >= 2)
        return bool((is_steady & (inward.sum(axis=0) > 0.06) & (np.array(gaps) < 0.5)).any())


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
