"""Whether each pixel moves with the object or with the background, each taken to move affinely."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.segmentation.superpixel_motion import fit_affine
from segtrack_ros.core.window import Window, warp

SAMPLE_STEP = 10
IMAGE_NOISE = 3.0  # grey levels
FLOW_NOISE = 0.7  # window pixels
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


def motion_logits(grey: Array, previous_grey: Array, source: Array, motions: Array) -> Array:
    """H x W log-odds of moving with the object.

    One part compares the flow with the two motions. The other compares how well each explains the image itself,
    which stays sharp at boundaries, where the flow is blurred.
    """
    size = grey.shape[1], grey.shape[0]
    errors = [cv2.blur(cv2.absdiff(warp(previous_grey, motion, size), grey), (3, 3)) for motion in motions]
    odds = _odds(source, motions, errors[0], errors[1])
    return np.log(odds, out=odds)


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


@kernel
def _odds(source: Array, motions: Array, background_error: Array, object_error: Array) -> Array:
    height, width = background_error.shape
    image_noise, flow_noise = np.float32(IMAGE_NOISE), np.float32(FLOW_NOISE)
    departures, odds = np.empty((2, width), np.float32), np.empty((height, width), np.float32)
    for y in range(height):
        for side in range(2):
            xx, yx = motions[side, 0, 0], motions[side, 1, 0]
            x0, y0 = (
                motions[side, 0, 1] * np.float32(y) + motions[side, 0, 2],
                motions[side, 1, 1] * np.float32(y) + motions[side, 1, 2],
            )
            for x in range(width):
                column = np.float32(np.int32(x))
                dx, dy = xx * column + x0 - source[y, x, 0], yx * column + y0 - source[y, x, 1]
                departures[side, x] = np.sqrt(dx * dx + dy * dy)
        for x in range(width):
            by_image = (np.float32(background_error[y, x]) + image_noise) / (
                np.float32(object_error[y, x]) + image_noise
            )
            both = by_image * np.sqrt((departures[0, x] + flow_noise) / (departures[1, x] + flow_noise))
            odds[y, x] = min(both, np.sqrt(both))  # evidence for the object counts half: its shadow moves with it
    return odds
