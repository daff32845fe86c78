"""Mean optical flow, as each superpixel's Kalman filter has it."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 2
PERMANENT = False
_SCALE = 0.2


def features(observation: Observation) -> Array | None:
    if observation.cues is None:
        return None
    return (_SCALE * observation.superpixels.filters[:, 0, :2]).astype(np.float32)
