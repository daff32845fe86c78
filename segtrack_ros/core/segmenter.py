"""Tracking by segmentation: figure 1 of Roscher et al., then a decision for each pixel."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.carried import Carried
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.cotraining import CoTraining
from segtrack_ros.core.crf import Crf
from segtrack_ros.core.flow import source_map
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.ivm import sigmoid
from segtrack_ros.core.observation import Observation
from segtrack_ros.core.palette import Palette
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.superpixels import track_superpixels
from segtrack_ros.core.votes import spiral, vote_logits
from segtrack_ros.core.window import Window, box_to_box
from segtrack_ros.core.xp import X

NEIGHBOURS = spiral(int(X("nn", 16)), X("rn", 5))


@dataclass(frozen=True, eq=False)
class Segmentation:
    observation: Observation
    labels: Array  # K bools
    logits: Array  # H x W float32
    cues: dict

    @property
    def window(self) -> Window:
        return self.observation.picture.window


class Segmenter:
    def __init__(self, frame: Frame, mask: Array, extent: Box, config: TrackerConfig, rng: np.random.Generator) -> None:
        self.config = config
        window = self.window(frame, extent)
        picture = Picture(frame.left, window)
        share = window.crop(mask.view(np.uint8) * np.uint8(255)).astype(np.float32) / 255
        superpixels = track_superpixels(picture.planes, window, config.superpixels)
        expected = superpixels.mean(share)
        observation = Observation(picture, superpixels, extent, expected, None)
        self.models = CoTraining(config.views, rng)
        self.models.learn(self.models.features(observation), 8 * (expected - 0.5), config.learner, np.ones(len(expected)))
        self.previous = Segmentation(observation, expected > 0.5, 12 * (share - 0.5), {})
        self.palette = Palette(picture.lab, self.previous.logits)

    def window(self, frame: Frame, extent: Box) -> Window:
        margin = self.config.window.margin * np.sqrt(extent.area) + X("mp", 8)
        box = Box.around(*extent.centre, extent.w + 2 * margin, extent.h + 2 * margin).intersection(Box(0, 0, *frame.size))
        return Window.covering(box, self.config.window.side)

    def step(self, frame: Frame, before: Box, extent: Box) -> Segmentation:
        config, previous = self.config, self.previous
        window = self.window(frame, extent)
        picture = Picture(frame.left, window)
        guess = previous.window.from_image @ box_to_box(extent, before) @ window.to_image
        source = source_map(picture.grey, previous.observation.picture.grey, guess, config.flow)
        superpixels = track_superpixels(picture.planes, window, config.superpixels, previous.observation.superpixels, source)
        carried = Carried(picture, previous.observation.picture, previous.logits, source)
        expected = superpixels.mean(carried.posterior)
        observation = Observation(picture, superpixels, extent, expected, source)
        features = self.models.features(observation)
        crf = Crf(superpixels, previous.labels, config.crf)

        flow = superpixels.mean(carried.logits)
        distance = carried.distance(superpixels.positions)
        cues = {"flow": flow, "mismatch": -flow * superpixels.mean(carried.mismatch), "votes": superpixels.mean(carried.votes),
            "distance": -np.log1p(distance / 4), "bias": np.ones(len(flow), np.float32)}
        prior = sum(getattr(config.prior, name) * cue for name, cue in cues.items())

        def classify():
            views = self.models.logits(features)
            return views, crf.classify(prior + sum(self.models.models[n].weight * v for n, v in views.items()))

        views, predicted = classify()
        self.models.learn(features, predicted, config.learner, 1 / (1 + distance / X("near", 20)))
        views2, logits = classify() if X("again", 1) else (views, predicted)

        pixel_cues = {"superpixel": superpixels.paint(np.clip(logits, -X("sc", 6), X("sc", 6))), "flow": carried.logits,
            "mismatch": -carried.logits * carried.mismatch, "votes": carried.votes, "palette": self.palette.logits(picture.lab),
            "bias": np.ones_like(carried.logits)}
        own = sum(np.float32(getattr(config.pixels, name)) * cue for name, cue in pixel_cues.items())
        neighbours = vote_logits(picture.planes, picture.planes, sigmoid(own), NEIGHBOURS, X("nt", 10), X("nd", 0.05))
        final = np.float32(config.pixels.own) * own + np.float32(config.pixels.neighbours) * neighbours
        self.palette.learn(picture.lab, final)
        self.previous = Segmentation(observation, logits > 0, final, {
            "sp": {**{"prior." + n: c for n, c in cues.items()}, **{"views." + n: v for n, v in views2.items()}},
            "px": {"pixels." + n: c for n, c in pixel_cues.items()}, "fin": {"pixels.own": own, "pixels.neighbours": neighbours}})
        return self.previous
