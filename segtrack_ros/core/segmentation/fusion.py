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
    picture, cues = observation.picture, observation.cues
    bounded = np.clip(superpixel_logits, -MAX_SUPERPIXEL_LOGIT, MAX_SUPERPIXEL_LOGIT)
    if not settings.refine or cues is None:
        return observation.superpixels.paint(bounded)
    own = observation.superpixels.paint(settings.superpixel * bounded + settings.bias)
    own = cv2.blur(own, (5, 5))
    own += cues.logits(settings)
    cv2.scaleAdd(palette.logits(picture.lab), settings.palette * (GREY_PALETTE if picture.is_grey else 1), own, dst=own)
    if observation.depth_misfit is not None:
        cv2.scaleAdd(observation.depth_misfit, -settings.depth, own, dst=own)
    neighbours = vote_logits(picture.planes, picture.planes, sigmoid(own), NEIGHBOURS, COLOUR_TOLERANCE)
    return cv2.addWeighted(own, settings.own, neighbours, settings.neighbours, 0)
