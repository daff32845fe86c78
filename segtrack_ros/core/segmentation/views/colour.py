"""Mean and deviation of RGB, HSV and Lab. Grey images have the view of texture instead."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.segmentation.observation import Observation

MEMORY = 5
PERMANENT = True
_SCALES = 1 / np.array([80] * 12 + [55, 10, 10, 27, 10, 10], np.float32)


def features(observation: Observation) -> Array | None:
    if observation.picture.is_grey:
        return None
    bgr, moments = observation.picture.bgr, observation.superpixels.mean_and_deviation
    colours = np.hstack([moments(bgr), moments(cv2.cvtColor(bgr, cv2.COLOR_BGR2HSV)), observation.lab_moments])
    return colours * _SCALES
