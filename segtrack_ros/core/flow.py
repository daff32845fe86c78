"""Dense optical flow between an object's windows in two frames."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import FlowSettings
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import warp


def source_map(grey: Array, previous_grey: Array, guess: Array, settings: FlowSettings) -> Array:
    """H x W x 2 float32: where each pixel of `grey` was in `previous_grey`, as x and y.

    `guess` is the 3 x 3 matrix that holds for the object as a whole; only the rest is left to the flow.
    """
    aligned = warp(previous_grey, guess, (grey.shape[1], grey.shape[0]))
    flow = _tvl1(grey, aligned) if settings.method == "tvl1" else _dis(grey, aligned, settings)
    return _compose(flow, guess.astype(np.float32))


def _dis(grey: Array, other: Array, settings: FlowSettings) -> Array:
    dis = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
    dis.setFinestScale(1)
    dis.setPatchSize(settings.patch)
    dis.setPatchStride(settings.stride)
    dis.setGradientDescentIterations(settings.descent)
    dis.setVariationalRefinementIterations(settings.refinements)
    return dis.calc(grey, other, None)


def _tvl1(grey: Array, other: Array) -> Array:
    from skimage.registration import optical_flow_tvl1  # slow to import, and only the paper preset needs it

    down, right = optical_flow_tvl1(grey, other)
    return np.dstack([right, down]).astype(np.float32)


@kernel
def _compose(flow: Array, matrix: Array) -> Array:
    for y in range(flow.shape[0]):
        for x in range(flow.shape[1]):
            u, v = np.float32(x) + flow[y, x, 0], np.float32(y) + flow[y, x, 1]
            flow[y, x, 0] = matrix[0, 0] * u + matrix[0, 1] * v + matrix[0, 2]
            flow[y, x, 1] = matrix[1, 0] * u + matrix[1, 1] * v + matrix[1, 2]
    return flow


def fit_affine(points: Array, targets: Array, weights: Array) -> Array:
    """The 3 x 2 matrix with [x, y, 1] @ matrix near most targets (N x 2), by reweighted least squares."""
    centre = points.mean(axis=0)
    design = np.ones((len(points), 3))
    design[:, :2] = points - centre
    motion = _robust_fit(design, (targets - points).astype(np.float64), weights.astype(np.float64))
    motion[2] -= centre @ motion[:2]
    return motion + np.eye(3, 2)


@kernel
def _robust_fit(design: Array, shifts: Array, weights: Array) -> Array:
    motion = np.zeros((3, 2))
    for spread in (1e3, 8.0, 3.0, 1.5, 1.0):
        normal, moment = np.zeros((3, 3)), np.zeros((3, 2))
        normal[0, 0], normal[1, 1], normal[2, 2] = 1.0, 1.0, 1e-6
        for i in range(len(design)):
            x, y = design[i, 0], design[i, 1]
            du = x * motion[0, 0] + y * motion[1, 0] + motion[2, 0] - shifts[i, 0]
            dv = x * motion[0, 1] + y * motion[1, 1] + motion[2, 1] - shifts[i, 1]
            weight = weights[i] / (1 + (du * du + dv * dv) / spread**2)
            for a in range(3):
                for b in range(3):
                    normal[a, b] += weight * design[i, a] * design[i, b]
                for b in range(2):
                    moment[a, b] += weight * design[i, a] * shifts[i, b]
        solve_in_place(normal, moment)
        motion = moment
    return motion


@kernel
def solve_in_place(matrix: Array, sides: Array) -> None:
    """Overwrite `sides` with matrix^-1 sides, for a small positive definite matrix, which is destroyed."""
    for pivot in range(len(matrix)):
        for row in range(len(matrix)):
            if row != pivot:
                factor = matrix[row, pivot] / matrix[pivot, pivot]
                for column in range(len(matrix)):
                    matrix[row, column] -= factor * matrix[pivot, column]
                for column in range(sides.shape[1]):
                    sides[row, column] -= factor * sides[pivot, column]
    for row in range(len(matrix)):
        for column in range(sides.shape[1]):
            sides[row, column] /= matrix[row, row]
