"""Whether each pixel moves with the object or with the background, each taken to move affinely."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.window import warp

IMAGE_NOISE = 3.0  # grey levels
FLOW_NOISE = 0.7  # window pixels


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
