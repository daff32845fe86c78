"""Whether a stereo pair is rectified, from corners all over it: one object's oblique edges can match off their rows."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.window import Window

MIN_MATCHES = 20
OVERVIEW_SIDE = 400


def rows_disagree(left: Array, right: Array) -> bool:
    """True only where the images clearly show it."""
    window = Window.covering(Box(0, 0, left.shape[1], left.shape[0]), OVERVIEW_SIDE)
    here, there = corner_matches(window.crop(left), window.crop(right))
    return len(here) >= MIN_MATCHES and bool((np.abs(here[:, 1] - there[:, 1]) < 1.5).mean() < 0.25)


def corner_matches(left: Array, right: Array) -> tuple[Array, Array]:
    """Two N x 2 arrays: corners paired by their descriptors, then aligned to a fraction of a pixel."""
    greys = [cv2.equalizeHist(cv2.cvtColor(i, cv2.COLOR_BGR2GRAY) if i.ndim == 3 else i) for i in (left, right)]
    detector = cv2.ORB.create(nfeatures=600, nlevels=2, edgeThreshold=16, patchSize=21)
    (left_corners, left_looks), (right_corners, right_looks) = (detector.detectAndCompute(i, None) for i in greys)
    if not (left_corners and right_corners):
        return np.empty((0, 2)), np.empty((0, 2))
    pairs = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(left_looks, right_looks)
    pairs = sorted(pairs, key=lambda pair: pair.distance)[: len(pairs) // 2 + 1]
    start = np.array([left_corners[pair.queryIdx].pt for pair in pairs], np.float32)
    guess = np.array([right_corners[pair.trainIdx].pt for pair in pairs], np.float32)
    end, status, _ = cv2.calcOpticalFlowPyrLK(
        greys[0], greys[1], start, guess, winSize=(11, 11), maxLevel=0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    found = status.ravel() == 1
    return start[found].astype(float) + 0.5, end[found].astype(float) + 0.5
