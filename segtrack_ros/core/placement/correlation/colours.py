"""Colour histograms of the object and its surround: a cue that survives deformation and blur."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.placement.correlation.features import CELL

SAMPLES_PER_CELL = 2
_BITS = 4  # Kept of each colour channel.
_INNER, _OUTER = 0.8, 2.0  # The object's colours and its surround's are read within these multiples of its box.
_SPILL = 0.25  # Into each neighbouring bin, beside 1 that stays.
_RARE = 1e-3  # Colours with a smaller share than this are hardly evidence of the object.


def colour_bins(patch: Array) -> Array:
    """3 x H x W -> histogram bins of SAMPLES_PER_CELL pixels a cell each way, starting at the first cell's middle."""
    middle, step = CELL // 2, CELL // SAMPLES_PER_CELL
    blue, green, red = patch[:, middle::step, middle::step].astype(np.uint16) >> (8 - _BITS)
    return cv2.copyMakeBorder(blue << 2 * _BITS | green << _BITS | red, 0, 1, 0, 1, cv2.BORDER_REPLICATE)


def _smoothed(histogram: Array) -> Array:
    """Share each bin with its neighbours: a small box has far fewer samples than there are bins."""
    levels = 2**_BITS
    spread = (np.eye(levels) + _SPILL * (np.eye(levels, k=1) + np.eye(levels, k=-1))).astype(np.float32)
    spread /= spread.sum(axis=0)
    return (spread @ (spread @ histogram.reshape((levels,) * 3) @ spread.T).reshape(levels, -1)).ravel()


def relit(histograms: Array, light: Light) -> Array:
    """2 x bins, had the same pixels been seen in another light."""
    levels = 2**_BITS
    moves = np.eye(levels, dtype=np.float32)[light.table.T >> (8 - _BITS)].reshape(3, levels, -1, levels).mean(axis=2)
    cubes = histograms.reshape(2, levels, levels, levels)
    return np.einsum("sbgr,bi,gj,rk->sijk", cubes, *moves, optimize=True).reshape(2, -1)


def probabilities(histograms: Array) -> Array:
    """Of being the object, for each bin, from the object's and the surround's histogram."""
    inside, outside = map(_smoothed, histograms)
    return inside / (inside + outside + np.float32(_RARE))


class ColourCounter:
    """Reads the bins of a surround that has the object at its centre."""

    def __init__(self, object_cells: tuple[float, float]) -> None:
        self._size = [SAMPLES_PER_CELL * cells for cells in object_cells]

    def histograms(self, bins: Array) -> Array:
        inner, surround = self._count(bins, _INNER), self._count(bins, _OUTER) - self._count(bins, 1.0)
        return np.array([inner / inner.sum(), surround / surround.sum()])

    def response(self, bins: Array, probabilities: Array) -> Array:
        """The mean probability inside the object's box, were it centred on each sample."""
        across, down = self._reach(_INNER)
        return cv2.blur(probabilities.take(bins), (2 * across + 1, 2 * down + 1))

    def _reach(self, factor: float) -> list[int]:
        return [round(side * factor / 2) for side in self._size]

    def _count(self, bins: Array, factor: float) -> Array:
        (across, down), centre = self._reach(factor), len(bins) // 2
        inside = bins[centre - down : centre + down + 1, centre - across : centre + across + 1]
        return np.bincount(inside.ravel(), minlength=2 ** (3 * _BITS)).astype(np.float32)
