"""Mean position, relative to where the object is expected."""

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 3
PERMANENT = False


def features(observation: Observation) -> Array:
    return 3 * observation.places
