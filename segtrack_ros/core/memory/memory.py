"""Everything that is known of how one object looks."""

from typing import NamedTuple

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import LearnerSettings, TrackerConfig
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.memory.keyframes import Keyframe, bounded
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.segmenter import Segmenter, marked_segmentation
from segtrack_ros.core.segmentation.sighting import Sighting

CONTEXT = 4.5  # anchor sides that the filter and the templates learn from
LEARNED_SIDE = 64  # pixels across the anchor, more than either of them samples
COPIED_AREA = 1280 * 720  # a larger context is shrunk, which is quicker than copying it
FRAME_PERIOD = 0.03  # seconds that a frame of `learner.interval` stands for
TOLERATED_LIGHT = 0.08  # a log ratio that the models bear without being mapped


class Trusted(NamedTuple):
    """What a frame's findings are good for."""

    mask: bool = False  # to learn from
    anchor: bool = False  # to learn from
    whole: bool = False  # all of the object is in view
    keyframe: bool = False


class Inheritance(NamedTuple):
    """What was known before a correction: keyframes, and the filter whose models they hold."""

    keyframes: list[Keyframe]
    filter: CorrelationFilter


class Memory:
    """`last` is the newest sighting, and `whole` the newest with all of the object in view.

    `fill` is the usual share of the anchor that the mask covers.
    """

    def __init__(
        self,
        image: Array,
        mask: Array,
        pose: Pose,
        config: TrackerConfig,
        rng: np.random.Generator,
        observer: Observer,
        inheritance: Inheritance | None,
    ) -> None:
        earlier = inheritance.filter if inheritance else None
        filter = observer.workers.start("locate", CorrelationFilter, image, pose.anchor, config.correlation, earlier)
        self.templates = TemplateModel(image, pose.anchor, config.dictionary, rng)
        self.whole = self.last = Sighting(marked_segmentation(observer.observe_marked(image, pose, config), mask), pose)
        self.segmenter = Segmenter(self.last, config.views, rng, observer.workers)
        self.segmenter.learn(self.last.seen, config.learner)
        self.filter = filter()
        self.keyframes = [Keyframe.of(image, self.last, self.filter.model, is_marked=True)]
        self.fill = self.last.fill
        self._turn, self._light = -1, Light()
        if inheritance:
            is_grey = self.last.seen.observation.picture.is_grey
            kept = (each for each in inheritance.keyframes if each.sighting.seen.observation.picture.is_grey == is_grey)
            self.keyframes = bounded([*self.keyframes, *kept])
            self._relearn(config.learner)
        self._mask_to_learn: Sighting | None = None
        self._anchor_to_learn: tuple[Array, Box, Array] | None = None

    def remember(self, image: Array, sighting: Sighting, trusted: Trusted, elapsed: float, interval: int) -> None:
        """Keep a sighting, and put aside what `learn` is to learn from it.

        At full frame rates, where one frame is much like the next, the mask and the anchor take turns.
        """
        self.last, self.whole = sighting, sighting if trusted.whole else self.whole
        self._turn = (self._turn + 1) % interval
        is_slow = elapsed > interval * FRAME_PERIOD
        if trusted.mask and (self._turn == 0 or is_slow):
            self._mask_to_learn = sighting
        is_due = trusted.anchor and (self._turn == interval // 2 or is_slow)
        if is_due and (surround := _surround(image, sighting.pose.anchor)):
            seen = sighting.seen
            self._anchor_to_learn = (
                *surround,
                self.segmenter.shape.visible(seen.posterior, seen.window, sighting.pose.anchor),
            )
        if trusted.keyframe:
            self.keyframes = bounded([Keyframe.of(image, sighting, self.filter.model, False), *self.keyframes])
        change = sighting.fill - self.fill
        self.fill += change * (0.1 if change > 0 else 0.02)  # slowly down, so that an occlusion shows

    def learn(self, settings: LearnerSettings) -> None:
        if self._anchor_to_learn:
            image, anchor, visible = self._anchor_to_learn
            self.filter.learn(image, anchor)
            self.templates.learn(image, anchor, visible)
        if sighting := self._mask_to_learn:
            seen = sighting.seen
            self.segmenter.learn(seen, settings)
            if settings.incremental:
                self.segmenter.palette.learn(seen.observation.picture.lab, seen.logits)
            self.segmenter.shape.learn(seen.posterior, seen.window, sighting.pose.anchor)
        self._mask_to_learn = self._anchor_to_learn = None

    def follow_light(self, change: Light, settings: LearnerSettings) -> None:
        """Map all that is remembered into the new light, once the changes add up to something."""
        self._light = light = self._light.then(change)
        if light.strength > TOLERATED_LIGHT:
            self.keyframes = [keyframe.relit(light) for keyframe in self.keyframes]
            self.last, self.whole = self.last.relit(light), self.whole.relit(light)
            self.filter.relight(light)
            self._light, self._mask_to_learn, self._anchor_to_learn = Light(), None, None
            self._relearn(settings)

    def rescale(self, before: Box, image: Box) -> None:
        """Keyframes need no rescaling: only their windows' own coordinates are used."""
        self.whole, self.last = self.whole.rescaled(before, image), self.last.rescaled(before, image)

    def _relearn(self, settings: LearnerSettings) -> None:
        marked = [keyframe.sighting.seen for keyframe in self.keyframes if keyframe.is_marked]
        self.segmenter.relearn(marked, self.whole.seen, settings)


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
