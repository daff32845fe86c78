"""Optical flow, as its departure from the background's affine motion and from the object's.

Unlike the flow itself, these two mean the same from one frame to the next.
"""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.motion import FLOW_NOISE
from segtrack_ros.core.observation import Observation

MEMORY = 2
PERMANENT = False
_SCALE = 0.7


def features(observation: Observation) -> Array | None:
    if observation.motion is None:
        return None
    departures = np.column_stack([observation.superpixels.at_centres(each) for each in observation.motion.departures])
    return np.log(departures + np.float32(FLOW_NOISE)) * np.float32(_SCALE)
