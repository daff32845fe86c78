"""Colour together with the place within the object: red is object on the shirt, and background at the feet."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 5
PERMANENT = True
_COLOUR_SCALES = np.array([1 / 50, 1 / 12, 1 / 12, 1 / 27], np.float32)
_PLACE_SCALE = 2.5


def features(observation: Observation) -> Array:
    return np.hstack([observation.lab_moments[:, :4] * _COLOUR_SCALES, observation.places * np.float32(_PLACE_SCALE)])
