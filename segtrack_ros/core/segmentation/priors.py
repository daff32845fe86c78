"""What is expected of each superpixel before its features are looked at (Roscher et al., equation 2)."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import PriorSettings
from segtrack_ros.core.segmentation.observation import Observation

IMPOSSIBLE = -50.0


def prior_logits(observation: Observation, usual_shape: Array, settings: PriorSettings) -> Array:
    """K log-odds. `usual_shape` is the share of the time that each superpixel's place was on the object."""
    assert observation.cues is not None
    logits = observation.superpixels.mean(observation.cues.logits(settings))
    logits += _box(observation, settings) + settings.bias
    logits += settings.shape * np.log((0.1 + usual_shape) / (1.1 - usual_shape))
    logits -= settings.distance * np.log1p(observation.distances / 4) * (1 - usual_shape)
    if observation.depth_misfit is not None:
        logits -= settings.depth * observation.superpixels.mean(observation.depth_misfit)
    return logits


def _box(observation: Observation, settings: PriorSettings) -> Array:
    """P_B."""
    body = observation.pose.body
    outside = np.abs(observation.image_positions - body.centre) - (body.w / 2, body.h / 2)
    beyond = np.maximum(np.maximum(outside[:, 0], outside[:, 1]), 0) / np.sqrt(body.area)
    return np.where(beyond > settings.box, IMPOSSIBLE, -settings.outside * np.log1p(30 * beyond))
