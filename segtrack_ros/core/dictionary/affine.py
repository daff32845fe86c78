"""Affine states: rows of centre x, centre y, log size, log aspect, rotation and skew.

Size is the square root of the area, aspect the square root of width over height; angles are in radians.
"""

import math
from collections.abc import Sequence

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box

X, Y, SIZE, ASPECT, ROTATION, SKEW = range(6)


def states_of(boxes: Sequence[Box] | Array) -> Array:
    """N x 6 upright states. A side under one pixel counts as one."""
    rows = []
    for x, y, w, h in boxes:
        log_w, log_h = math.log(max(w, 1)), math.log(max(h, 1))
        rows.append((x + w / 2, y + h / 2, (log_w + log_h) / 2, (log_w - log_h) / 2, 0.0, 0.0))
    return np.array(rows).reshape(-1, 6)


def sides_of(state: Array) -> tuple[float, float]:
    return math.exp(state[SIZE] + state[ASPECT]), math.exp(state[SIZE] - state[ASPECT])


def box_of(state: Array) -> Box:
    """The state's rectangle, turned upright."""
    return Box.around(float(state[X]), float(state[Y]), *sides_of(state))


def units_of(state: Array) -> Array:
    """Scales a step whose shift is in widths and heights of the state to one in pixels."""
    return np.array([*sides_of(state), 1, 1, 1, 1])


def scaled_states(states: Array, fx: float, fy: float) -> Array:
    """The states in an image that is fx times as wide and fy times as high."""
    scaled = states.copy()
    scaled[..., X] *= fx
    scaled[..., Y] *= fy
    scaled[..., SIZE] += math.log(fx * fy) / 2
    scaled[..., ASPECT] += math.log(fx / fy) / 2
    return scaled
