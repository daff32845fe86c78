"""Everything that is known of how one object looks."""

from typing import NamedTuple

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import LearnerSettings, TrackerConfig
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.segmenter import Segmenter
from segtrack_ros.core.segmentation.sighting import Sighting

CONTEXT = 4.5  # anchor sides that the filter and the templates learn from
LEARNED_SIDE = 64  # pixels across the anchor, more than either of them samples
COPIED_AREA = 1280 * 720  # a larger context is shrunk, which is quicker than copying it
FRAME_PERIOD = 0.03  # seconds that a frame of `learner.interval` stands for
ANCHOR_TOLERANCE = 1.15  # a mask within the anchor grown by this counts as inside it


class Trusted(NamedTuple):
    """Which of a frame's findings may be learned from."""

    mask: bool = False
    anchor: bool = False


class Memory:
    """`first`, `whole` and `last` are the marked sighting, the newest with all of the object in view, and the newest.

    `fill` is the usual share of the anchor that the mask covers.
    """

    def __init__(
        self, frame: Frame, mask: Array, pose: Pose, config: TrackerConfig, rng: np.random.Generator, observer: Observer
    ) -> None:
        filter = observer.workers.start("locate", CorrelationFilter, frame.left, pose.anchor, config.correlation)
        template_rng = np.random.default_rng(rng.integers(2**31))
        self.templates = TemplateModel(frame.left, pose.anchor, config.dictionary, template_rng)
        self.segmenter = Segmenter(observer.observe_marked(frame, pose, config), mask, config, rng, observer.workers)
        self.segmenter.learn(self.segmenter.marked.seen, config.learner)
        self.filter = filter()
        self.first = self.whole = self.last = self.segmenter.marked
        self.fill = np.count_nonzero(mask) / pose.anchor.area
        self._turn = -1
        self._mask_to_learn: Sighting | None = None
        self._anchor_to_learn: tuple[Array, Box] | None = None

    def remember(self, image: Array, sighting: Sighting, trusted: Trusted, elapsed: float, interval: int) -> None:
        """Keep a sighting, and put aside what `learn` is to learn from it.

        At full frame rates, where one frame is much like the next, the mask and the anchor take turns.
        """
        self.last, anchor = sighting, sighting.pose.anchor
        self._turn = (self._turn + 1) % interval
        is_slow = elapsed > interval * FRAME_PERIOD
        if trusted.mask and (self._turn == 0 or is_slow):
            self._mask_to_learn = sighting
        if trusted.anchor and (self._turn == interval // 2 or is_slow):
            self._anchor_to_learn = _surround(image, anchor)
        change = sighting.seen.area_within(anchor.grown(ANCHOR_TOLERANCE)) / anchor.area - self.fill
        self.fill += change * (0.1 if change > 0 else 0.02)  # slowly down, so that an occlusion shows

    def learn(self, settings: LearnerSettings) -> None:
        if surround := self._anchor_to_learn:
            self.filter.learn(*surround)
            self.templates.learn(*surround)
        if sighting := self._mask_to_learn:
            self.segmenter.learn(sighting.seen, settings)
            if settings.incremental:
                self.segmenter.palette.learn(sighting.seen.observation.picture.lab, sighting.seen.logits)
            self.segmenter.shape.learn(sighting.seen.posterior, sighting.seen.window, sighting.pose.anchor)
        self._mask_to_learn = self._anchor_to_learn = None

    def rescale(self, before: Box, image: Box) -> None:
        self.first, self.whole, self.last = (
            each.rescaled(before, image) for each in (self.first, self.whole, self.last)
        )


def _surround(image: Array, anchor: Box) -> tuple[Array, Box] | None:
    """A copy of what lies around the anchor, since the caller may reuse the image; and the anchor within that."""
    rows, columns = Box.around(*anchor.centre, *[CONTEXT * max(anchor.w, anchor.h)] * 2).slices()
    part, within = image[rows, columns], anchor.moved(-columns.start, -rows.start)
    height, width = part.shape[:2]
    shrink = int(min(anchor.w, anchor.h, width, height) // LEARNED_SIDE)
    if shrink < 3 or width * height <= COPIED_AREA:
        return (part.copy(), within) if part.size else None
    size = width // shrink, height // shrink
    return cv2.resize(part, size), within.mapped(Box(0, 0, width, height), Box(0, 0, *size))
