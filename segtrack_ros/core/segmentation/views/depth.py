"""Mean disparity, as its distance from the object's. Nearer and farther count alike, so a new occluder is known."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 4
PERMANENT = False
MAX_OFFSET = 3.0


def features(observation: Observation) -> Array | None:
    if observation.depth_offsets is None:
        return None
    offsets = np.minimum(np.abs(observation.depth_offsets), np.float32(MAX_OFFSET))
    return observation.superpixels.mean(offsets)[:, None]
