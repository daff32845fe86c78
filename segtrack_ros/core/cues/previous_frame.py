"""What the previous frame says about this one, carried over by the flow."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.cues.votes import spiral, vote_logits
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.picture import Picture

VOTERS = spiral(20, 20)
COLOUR_TOLERANCE = 8.0
MAX_LOGIT = 4.0


class PreviousFrame:
    """H x W float32 maps in the new window.

    logits: the previous result at each pixel's source. mismatch: 0 to 1, how unlike that source is.
    colours: 3 x H x W, the source's.
    """

    def __init__(self, picture: Picture, previous: Picture, previous_logits: Array, source: Array) -> None:
        self._planes = picture.planes
        self.colours, self._opinions, self.logits, self.mismatch = carry(
            picture.planes, previous.planes, previous_logits, source
        )
        outside = np.ascontiguousarray(self.logits[::2, ::2] <= 0).view(np.uint8)
        self._half_distance = cv2.distanceTransform(outside, cv2.DIST_L2, 3)

    def votes(self) -> Array:
        """Log-odds from like colours around each pixel's source."""
        return vote_logits(self._planes, self.colours, sigmoid(self._opinions), VOTERS, COLOUR_TOLERANCE)

    def distance(self, points: Array) -> Array:
        columns, rows = (points * 0.5).astype(np.intp).T
        return 2 * np.minimum(self._half_distance[rows, columns], 100)


@kernel
def carry(planes: Array, old_planes: Array, old_logits: Array, source: Array) -> tuple[Array, Array, Array, Array]:
    """The nearest source pixel's colour and log-odds, the interpolated log-odds, and the mismatch."""
    _, height, width = planes.shape
    colours, nearest = np.empty_like(planes), np.empty((height, width), np.float32)
    logits, mismatch = np.empty_like(nearest), np.empty_like(nearest)
    zero, half, limit = np.float32(0), np.float32(0.5), np.float32(MAX_LOGIT)
    right, bottom = np.float32(old_logits.shape[1] - 1.01), np.float32(old_logits.shape[0] - 1.01)
    for y in range(height):
        for x in range(width):
            sx, sy = min(max(source[y, x, 0], zero), right), min(max(source[y, x, 1], zero), bottom)
            column, row = np.uint32(sx + half), np.uint32(sy + half)
            for channel in range(3):
                colours[channel, y, x] = old_planes[channel, row, column]
            nearest[y, x] = old_logits[row, column]
            x0, y0 = np.uint32(sx), np.uint32(sy)
            x1, y1 = x0 + np.uint32(1), y0 + np.uint32(1)
            fx, fy = sx - np.float32(x0), sy - np.float32(y0)
            upper = old_logits[y0, x0] + fx * (old_logits[y0, x1] - old_logits[y0, x0])
            lower = old_logits[y1, x0] + fx * (old_logits[y1, x1] - old_logits[y1, x0])
            logits[y, x] = min(max(upper + fy * (lower - upper), -limit), limit)
        for x in range(width):
            distance = zero
            for channel in range(3):
                distance += (planes[channel, y, x] - colours[channel, y, x]) ** 2
            mismatch[y, x] = distance / (distance + np.float32(COLOUR_TOLERANCE**2))
    return colours, nearest, logits, mismatch


@kernel
def gradient_agreement(lightness: Array, other: Array, logits: Array) -> tuple[float, float]:
    """The correlation of two images' gradients, off the mask and on it."""
    sums = np.full((2, 3), 1e-3)
    for y in range(2, lightness.shape[0] - 2, 3):
        for x in range(2, lightness.shape[1] - 2, 3):
            side = int(logits[y, x] > 0)
            for dy, dx in ((0, 2), (2, 0)):
                mine = min(max(lightness[y + dy, x + dx] - lightness[y - dy, x - dx], -15), 15)
                theirs = min(max(other[y + dy, x + dx] - other[y - dy, x - dx], -15), 15)
                sums[side, 0] += mine * theirs
                sums[side, 1] += mine * mine + 0.01
                sums[side, 2] += theirs * theirs + 0.01
    return sums[0, 0] / np.sqrt(sums[0, 1] * sums[0, 2]), sums[1, 0] / np.sqrt(sums[1, 1] * sums[1, 2])
