"""Tracking by segmentation: figure 1 of Roscher et al., then a decision for each pixel."""

from collections.abc import Callable

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.cues.backdrop import Backdrop
from segtrack_ros.core.cues.cues import Cues
from segtrack_ros.core.cues.keyframe import KeyframeMatch
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.cues.previous_frame import Carried
from segtrack_ros.core.cues.shape import Shape
from segtrack_ros.core.depth import disparity as stereo
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.motion.affine import affine_motions, motion_logits, moved_box
from segtrack_ros.core.motion.coarse_shift import align_layers
from segtrack_ros.core.motion.flow import source_map
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.segmentation.cotraining import CoTraining
from segtrack_ros.core.segmentation.crf import Crf
from segtrack_ros.core.segmentation.observation import Expectation, Network, Observation
from segtrack_ros.core.segmentation.pixels import pixel_logits
from segtrack_ros.core.segmentation.priors import prior_logits
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.segmentation.superpixels import track_superpixels
from segtrack_ros.core.window import Window, box_to_box
from segtrack_ros.core.workers import Workers

MARKED_LOGIT = 6.0
NEARBY = 20  # window pixels


class Segmenter:
    """One object's appearance models, and the steps that use them. `first` is the marked frame's segmentation."""

    def __init__(
        self,
        frame: Frame,
        mask: Array,
        expectation: Expectation,
        config: TrackerConfig,
        rng: np.random.Generator,
        workers: Workers,
        network: Network | None,
    ) -> None:
        self.config, self._workers, self._network = config, workers, network
        self._models = CoTraining(config.views, rng)
        self.first = self._marked(frame, mask, expectation)
        self.palette = Palette(self.first.observation.picture.lab, self.first.logits)
        self.shape = Shape(self.first, expectation.anchor)
        self.learn(self.first)

    def observe(
        self,
        frame: Frame,
        expectation: Expectation,
        previous: Segmentation,
        was_at: Box,
        meanwhile: Callable[[], None] = lambda: None,
    ) -> Observation:
        """Measure the window. `was_at` is where the anchor was in the frame of `previous`.

        `meanwhile` is other work for a free thread; it is done on return.
        """
        config, workers, before = self.config, self._workers, previous.observation
        window, expected_range = Window.around(expectation.body, frame.size, config.window), expectation.range
        matched = None
        if expected_range and stereo.has_depth(frame):
            matched = workers.start("stereo", stereo.disparity_map, frame, window, expected_range.disparity)
        with workers.stage("flow"):
            picture = Picture(frame.left, window, before.picture.is_grey)
            feature_maps = self._network and workers.start("network", self._network, picture.bgr)
            other_work = workers.start("learn", meanwhile)
            recalling = workers.start("keyframe", self._match_first, picture, expectation.anchor)
            source = self._flow(picture, expectation.anchor, previous, was_at)
            motions = affine_motions(source, previous.logits)
        expectation = expectation.yielded_to(moved_box(was_at, previous.window, window, motions[1]))
        carrying = workers.start("carry", Carried, picture, before.picture, previous.logits, source)
        with workers.stage("superpixels"):
            superpixels = track_superpixels(picture.planes, window, config.superpixels, before.superpixels, source)
        with workers.stage("motion"):
            motion = motion_logits(picture.grey, before.picture.grey, source, motions)
            known = before.cues.backdrop if before.cues else None
            backdrop = Backdrop(picture, before.picture, previous.mask, known, motions[0])
        cues = Cues(carrying(), motion, backdrop, recalling())
        other_work()
        disparities = offsets = None
        if matched and expected_range:
            disparities = matched()
            angle = np.sqrt(expectation.body.area) / stereo.focal_length(frame)
            offsets = expected_range.offsets(disparities, cues.carried.logits > 0, window, angle)
        maps = feature_maps() if feature_maps else None
        return Observation(picture, superpixels, expectation, maps, cues, disparities, offsets)

    def classify(self, observation: Observation, previous: Segmentation) -> Segmentation:
        """The models' posteriors, the priors and the graph cut; then the pixels."""
        config, workers = self.config, self._workers
        with workers.stage("classify"):
            features = self._models.features(observation)
            logits = prior_logits(observation, self.shape.at(observation.places), config.prior)
            by_view = self._models.logits(features)
            logits += self._models.joint(by_view)
        with workers.stage("graph cut"):
            logits = Crf(observation.superpixels, previous.superpixel_logits > 0, config.crf).classify(logits)
        with workers.stage("pixels"):
            pixels = pixel_logits(observation, logits, self.palette, config.pixels)
        return Segmentation(observation, features, logits, pixels, by_view)

    def learn(self, seen: Segmentation) -> None:
        """Update the models. Background is drawn from near the object, but not from where it usually is."""
        observation = seen.observation
        preference = (1.02 - self.shape.at(observation.places)) / (1 + observation.distances / NEARBY)
        self._models.learn(seen.features, seen.superpixel_logits, self.config.learner, preference)
        if self.config.learner.incremental:
            self.palette.learn(observation.picture.lab, seen.logits)

    def _flow(self, picture: Picture, anchor: Box, previous: Segmentation, was_at: Box) -> Array:
        previous_grey, settings = previous.observation.picture.grey, self.config.flow
        guess, hint = _window_to_window(picture.window, anchor, previous.window, was_at), None
        if settings.search:
            guess, hint = align_layers(picture.grey, previous_grey, previous.mask, guess)
        return source_map(picture.grey, previous_grey, guess, settings, hint)

    def _match_first(self, picture: Picture, anchor: Box) -> KeyframeMatch:
        marked = self.first.observation
        guess = _window_to_window(picture.window, anchor, self.first.window, marked.expectation.anchor)
        return KeyframeMatch(picture, marked.picture, self.first.logits, guess)

    def _marked(self, frame: Frame, mask: Array, expectation: Expectation) -> Segmentation:
        window = Window.around(expectation.body, frame.size, self.config.window)
        picture = Picture(frame.left, window)
        share = window.crop(mask.view(np.uint8) * np.uint8(255)).astype(np.float32)
        share /= max(share.max(), 1)
        superpixels = track_superpixels(picture.planes, window, self.config.superpixels)
        expected = superpixels.mean(share)
        expected /= max(expected.max(), 1e-6)  # an object thinner than the superpixels still gets some
        observation = Observation(picture, superpixels, expectation, self._network and self._network(picture.bgr))
        logits, pixels = (2 * MARKED_LOGIT * (values - 0.5) for values in (expected, share))
        return Segmentation(observation, self._models.features(observation), logits, pixels, {})


def _window_to_window(window: Window, anchor: Box, other: Window, other_anchor: Box) -> Array:
    """The 3 x 3 map that takes the anchor in one frame's window to the anchor in another's."""
    return other.from_image @ box_to_box(anchor, other_anchor) @ window.to_image
