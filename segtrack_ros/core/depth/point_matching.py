"""Matching a set of points as a whole across a stereo pair, at full resolution, by their gradients."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.depth import stereo
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.jit import kernel

SEARCH_POINTS = 400
MAX_GRADIENT = 12.0  # so that a few strong edges do not decide alone
NOISE_ENERGY = 3.0
MIN_ACROSS, MIN_DOWN = 0.3, 0.5  # agreement of horizontal and of vertical gradients in a match
MAX_RIVAL = 0.75  # share of a match's agreement that another disparity may reach


def find_disparity(frame: Frame, points: Array, likely: float | None = None) -> tuple[float, float]:
    """The one disparity that best matches N x 2 image points, and their correlation there.

    It is negative where the cameras are swapped. A match near `likely` wins even if only a part of the points agree.
    """
    points = points[:: len(points) // SEARCH_POINTS + 1]
    reach = frame.size[0] // 2
    across, _ = _correlate(frame, points, np.zeros(len(points)), reach, 1 + int(np.ptp(points, axis=0).mean() / 80))
    disparities = np.arange(-reach, reach + 1) - stereo.offset(frame)
    preference = 1 if likely is None else 1 + 2 * (np.abs(disparities - likely) < 1 + 0.1 * likely) * (across > 0.15)
    best = (across * preference).argmax()
    return float(disparities[best]), float(across[best])


def check_disparities(frame: Frame, points: Array, disparities: Array) -> tuple[float, bool]:
    """What to add to these disparities to remove their common error, and whether the points then match.

    Vertical gradients must agree too, which they do not where the pair is not rectified.
    """
    wanted = disparities.astype(np.float64) + stereo.offset(frame)
    shifts = np.round(wanted)
    reach = 3
    across, down = _correlate(frame, points, shifts, reach, 1 + int(np.ptp(points, axis=0).mean() / 250))
    best = 1 + int(across[1:-1].argmax())
    before, peak, after = across[best - 1 : best + 2]
    fraction = np.clip(0.5 * (after - before) / max(2 * peak - before - after, 1e-6), -0.5, 0.5)
    return float((shifts - wanted).mean() + best - reach + fraction), bool(peak > MIN_ACROSS and down[best] > MIN_DOWN)


def is_ambiguous(frame: Frame, points: Array, disparities: Array) -> bool:
    """Whether the points match nearly as well at another distance, as those of a checkerboard or a fence do."""
    every = len(points) // SEARCH_POINTS + 1
    reach, shifts = frame.size[0] // 2, np.round(disparities[::every] + stereo.offset(frame))
    across, _ = _correlate(frame, points[::every], shifts, reach, 1 + int(np.ptp(points, axis=0).mean() / 250))
    best = reach - 1 + int(across[reach - 1 : reach + 2].argmax())
    peaks = np.cumsum(across < 0.5 * across[best])  # numbered by the dips before them
    is_rival = (peaks != peaks[best]) & (np.arange(-reach, reach + 1) + np.median(disparities) > -1)
    return bool((across[is_rival] > MAX_RIVAL * across[best]).any())


def _correlate(frame: Frame, points: Array, shifts: Array, reach: int, stride: int) -> tuple[Array, Array]:
    assert frame.right is not None
    pixels = np.ascontiguousarray(np.clip(points + 0.5, stride, np.subtract(frame.size, 2 + stride)), np.int64)
    return _correlations(_green(frame.left), _green(frame.right), pixels, shifts.astype(np.int64), reach, stride)


def _green(image: Array) -> Array:
    """A strided, read-only view whatever the image is, so that the kernel compiles once."""
    plane = image[:, :, 1] if image.ndim == 3 else image[:, :-1]
    plane.flags.writeable = False
    return plane


@kernel
def _correlations(
    left: Array, right: Array, pixels: Array, shifts: Array, reach: int, stride: int
) -> tuple[Array, Array]:
    """For each further disparity from -reach to reach: the agreement of horizontal and of vertical gradients.

    Without gradients, the first is 0 (nothing to match) and the second is 1 (nothing to contradict).
    """
    sums, own_across, own_down = np.zeros((2 * reach + 1, 4)), 0.0, 0.0
    for i in range(len(pixels)):
        x, y = pixels[i, 0], pixels[i, 1]
        across, down = _gradients(left, x, y, stride)
        own_across, own_down = own_across + across**2, own_down + down**2
        for step in range(2 * reach + 1):
            other_x, other_across, other_down = x - shifts[i] + reach - step, across, down
            if stride <= other_x < right.shape[1] - stride:
                other_across, other_down = _gradients(right, other_x, y, stride)
                sums[step, 0] += across * other_across
                sums[step, 1] += down * other_down
            sums[step, 2] += other_across**2
            sums[step, 3] += other_down**2
    noise = NOISE_ENERGY * len(pixels) + 1
    horizontal, vertical = np.empty(len(sums)), np.empty(len(sums))
    for step in range(len(sums)):
        horizontal[step] = sums[step, 0] / np.sqrt((own_across + noise) * (sums[step, 2] + noise))
        vertical[step] = (2 * sums[step, 1] + 4 * noise) / (own_down + sums[step, 3] + 4 * noise)
    return horizontal, vertical


@kernel
def _gradients(image: Array, x: int, y: int, stride: int) -> tuple[float, float]:
    across = float(image[y, x + stride]) - float(image[y, x - stride])
    down = float(image[y + stride, x]) - float(image[y - stride, x])
    return min(max(across, -MAX_GRADIENT), MAX_GRADIENT), min(max(down, -MAX_GRADIENT), MAX_GRADIENT)
