"""Disparity in an object's window, from a right image or from a depth or disparity image.

Disparities here are in image pixels and zero at infinity, so that they are proportional to inverse depth.
"""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import Window
from segtrack_ros.core.xp import X

BAND = int(X("band", 48))  # disparities that semi-global matching tries, in its own pixels
SHRINK = X("sshr", 0.5)  # of the window, for matching
BLOCK = int(X("blk", 3))
DEPTH_CAMERA_BASELINE = 0.1  # metres; gives a depth image about the noise of a real depth camera
SAMPLE_POINTS = 400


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
        return np.float32(focal_length(frame) * DEPTH_CAMERA_BASELINE) / _known(depth, depth > 1e-3)
    if frame.disparity is not None:
        disparity = window.crop_nearest(np.asarray(frame.disparity, np.float32))
        return _known(disparity, disparity >= 0) - np.float32(_offset(frame))
    return _match(frame, window, expected or 0.0)


def find_disparity(frame: Frame, points: Array) -> tuple[float, float]:
    """The one disparity that best matches N x 2 image points across the pair, and their correlation there.

    It is negative where the cameras are swapped.
    """
    assert frame.right is not None
    points = points[:: len(points) // SAMPLE_POINTS + 1]
    reach, stride = frame.size[0] // 2, _gradient_stride(points)
    scores = _correlations(_green(frame.left), _green(frame.right), points, np.zeros(len(points)), reach, stride)
    return float(scores.argmax() - reach - _offset(frame)), float(scores.max())


def match_quality(frame: Frame, points: Array, disparities: Array) -> float:
    """Correlation of the two images' gradients at N x 2 points with these disparities: near 0 if they are wrong."""
    assert frame.right is not None
    shifts = disparities.astype(np.float64) + _offset(frame)
    return float(_correlations(_green(frame.left), _green(frame.right), points, shifts, 0, _gradient_stride(points))[0])


def _match(frame: Frame, window: Window, expected: float) -> Array:
    assert frame.right is not None
    width, height = round(window.width * SHRINK), round(window.height * SHRINK)
    step = window.box.w / width
    least = max(expected - 0.65 * BAND * step, -2 * step)
    # Both crops get BAND more columns on the left, which the matcher cannot fill.
    wide = Box(window.box.x - BAND * step, window.box.y, window.box.w + BAND * step, window.box.h)
    left = _grey(Window(wide, width + BAND, height).crop(frame.left))
    right = _grey(Window(wide.moved(-least - _offset(frame), 0), width + BAND, height).crop(frame.right))
    matcher = cv2.StereoSGBM.create(
        0, BAND, BLOCK, int(X("p1", 8)) * BLOCK**2, int(X("p2", 32)) * BLOCK**2, 1, 31, int(X("uniq", 10)), mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY
    )
    sixteenths = matcher.compute(left, right)[:, BAND:]
    disparity = sixteenths.astype(np.float32) * np.float32(step / 16) + np.float32(least)
    columns = (window.box.x + step * np.arange(width) - _offset(frame)).astype(np.float32)
    disparity = _known(disparity, (sixteenths >= 0) & (disparity <= columns))
    return cv2.resize(disparity, window.size, interpolation=cv2.INTER_NEAREST)


def _known(values: Array, is_valid: Array) -> Array:
    return np.where(is_valid & np.isfinite(values), values, np.float32(np.nan))


def _offset(frame: Frame) -> float:
    return frame.camera.disparity_offset if frame.camera else 0.0


def _grey(image: Array) -> Array:
    return cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.ndim == 3 else image


def _green(image: Array) -> Array:
    """A view of one type whatever the image's layout, so that the kernel compiles once."""
    plane = image[:, :, 1] if image.ndim == 3 else image[:, :-1]
    plane.flags.writeable = False
    return plane


def _gradient_stride(points: Array) -> int:
    """Coarser gradients on large objects, whose disparity varies more."""
    return 1 + int(np.ptp(points, axis=0).mean() / 100)


@kernel
def _correlations(left: Array, right: Array, points: Array, shifts: Array, reach: int, stride: int) -> Array:
    """Correlation of horizontal gradients, for each further disparity from -reach to reach."""
    height, width = min(left.shape[0], right.shape[0]), min(left.shape[1], right.shape[1])
    products, energies = np.zeros(2 * reach + 1), np.zeros(2 * reach + 1)
    own_energy, noise = 0.0, 2.0 * len(points) + 1
    for i in range(len(points)):
        x, y = min(max(int(points[i, 0] + 0.5), stride), width - 1 - stride), min(max(int(points[i, 1] + 0.5), 0), height - 1)
        gradient = _compressed(float(left[y, x + stride]) - float(left[y, x - stride]))
        own_energy += gradient * gradient
        for step in range(2 * reach + 1):
            other_x = x - round(shifts[i]) + reach - step
            other = gradient
            if stride <= other_x < width - stride:
                other = _compressed(float(right[y, other_x + stride]) - float(right[y, other_x - stride]))
                products[step] += gradient * other
            energies[step] += other * other
    for step in range(2 * reach + 1):
        products[step] /= np.sqrt((own_energy + noise) * (energies[step] + noise))
    return products


@kernel
def _compressed(gradient: float) -> float:
    """So that a few strong edges do not decide alone."""
    return min(max(gradient, -12.0), 12.0)
