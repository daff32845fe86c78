"""Each superpixel's affine motion, in a Kalman filter on the flow (Roscher et al., 3.2).

A filter is a 3 x 5 block. Its first two columns are the state: a pixel at (dx, dy) from the centre moves by
[1, dx, dy] @ state image pixels a frame. The other three are the covariance, which x and y share.
"""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.motion.affine import solve_in_place

FLOW_VARIANCE = 1.0
SHIFT_NOISE = 4.0
DEFORMATION_NOISE = 1e-3


def new_filters(count: int) -> Array:
    filters = np.zeros((count, 3, 5))
    filters[:, :, 2:] = np.diag([1e4, 1e-2, 1e-2])
    return filters


@kernel
def advance(filters: Array, centres: Array, labels: Array, source: Array, before: Array, now: Array) -> Array:
    """Update the filters with the flow, and return the centres (K x 5) moved into the new window.

    labels: the previous window's superpixels. source: for each new pixel, its place in that window.
    before, now: the two windows' matrices to image coordinates.
    """
    sums = _flow_sums(centres, labels, source, before, now)
    moved = centres.copy()
    system, block = np.empty((3, 3)), np.empty((3, 5))
    for k in range(len(filters)):
        filters[k, 0, 2] += SHIFT_NOISE
        filters[k, 1, 3] += DEFORMATION_NOISE
        filters[k, 2, 4] += DEFORMATION_NOISE
        # With prior (s, P), H'H/r = A and H'z/r = b, the posterior is (I + PA)^-1 (s + Pb, P).
        for row in range(3):
            for column in range(5):
                mixed = 0.0
                for inner in range(3):
                    mixed += filters[k, row, 2 + inner] * sums[k, inner, column] / FLOW_VARIANCE
                block[row, column] = filters[k, row, column] + (mixed if column < 2 else 0.0)
                if column >= 2:
                    system[row, column - 2] = mixed + (row == column - 2)
        solve_in_place(system, block)
        for row in range(3):
            for column in range(5):
                filters[k, row, column] = block[row, column]
        for axis in range(2):
            in_image = before[axis, axis] * centres[k, 3 + axis] + before[axis, 2] + block[0, axis]
            moved[k, 3 + axis] = (in_image - now[axis, 2]) / now[axis, axis]
    return moved


@kernel
def _flow_sums(centres: Array, labels: Array, source: Array, before: Array, now: Array) -> Array:
    """K x 3 x 5: H'z beside H'H, over a sample of each superpixel's flow vectors."""
    sums = np.zeros((len(centres), 3, 5))
    for y in range(1, source.shape[0], 3):
        for x in range(1, source.shape[1], 3):
            sx, sy = source[y, x, 0], source[y, x, 1]
            if 0 <= sx <= labels.shape[1] - 1 and 0 <= sy <= labels.shape[0] - 1:
                k = labels[int(sy + 0.5), int(sx + 0.5)]
                dx, dy = (sx - centres[k, 3]) * before[0, 0], (sy - centres[k, 4]) * before[1, 1]
                u = now[0, 0] * x + now[0, 2] - before[0, 0] * sx - before[0, 2]
                v = now[1, 1] * y + now[1, 2] - before[1, 1] * sy - before[1, 2]
                values = (u, v, 1.0, dx, dy)
                for column in range(5):
                    sums[k, 0, column] += values[column]
                    sums[k, 1, column] += dx * values[column]
                    sums[k, 2, column] += dy * values[column]
    return sums
