"""One object's models of its pixels: they classify a window, and learn from the result."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import LearnerSettings, TrackerConfig, ViewWeights
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.cues.shape import Shape
from segtrack_ros.core.segmentation.cotraining import CoTraining
from segtrack_ros.core.segmentation.crf import Crf
from segtrack_ros.core.segmentation.fusion import pixel_logits
from segtrack_ros.core.segmentation.observation import Observation
from segtrack_ros.core.segmentation.parts import drop_strays
from segtrack_ros.core.segmentation.priors import prior_logits
from segtrack_ros.core.segmentation.segmentation import Segmentation
from segtrack_ros.core.segmentation.sighting import ANCHOR_TOLERANCE, Sighting
from segtrack_ros.core.workers import Workers

MARKED_LOGIT = 6.0
NEARBY = 20  # window pixels
MISTAKEN = 2.0
SHARPENING = 1.5


def marked_segmentation(observation: Observation, mask: Array) -> Segmentation:
    """From an H x W bool mask in the image."""
    share = observation.picture.window.crop(mask.view(np.uint8) * np.uint8(255)).astype(np.float32)
    share /= max(share.max(), 1)
    expected = observation.superpixels.mean(share)
    expected /= max(expected.max(), 1e-6)  # an object thinner than the superpixels still gets some
    logits, pixels = (2 * MARKED_LOGIT * (values - 0.5) for values in (expected, share))
    return Segmentation(observation, {}, logits, pixels, {})


class Segmenter:
    def __init__(self, marked: Sighting, views: ViewWeights, rng: np.random.Generator, workers: Workers) -> None:
        self._workers, self._models = workers, CoTraining(views, rng)
        self.palette = Palette([(marked.seen.observation.picture.lab, marked.seen.logits)])
        self.shape = Shape(marked.seen.posterior, marked.seen.window, marked.pose.anchor)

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
            if config.pixels.refine:
                drop_strays(
                    pixels, observation.picture.window.box_in_window(observation.pose.anchor.grown(ANCHOR_TOLERANCE))
                )
        return Segmentation(observation, features, logits, pixels, by_view)

    def learn(self, seen: Segmentation, settings: LearnerSettings, preference: Array | None = None) -> None:
        """`preference` is each superpixel's for being drawn as background.

        By default it goes to those near the object but not where that usually is, and most to those that the
        models took for the object: neighbours, look-alikes and other objects.
        """
        observation, logits = seen.observation, seen.superpixel_logits
        if preference is None:
            preference = (1.02 - self.shape.at(observation.places)) / (1 + observation.distances / NEARBY)
            if seen.view_logits:
                preference *= 1 + MISTAKEN * (self._models.joint(seen.view_logits) > 0)
                logits = SHARPENING * observation.superpixels.mean(seen.logits)
        self._models.learn(seen.features or self._models.features(observation), logits, settings, preference)

    def relearn(self, marked: list[Segmentation], newest: Segmentation, settings: LearnerSettings) -> None:
        """Forget all colours, and learn them again from these."""
        self._models.forget()
        self.palette = Palette([(seen.observation.picture.lab, seen.logits) for seen in marked])
        for seen in marked:
            self.learn(seen, settings)
        if settings.incremental and newest not in marked:
            self.learn(newest, settings)
            self.palette.learn(newest.observation.picture.lab, newest.logits, rate=1.0)
