"""Mean and deviation of RGB, HSV and Lab."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.observation import Observation
from segtrack_ros.core.xp import X

MEMORY = int(X("cm", 5))
PERMANENT = True
_SCALES = np.array([1 / 120] * 6 + [X("h", 1 / 120), 1 / 120, 1 / 120, X("h", 1 / 120), 1 / 120, 1 / 120] + [1 / 80, 1 / 15, 1 / 15, 1 / 40, 1 / 15, 1 / 15], np.float32) * np.float32(X("cs", 1))


def features(observation: Observation) -> Array:
    bgr, moments = observation.picture.bgr, observation.superpixels.mean_and_deviation
    colours = np.hstack([moments(bgr), moments(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)), observation.lab_moments])
    return colours * _SCALES
