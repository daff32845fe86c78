"""A sweep of the whole image for a lost object, one tile of bounded size at a time."""

import math

import cv2
import numpy as np
from scipy import fft

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.correlation.position import GRID, PositionFilter

_TILE_COLUMNS, _TILE_ROWS = 72, 90
_SCALES = (1.0, 0.75, 1.0, 1.33, 1.0, 0.56, 1.0, 1.78)


class Sweep:
    def __init__(self, position: PositionFilter) -> None:
        self._position = position
        self._scale = self._tile = 0

    def candidates(self, image: Array, size: tuple[float, float], filters: list[Array], count: int) -> list[Box]:
        """The boxes at the highest peaks of any of the filters in the next tile."""
        box = Box(0, 0, *size).grown(_SCALES[self._scale])
        width, height = self._position.cell_size(box)
        object_columns, object_rows = self._position.object_cells
        lefts, columns = _tiling(image.shape[1] / width, object_columns, _TILE_COLUMNS)
        tops, rows = _tiling(image.shape[0] / height, object_rows, _TILE_ROWS)
        row, column = divmod(self._tile % (len(lefts) * len(tops)), len(lefts))
        self._tile += 1
        if self._tile >= len(lefts) * len(tops):
            self._scale, self._tile = (self._scale + 1) % len(_SCALES), 0
        tile = Box(lefts[column] * width, tops[row] * height, columns * width, rows * height)
        spectrum = fft.rfft2(self._position.features(image, tile, columns, rows))
        response = np.max([_response(spectrum, filter, rows, columns) for filter in filters], axis=0)
        ys, xs = np.nonzero(response == cv2.dilate(response, np.ones((7, 7), np.uint8)))
        best = np.argsort(-response[ys, xs])[:count]
        return [
            Box.around(tile.x + (x + 0.5) * width, tile.y + (y + 0.5) * height, box.w, box.h)
            for x, y in zip(xs[best].tolist(), ys[best].tolist(), strict=True)
        ]


def _tiling(length: float, overlap: float, longest: int) -> tuple[list[float], int]:
    """The starts and the length, in cells, of the fewest overlapping tiles that cover a side of the image."""
    count = max(math.ceil((length - overlap) / (longest - overlap)), 1)
    tile = fft.next_fast_len(max(math.ceil((length - overlap) / count + overlap), GRID), real=True)
    if count == 1:
        return [(length - tile) / 2], tile
    return np.linspace(0, length - tile, count).tolist(), tile


def _response(spectrum: Array, filter: Array, rows: int, columns: int) -> Array:
    near = np.arange(-GRID // 4, GRID // 4 + 1)
    padded = np.zeros((len(filter), rows, columns), np.float32)
    padded[:, near[:, None], near] = fft.irfft2(filter)[:, near[:, None], near]
    return fft.irfft2((spectrum * fft.rfft2(padded)).sum(axis=0), (rows, columns))
