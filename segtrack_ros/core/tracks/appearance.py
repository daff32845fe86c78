"""Everything that is known of how one object looks."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, replace
from functools import partial

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.surface import Range
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter, Match
from segtrack_ros.core.presence import evidence
from segtrack_ros.core.segmentation.observation import Expectation, Network
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.segmentation.segmenter import Segmenter
from segtrack_ros.core.workers import Workers

CONTEXT = 4.5  # anchor sides that the filter and the templates learn from
LEARNED_SIDE = 64  # pixels across the anchor, more than either of them samples
COPIED_AREA = 1280 * 720  # a larger context is shrunk, which is quicker than copying it
FRAME_PERIOD = 0.03  # seconds that a frame of `learner.interval` stands for


@dataclass(frozen=True, eq=False)
class Sighting:
    """The object as it was accepted in some frame; a later frame is segmented from one of these."""

    seen: Segmentation
    anchor: Box
    body: Box
    range: Range | None

    def rescaled(self, before: Box, image: Box) -> "Sighting":
        """The same, had the image been of another size."""
        observation, window = self.seen.observation, self.seen.window
        picture = copy(observation.picture)
        picture.window = replace(window, box=window.box.mapped(before, image))
        superpixels = replace(observation.superpixels, window=picture.window)
        seen = replace(self.seen, observation=replace(observation, picture=picture, superpixels=superpixels))
        range = self.range and replace(self.range, disparity=self.range.disparity * image.w / before.w)
        return Sighting(seen, self.anchor.mapped(before, image), self.body.mapped(before, image), range)


@dataclass(frozen=True, eq=False)
class Look:
    """A segmentation at some place, and the evidence that it is the object."""

    seen: Segmentation
    evidence: evidence.Evidence

    @property
    def expectation(self) -> Expectation:
        return self.seen.observation.expectation


class Appearance:
    def __init__(
        self,
        frame: Frame,
        mask: Array,
        first: Expectation,
        config: TrackerConfig,
        rng: np.random.Generator,
        workers: Workers,
        network: Network | None,
    ) -> None:
        self._workers = workers
        filter = workers.start("locate", CorrelationFilter, frame.left, first.anchor, config.correlation)
        self._templates = TemplateModel(
            frame.left, first.anchor, config.dictionary, np.random.default_rng(rng.integers(2**31))
        )
        self.segmenter = Segmenter(frame, mask, first, config, rng, workers, network)
        self.filter = filter()
        self._fill = np.count_nonzero(mask) / first.anchor.area  # the usual share of the anchor that the mask covers
        self._turn = -1
        self._lessons: list[Callable[[], None]] = []

    def look(self, frame: Frame, match: Match, reference: Sighting, range: Range | None, give: float = 0.0) -> Look:
        """Segment the object at the filter's `match`, carrying its mask over from `reference`."""
        expectation = Expectation(match.box, reference.body.mapped(reference.anchor, match.box), range, give)
        observation = self.segmenter.observe(frame, expectation, reference.seen, reference.anchor, self.study)
        seen = self.segmenter.classify(observation, reference.seen)
        with self._workers.stage("evidence"):
            usual_area = self._fill * observation.expectation.anchor.area
            return Look(
                seen, evidence.gather(frame, seen, match.score, self._templates, self.segmenter.palette, usual_area)
            )

    def note(self, image: Array, sighting: Sighting, elapsed: float, trust_mask: bool, trust_box: bool) -> None:
        """Put aside what is trusted, to be learned beside the next frame's flow.

        At full frame rates, where one frame is much like the next, the mask and the box take turns.
        """
        anchor, interval = sighting.anchor, self.segmenter.config.learner.interval
        self._turn = (self._turn + 1) % interval
        is_slow = elapsed > interval * FRAME_PERIOD
        if trust_mask and (self._turn == 0 or is_slow):
            self._lessons.append(partial(_learn_mask, self.segmenter, sighting))
        if trust_box and (self._turn == interval // 2 or is_slow) and (surround := _surround(image, anchor)):
            self._lessons.append(partial(_learn_box, self.filter, self._templates, *surround))
        change = sighting.seen.area_within(anchor.grown(evidence.ANCHOR_TOLERANCE)) / anchor.area - self._fill
        self._fill += change * (0.1 if change > 0 else 0.02)  # slowly down, so that an occlusion shows

    def study(self) -> None:
        """Learn what was put aside."""
        while self._lessons:
            self._lessons.pop()()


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


# Not methods: a waiting lesson would then refer to its owner, and a removed object's memory wait for the collector.
def _learn_mask(segmenter: Segmenter, sighting: Sighting) -> None:
    segmenter.learn(sighting.seen)
    segmenter.shape.learn(sighting.seen, sighting.anchor)


def _learn_box(filter: CorrelationFilter, templates: TemplateModel, image: Array, anchor: Box) -> None:
    filter.learn(image, anchor)
    templates.learn(image, anchor)
