"""From a box or strokes to a full mask.

A window around the mark is cut into regions. Cues from the mark give each a first guess, which rounds of
self-training refine. Several such partitions are averaged, and a minimum cut places the boundary between pixels.
"""

import cv2
import numpy as np
from scipy.special import expit

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.mark import MIN_PIXELS, Mark
from segtrack_ros.core.outline import weights
from segtrack_ros.core.outline.canvas import Canvas, working_picture
from segtrack_ros.core.outline.cut import cut
from segtrack_ros.core.outline.layout import Bounds, Layout
from segtrack_ros.core.outline.linear import Weights, weighed
from segtrack_ros.core.outline.motion import Motion, RegionMotion
from segtrack_ros.core.outline.overlap import overlap_cues
from segtrack_ros.core.outline.partition import Partition
from segtrack_ros.core.outline.regions import SIDE
from segtrack_ros.core.outline.self_training import SelfTraining

_PARTITIONS = 3
_LEAST_OF_BOX = 0.02  # less than this share of a box is no finding
_BLIND_OVERLAP = 0.25  # about what the whole of a loose box gives, which stands in for no finding


class Outliner:
    """Finds the object that a checked mark's box, strokes or both point out. A box may be tight or loose.

    image: H x W x 3 (BGR) or H x W, uint8. disparity: H x W floats, NaN where unknown.
    `expected_overlap`, from 0 to 1, estimates the J of the latest mask with the true object.
    """

    def __init__(self, image: Array, mark: Mark, disparity: Array | None = None, seed: int = 0) -> None:
        self._shape = image.shape[:2]
        self.layout = Layout.of(mark, image.shape[1], image.shape[0])
        self.canvas = Canvas.of(image, disparity, self.layout)
        first_offset = np.random.default_rng(seed).integers(SIDE, size=2)
        offsets = [(first_offset + turn * SIDE // _PARTITIONS) % SIDE for turn in range(_PARTITIONS)]
        self._trainings = [SelfTraining(Partition(self.canvas, at)) for at in offsets if self.canvas.allowed.any()]
        self.expected_overlap = 0.0

    def mask(self, later: Array | None = None) -> Array:
        """H x W bool, never empty: every object stroke, no background stroke, and otherwise within the box.

        later: the next image of the video, if there is one yet. It shows what moves against the background.
        """
        layout, allowed = self.layout, self.layout.allowed
        found, self.expected_overlap = self._found(later)
        soft = cv2.GaussianBlur(found.view(np.uint8) * np.uint8(255), (0, 0), 0.7)
        patch = (cv2.resize(soft, allowed.shape[::-1]) > 127) & allowed | layout.on
        area = np.count_nonzero(patch)
        is_worse_than_box = area < _LEAST_OF_BOX * np.count_nonzero(allowed) or self.expected_overlap < _BLIND_OVERLAP
        if area < MIN_PIXELS or (layout.kind is Bounds.BOX and is_worse_than_box):
            patch, self.expected_overlap = allowed, min(self.expected_overlap, _BLIND_OVERLAP)
        mask = np.zeros(self._shape, bool)
        mask[layout.window] = patch
        return mask

    def log_odds(self, later: Array | None, for_guess: Weights, for_rounds: Weights) -> Array:
        """P x h x w: the canvas's, from each partition."""
        canvas, nearness = self.canvas, self.canvas.nearness
        motion = None if nearness is None else Motion.of_parallax(nearness, canvas.allowed)
        if later is not None and later.shape[:2] == self._shape:
            in_time = Motion.between(canvas.picture, working_picture(later, self.layout), canvas.allowed)
            motion = in_time.joined(motion) if motion else in_time
        images = []
        for training in self._trainings:
            cues = RegionMotion(motion, training.partition) if motion else None
            images.append(training.log_odds(cues, for_guess, for_rounds))
        return np.array(images)

    def _found(self, later: Array | None) -> tuple[Array, float]:
        """The mask on the canvas, and its expected overlap."""
        canvas, kind = self.canvas, self.layout.kind.value
        if not self._trainings:
            return canvas.allowed, 0.0
        log_odds = self.log_odds(later, weights.GUESS[kind], weights.ROUNDS[kind])
        found = cut(canvas, log_odds.mean(axis=0), weights.CUT[kind])
        return found, float(expit(weighed(overlap_cues(log_odds, found), weights.OVERLAP)))
