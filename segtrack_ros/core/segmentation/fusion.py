"""From superpixels to a decision for each pixel."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.config import PixelSettings
from segtrack_ros.core.cues.palette import Palette
from segtrack_ros.core.cues.votes import spiral, vote_logits
from segtrack_ros.core.segmentation.observation import Observation

NEIGHBOURS = spiral(16, 8)
COLOUR_TOLERANCE = 10
MAX_SUPERPIXEL_LOGIT = 8
GREY_PALETTE = 0.25  # a grey level says much less than a colour


def pixel_logits(
    observation: Observation, superpixel_logits: Array, palette: Palette, settings: PixelSettings
) -> Array:
    """H x W log-odds: each pixel's own evidence, then one round of agreement among neighbours of like colour."""
    if not settings.refine:
        return observation.superpixels.paint(_bounded(superpixel_logits))
    own = own_logits(observation, superpixel_logits, palette, settings)
    planes = observation.picture.planes
    neighbours = vote_logits(planes, planes, sigmoid(own), NEIGHBOURS, COLOUR_TOLERANCE)
    return cv2.addWeighted(own, settings.own, neighbours, settings.neighbours, 0)


def own_logits(observation: Observation, superpixel_logits: Array, palette: Palette, settings: PixelSettings) -> Array:
    """H x W, and linear in the weights."""
    picture, cues = observation.picture, observation.cues
    assert cues is not None
    own = cv2.blur(
        observation.superpixels.paint(settings.superpixel * _bounded(superpixel_logits) + settings.bias), (5, 5)
    )
    own += cues.logits(settings)
    colour = GREY_PALETTE if picture.is_grey else 1
    own += palette.logits(picture.lab, colour * settings.palette, colour * settings.novelty)
    if observation.depth_misfit is not None:
        cv2.scaleAdd(observation.depth_misfit, -settings.depth, own, dst=own)
    return own


def _bounded(superpixel_logits: Array) -> Array:
    return np.clip(superpixel_logits, -MAX_SUPERPIXEL_LOGIT, MAX_SUPERPIXEL_LOGIT)
