"""Mean position in the image, relative to where the object is expected."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.observation import Observation

MEMORY = 3
PERMANENT = False


def features(observation: Observation) -> Array:
    extent = observation.extent
    return ((observation.image_positions - extent.centre) * (3 / np.sqrt(extent.area))).astype(np.float32)
