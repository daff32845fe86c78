"""One object's models of its pixels: they classify a window, and learn from the result."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import LearnerSettings, TrackerConfig
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.cues.shape import Shape
from segtrack_ros.core.segmentation.cotraining import CoTraining
from segtrack_ros.core.segmentation.crf import Crf
from segtrack_ros.core.segmentation.fusion import pixel_logits
from segtrack_ros.core.segmentation.observation import Observation
from segtrack_ros.core.segmentation.priors import prior_logits
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.workers import Workers

MARKED_LOGIT = 6.0
NEARBY = 20  # window pixels


class Segmenter:
    """`marked` is the sighting that the first observation and its H x W bool mask in the image make."""

    def __init__(
        self, observation: Observation, mask: Array, config: TrackerConfig, rng: np.random.Generator, workers: Workers
    ) -> None:
        self._workers, self._models = workers, CoTraining(config.views, rng)
        seen = self._given(observation, mask)
        self.marked = Sighting(seen, observation.pose)
        self.palette = Palette(observation.picture.lab, seen.logits)
        self.shape = Shape(seen.posterior, seen.window, observation.pose.anchor)

    def segment(self, observation: Observation, previous: Segmentation, config: TrackerConfig) -> Segmentation:
        """The models' posteriors, the priors and the graph cut; then the pixels."""
        with self._workers.stage("classify"):
            features = self._models.features(observation)
            logits = prior_logits(observation, self.shape.at(observation.places), config.prior)
            by_view = self._models.logits(features)
            logits += self._models.joint(by_view)
        with self._workers.stage("graph cut"):
            logits = Crf(observation.superpixels, previous.superpixel_logits > 0, config.crf).classify(logits)
        with self._workers.stage("pixels"):
            pixels = pixel_logits(observation, logits, self.palette, config.pixels)
        return Segmentation(observation, features, logits, pixels, by_view)

    def learn(self, seen: Segmentation, settings: LearnerSettings, preference: Array | None = None) -> None:
        """`preference` is each superpixel's for being drawn as background.

        By default those near the object are preferred, but not where it usually is.
        """
        observation = seen.observation
        if preference is None:
            preference = (1.02 - self.shape.at(observation.places)) / (1 + observation.distances / NEARBY)
        self._models.learn(seen.features, seen.superpixel_logits, settings, preference)

    def _given(self, observation: Observation, mask: Array) -> Segmentation:
        share = observation.picture.window.crop(mask.view(np.uint8) * np.uint8(255)).astype(np.float32)
        share /= max(share.max(), 1)
        expected = observation.superpixels.mean(share)
        expected /= max(expected.max(), 1e-6)  # an object thinner than the superpixels still gets some
        logits, pixels = (2 * MARKED_LOGIT * (values - 0.5) for values in (expected, share))
        return Segmentation(observation, self._models.features(observation), logits, pixels, {})
