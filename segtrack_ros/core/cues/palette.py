"""Colour histograms of the object and its surround, for single pixels."""

import cv2
import numpy as np
from scipy.ndimage import uniform_filter

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel, unsigned

SHAPE = 16, 32, 32
BINS = 16 * 32 * 32
RATE = 0.15
MARKED_SHARE = 0.4
RARE = 1e-4  # a colour less common than this on both sides says nothing


class Palette:
    """The marked frames' histograms, kept for ever, mixed with running ones. `marked` holds Lab images and log-odds."""

    def __init__(self, marked: list[tuple[Array, Array]]) -> None:
        histograms = np.array([_histograms(*each) for each in marked])
        self._marked, self._marked_roots = histograms.mean(axis=0), np.sqrt(histograms[:, 1])
        self._running = self._marked.copy()
        nearby = uniform_filter(self._marked[1].reshape(SHAPE), 3).clip(0).ravel()
        self._novelty = np.log((nearby + np.float32(0.1 * RARE)) / (nearby + np.float32(RARE)))
        self._tabulate()

    def logits(self, lab: Array, weight: float, novelty_weight: float) -> Array:
        """H x W, for an H x W x 3 uint8 Lab image: a weighted sum of two things.

        One is the log-likelihood ratio. The other is below zero for colours that the object never had when marked.
        """
        return _look_up(lab, cv2.addWeighted(self._table, weight, self._novelty, novelty_weight, 0).ravel())

    def likeness(self, lab: Array, logits: Array) -> tuple[float, float, float, float]:
        """Bhattacharyya coefficients with the object's colours: of the pixels on the mask, and of those off it.

        Then that of the mask with the likest mark alone, and its mean novelty.
        """
        histograms = _histograms(lab, logits)
        roots = np.sqrt(histograms)
        off, on = roots @ self._roots
        as_marked = float((self._marked_roots @ roots[1]).max())
        return max(float(on), as_marked), float(off), as_marked, -float(histograms[1] @ self._novelty)

    def rarity(self, lab: Array) -> Array:
        """H x W: the probability that each pixel is the object's, were it as common as all else in `lab`."""
        everything = _histograms(lab, np.zeros(lab.shape[:2], np.float32))[0]
        own = self._roots**2
        return _look_up(lab, own / (own + everything + np.float32(1e-5)))

    def learn(self, lab: Array, logits: Array, rate: float = RATE) -> None:
        self._running += np.float32(rate) * (_histograms(lab, logits) - self._running)
        self._running[self._running < 1e-12] = 0  # denormal numbers are slow
        self._tabulate()

    def _tabulate(self) -> None:
        mixed = np.float32(MARKED_SHARE) * self._marked + np.float32(1 - MARKED_SHARE) * self._running
        self._roots = np.sqrt(mixed[1])
        mixed += np.float32(RARE)
        self._table = np.log(mixed[1] / mixed[0])


@kernel
def _bin(lab: Array, y: int, x: int) -> int:
    red, yellow = min(max((lab[y, x, 1] - 62) >> 2, 0), 31), min(max((lab[y, x, 2] - 62) >> 2, 0), 31)
    return ((lab[y, x, 0] >> 4) * 32 + red) * 32 + yellow


@kernel
def _histograms(lab: Array, logits: Array) -> Array:
    """2 x BINS: the background's and the object's, each summing to one."""
    counts, totals = np.zeros((2, BINS), np.float32), np.full(2, 1e-3, np.float32)
    for y in range(lab.shape[0]):
        for x in range(y % 2, lab.shape[1], 2):
            side = int(logits[y, x] > 0)
            counts[side, _bin(lab, y, x)] += 1
            totals[side] += 1
    for side in range(2):
        for i in range(BINS):
            counts[side, i] /= totals[side]
    return counts


@kernel
def _look_up(lab: Array, table: Array) -> Array:
    logits = np.empty(lab.shape[:2], np.float32)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            logits[y, x] = table[unsigned(_bin(lab, y, x))]
    return logits
