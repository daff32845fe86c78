"""Tracking by segmentation: figure 1 of Roscher et al., then a decision for each pixel."""

from dataclasses import dataclass, replace
from functools import cached_property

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
from segtrack_ros.core.observation import Observation, Network
from segtrack_ros.core.palette import Palette
from segtrack_ros.core.picture import Picture
from segtrack_ros.core.ranging import depth_offsets
from segtrack_ros.core import stereo
from segtrack_ros.core.superpixels import track_superpixels
from segtrack_ros.core.votes import spiral, vote_logits
from segtrack_ros.core.window import Window, box_to_box
from segtrack_ros.core.xp import X

NEIGHBOURS = spiral(int(X("nn", 16)), X("rn", 5))


@dataclass(frozen=True, eq=False)
class Segmentation:
    observation: Observation
    features: dict
    superpixel_logits: Array
    logits: Array  # H x W float32
    distance: Array
    carried: Carried | None = None
    disparities: Array | None = None
    cues: dict | None = None

    @property
    def window(self) -> Window:
        return self.observation.picture.window

    @cached_property
    def mask(self):
        return self.logits > 0


class Segmenter:
    def __init__(self, frame: Frame, mask: Array, extent: Box, config: TrackerConfig, rng: np.random.Generator, network) -> None:
        self.config = config
        window = self.window(frame, extent)
        picture = Picture(frame.left, window)
        share = window.crop(mask.view(np.uint8) * np.uint8(255)).astype(np.float32) / 255
        share /= max(share.max(), 1e-3)
        superpixels = track_superpixels(picture.planes, window, config.superpixels)
        expected = superpixels.mean(share)
        observation = Observation(picture, superpixels, extent, expected, None, None)
        self.models = CoTraining(config.views, rng)
        self.previous = Segmentation(observation, self.models.features(observation), 8 * (expected - 0.5), 12 * (share - 0.5), np.zeros(len(expected)))
        self.palette = Palette(picture.lab, self.previous.logits)
        self.learn(self.previous)

    def window(self, frame: Frame, extent: Box) -> Window:
        margin = self.config.window.margin * np.sqrt(extent.area) + X("mp", 8)
        box = Box.around(*extent.centre, extent.w + 2 * margin, extent.h + 2 * margin).intersection(Box(0, 0, *frame.size))
        return Window.covering(box, self.config.window.side)

    def segment(self, frame: Frame, previous: Segmentation, motion: Array, extent: Box, ranger, elapsed) -> Segmentation:
        config = self.config
        window = self.window(frame, extent)
        picture = Picture(frame.left, window)
        guess = previous.window.from_image @ motion @ window.to_image
        source = source_map(picture.grey, previous.observation.picture.grey, guess, config.flow)
        superpixels = track_superpixels(picture.planes, window, config.superpixels, previous.observation.superpixels, source)
        carried = Carried(picture, previous.observation.picture, previous.logits, source)
        expected = superpixels.mean(carried.posterior)
        disparities = offsets = None
        if stereo.has_depth(frame) and ranger.disparity is not None:
            disparities = stereo.disparity_map(frame, window, ranger.expected(elapsed))
            offsets = depth_offsets(disparities, carried.logits > 0, ranger.expected(elapsed), ranger.tolerance(frame, extent, window))
        observation = Observation(picture, superpixels, extent, expected, source, offsets)
        features = self.models.features(observation)
        crf = Crf(superpixels, previous.superpixel_logits > 0, config.crf)

        flow = superpixels.mean(carried.logits)
        distance = carried.distance(superpixels.positions)
        beyond = np.maximum(np.abs(observation.image_positions - extent.centre) - (extent.w / 2, extent.h / 2), 0).max(axis=1) / np.sqrt(extent.area)
        cues = {"flow": flow, "mismatch": -flow * superpixels.mean(carried.mismatch), "votes": superpixels.mean(carried.votes),
            "distance": -np.log1p(distance / 4), "outside": -np.log1p(beyond * X("ob", 30)), "bias": np.ones(len(flow), np.float32)}
        prior = sum(getattr(config.prior, name) * cue for name, cue in cues.items())
        views = self.models.logits(features)
        logits = crf.classify(prior + sum(self.models.models[n].weight * v for n, v in views.items()))

        pixel_cues = {"superpixel": superpixels.paint(np.clip(logits, -X("sc", 6), X("sc", 6))), "flow": carried.logits,
            "mismatch": -carried.logits * carried.mismatch, "votes": carried.votes, "palette": self.palette.logits(picture.lab),
            "bias": np.ones_like(carried.logits)}
        if offsets is not None:
            pixel_cues["depth"] = np.nan_to_num(-np.clip(offsets**2 - X("d0", 0.5), -X("d0", 0.5), X("dc", 6)), nan=-X("dnan", 0.5))
        own = sum(np.float32(getattr(config.pixels, name)) * cue for name, cue in pixel_cues.items())
        neighbours = vote_logits(picture.planes, picture.planes, sigmoid(own), NEIGHBOURS, X("nt", 10), X("nd", 0.05))
        final = np.float32(config.pixels.own) * own + np.float32(config.pixels.neighbours) * neighbours
        return Segmentation(observation, features, logits, final, distance, carried, disparities, {
            "sp": {**{"prior." + n: c for n, c in cues.items()}, **{"views." + n: v for n, v in views.items()}},
            "px": {"pixels." + n: c for n, c in pixel_cues.items()}, "fin": {"pixels.own": own, "pixels.neighbours": neighbours}})

    def learn(self, segmentation):
        logits = segmentation.superpixel_logits
        if X("lfin", 0):
            logits = segmentation.observation.superpixels.mean(segmentation.logits)
        self.models.learn(segmentation.features, logits, self.config.learner, 1 / (1 + segmentation.distance / X("near", 20)))
        self.palette.learn(segmentation.observation.picture.lab, segmentation.logits)
