"""Optical flow, as its departure from the background's affine motion and from the object's.

Unlike the flow itself, these two mean the same from one frame to the next.
"""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.affine_motion import fit_affine
from segtrack_ros.core.observation import Observation
from segtrack_ros.core.xp import X

MEMORY = int(X("mm", 2))
PERMANENT = False


def features(observation: Observation) -> Array | None:
    if observation.source is None:
        return None
    superpixels = observation.superpixels
    points, sources = np.floor(superpixels.positions + 0.5), superpixels.at_centres(observation.source)
    departures = []
    for weights in (1 - observation.expected, observation.expected):
        motion = fit_affine(points[::3], sources[::3], weights[::3])
        departures.append(np.hypot(*(points @ motion[:2] + motion[2] - sources).T))
    return (np.log(np.column_stack(departures) + X("mo", 0.5)) * X("ms", 0.7)).astype(np.float32)
