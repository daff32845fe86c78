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
_SCALES = (1.0, 0.75, 1.0, 1.33, 1.0, 0.56, 1.0, 1.78)  # Of successive passes over the image.
_PEAK_SPACING = 4 * SAMPLES_PER_CELL


class Sweep:
    def __init__(self, position: PositionFilter) -> None:
        self._position = position
        self._scale = self._tile = 0

    def restart(self) -> None:
        self._scale = self._tile = 0

    def candidates(self, image: Array, size: tuple[float, float], models: Sequence[Model], count: int) -> list[Box]:
        """The boxes at the highest peaks of any of the models in the next tile."""
        box = Box(0, 0, *size).grown(_SCALES[self._scale])
        tile, columns, rows = self._next_tile(image, box)
        features, bins = self._position.features(image, tile, columns, rows)
        spectrum = fft.rfft2(features)
        enlarged = [Model(_enlarged(model.spectrum, columns, rows), model.colours) for model in models]
        response = np.max([self._position.response(spectrum, bins, model) for model in enlarged], axis=0)
        ys, xs = np.nonzero(response == cv2.dilate(response, np.ones((2 * _PEAK_SPACING + 1,) * 2, np.uint8)))
        best = np.argsort(-response[ys, xs])[:count]
        centre_xs = tile.x + (xs[best] / SAMPLES_PER_CELL + 0.5) * tile.w / columns
        centre_ys = tile.y + (ys[best] / SAMPLES_PER_CELL + 0.5) * tile.h / rows
        return [Box.around(x, y, box.w, box.h) for x, y in zip(centre_xs.tolist(), centre_ys.tolist(), strict=True)]

    def _next_tile(self, image: Array, box: Box) -> tuple[Box, int, int]:
        """Its pixels, and its columns and rows of cells."""
        width, height = self._position.cell_size(box)
        object_columns, object_rows = self._position.object_cells
        lefts, columns = _tiling(image.shape[1] / width, object_columns, _TILE_COLUMNS)
        tops, rows = _tiling(image.shape[0] / height, object_rows, _TILE_ROWS)
        row, column = divmod(self._tile % (len(lefts) * len(tops)), len(lefts))
        self._tile += 1
        if self._tile >= len(lefts) * len(tops):
            self._scale, self._tile = (self._scale + 1) % len(_SCALES), 0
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
