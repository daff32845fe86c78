"""The affine motions of the object and of the background, fitted to the flow."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import Window

SAMPLE_STEP = 10
MAX_GROWTH = 2.0  # of the area, in one frame


def affine_motions(source: Array, previous_logits: Array) -> Array:
    """2 x 2 x 3: the background's and the object's map into the previous window."""
    points, sources, on_object = _samples(source, previous_logits)
    return np.array([fit_affine(points, sources, weights).T for weights in (1 - on_object, on_object)], np.float32)


def moved_box(box: Box, before: Window, now: Window, motion: Array) -> Box:
    """A box of the previous image, shifted and scaled by one of the `affine_motions`."""
    back = before.to_image @ np.vstack([motion, (0, 0, 1)]) @ now.from_image
    forward = cv2.invertAffineTransform(back[:2])
    x, y = forward @ (box.centre[0] - 0.5, box.centre[1] - 0.5, 1) + 0.5
    growth = min(max(np.linalg.det(forward[:, :2]), 1 / MAX_GROWTH), MAX_GROWTH)
    return Box.around(x, y, box.w, box.h).grown(growth**0.5)


@kernel
def _samples(source: Array, previous_logits: Array) -> tuple[Array, Array, Array]:
    """Points of a grid, their sources, and 1 for those that come from the object."""
    rows, columns = source.shape[0] // SAMPLE_STEP, source.shape[1] // SAMPLE_STEP
    points, sources, on_object = np.empty((rows * columns, 2)), np.empty((rows * columns, 2)), np.empty(rows * columns)
    for i in range(rows * columns):
        y, x = (i // columns) * SAMPLE_STEP + SAMPLE_STEP // 2, (i % columns) * SAMPLE_STEP + SAMPLE_STEP // 2
        points[i, 0], points[i, 1], sources[i, 0], sources[i, 1] = x, y, source[y, x, 0], source[y, x, 1]
        row = int(min(max(source[y, x, 1] + 0.5, 0), previous_logits.shape[0] - 1))
        column = int(min(max(source[y, x, 0] + 0.5, 0), previous_logits.shape[1] - 1))
        on_object[i] = previous_logits[row, column] > 0
    return points, sources, on_object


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
