"""Disparity in an object's window, from a right image or from a depth or disparity image.

Disparities here are in image pixels and zero at infinity, so that they are proportional to inverse depth.
"""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.window import Window

BAND = 48  # disparities that semi-global matching tries, in its own pixels
SHRINK = 0.66  # of the window, for matching
BLOCK = 3
DEPTH_CAMERA_BASELINE = 0.1  # metres; gives a depth image about the noise of a real depth camera


def has_depth(frame: Frame) -> bool:
    return frame.right is not None or frame.depth is not None or frame.disparity is not None


def focal_length(frame: Frame) -> float:
    """Without calibration, that of an ordinary lens: good enough for tolerances."""
    return frame.camera.fx if frame.camera else float(max(frame.size))


def baseline(frame: Frame) -> float | None:
    if frame.depth is not None:
        return DEPTH_CAMERA_BASELINE
    return frame.camera.baseline if frame.camera else None


def disparity_map(frame: Frame, window: Window, expected: float | None) -> Array:
    """H x W float32 in the window, NaN where unknown. A pair is matched in a band around `expected`."""
    if frame.depth is not None:
        depth = window.crop_nearest(np.asarray(frame.depth, np.float32))
        return np.float32(focal_length(frame) * DEPTH_CAMERA_BASELINE) / _known(depth, (depth > 1e-3) & (depth < 1e6))
    if frame.disparity is not None:
        disparity = window.crop_nearest(np.asarray(frame.disparity, np.float32))
        return _known(disparity, (disparity >= 0) & (disparity < frame.size[0])) - np.float32(offset(frame))
    return _match(frame, window, expected or 0.0)


def _match(frame: Frame, window: Window, expected: float) -> Array:
    assert frame.right is not None
    width, height = round(window.width * SHRINK), round(window.height * SHRINK)
    step = window.box.w / width
    least = max(expected - 0.65 * BAND * step, -2 * step)
    # Both crops get BAND more columns on the left, which the matcher cannot fill.
    wide = Box(window.box.x - BAND * step, window.box.y, window.box.w + BAND * step, window.box.h)
    left = _grey(Window(wide, width + BAND, height).crop(frame.left))
    right = _grey(Window(wide.moved(-least - offset(frame), 0), width + BAND, height).crop(frame.right))
    matcher = cv2.StereoSGBM.create(
        minDisparity=0,
        numDisparities=BAND,
        blockSize=BLOCK,
        P1=8 * BLOCK**2,
        P2=16 * BLOCK**2,
        disp12MaxDiff=1,
        preFilterCap=31,
        uniquenessRatio=10,
        mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
    )
    sixteenths = matcher.compute(left, right)[:, BAND:]
    disparity = sixteenths.astype(np.float32) * np.float32(step / 16) + np.float32(least)
    columns = (window.box.x + step * np.arange(width) - offset(frame)).astype(np.float32)
    disparity = _known(disparity, (sixteenths >= 0) & (disparity <= columns))
    return cv2.resize(disparity, window.size, interpolation=cv2.INTER_NEAREST)


def _known(values: Array, is_valid: Array) -> Array:
    return np.where(is_valid, values, np.float32(np.nan))


def offset(frame: Frame) -> float:
    return frame.camera.disparity_offset if frame.camera else 0.0


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image
