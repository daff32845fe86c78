"""A sweep of the whole image for a lost object, one tile of bounded size at a time."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from scipy import fft

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.placement.correlation.colours import SAMPLES_PER_CELL
from segtrack_ros.core.placement.correlation.position import GRID, Model, PositionFilter

_TILE_COLUMNS, _TILE_ROWS = 60, 72  # In cells.
_MOST_PEAKS = 12
_PEAK_SPACING = 4 * SAMPLES_PER_CELL


class Sweep:
    """`scales` are those of successive passes over the image, and `passes` counts the finished ones."""

    def __init__(self, scales: Sequence[float]) -> None:
        self._scales, self._tile, self.passes = scales, 0, 0

    def peaks(
        self, position: PositionFilter, image: Array, size: tuple[float, float], models: Sequence[Model]
    ) -> list[tuple[Box, float]]:
        """The boxes at the highest responses to any of the models in the next tile, with those; best first."""
        box = Box(0, 0, *size).grown(self._scales[self.passes % len(self._scales)])
        tile, columns, rows = self._next_tile(position, image, box)
        features, bins = position.features(image, tile, columns, rows)
        spectrum = fft.rfft2(features)
        enlarged = [model._replace(spectrum=_enlarged(model.spectrum, columns, rows)) for model in models]
        response = np.max([position.response(spectrum, bins, model) for model in enlarged], axis=0)
        ys, xs = np.nonzero(response == cv2.dilate(response, np.ones((2 * _PEAK_SPACING + 1,) * 2, np.uint8)))
        best = np.argsort(-response[ys, xs])[:_MOST_PEAKS]
        centre_xs = tile.x + (xs[best] / SAMPLES_PER_CELL + 0.5) * tile.w / columns
        centre_ys = tile.y + (ys[best] / SAMPLES_PER_CELL + 0.5) * tile.h / rows
        found = np.column_stack([centre_xs, centre_ys, response[ys[best], xs[best]]])
        return [(Box.around(x, y, box.w, box.h), height) for x, y, height in found.tolist()]

    def _next_tile(self, position: PositionFilter, image: Array, box: Box) -> tuple[Box, int, int]:
        """Its pixels, and its columns and rows of cells."""
        width, height = position.cell_size(box)
        object_columns, object_rows = position.object_cells
        lefts, columns = _tiling(image.shape[1] / width, object_columns, _TILE_COLUMNS)
        tops, rows = _tiling(image.shape[0] / height, object_rows, _TILE_ROWS)
        row, column = divmod(self._tile % (len(lefts) * len(tops)), len(lefts))
        self._tile += 1
        if self._tile >= len(lefts) * len(tops):
            self.passes, self._tile = self.passes + 1, 0
        return Box(lefts[column] * width, tops[row] * height, columns * width, rows * height), columns, rows


def _tiling(length: float, overlap: float, longest: int) -> tuple[list[float], int]:
    """The starts and the length, in cells, of the fewest overlapping tiles that cover a side of the image."""
    count = max(math.ceil((length - overlap) / (longest - overlap)), 1)
    tile = fft.next_fast_len(max(math.ceil((length - overlap) / count + overlap), GRID), real=True)
    if count == 1:
        return [(length - tile) / 2], tile
    return np.linspace(0, length - tile, count).tolist(), tile


def _enlarged(spectrum: Array, columns: int, rows: int) -> Array:
    """The same filter's spectrum for a tile. Far from its origin the filter is all but zero."""
    near = np.arange(-GRID // 4, GRID // 4 + 1)
    padded = np.zeros((len(spectrum), rows, columns), np.float32)
    padded[:, near[:, None], near] = fft.irfft2(spectrum)[:, near[:, None], near]
    return fft.rfft2(padded)
