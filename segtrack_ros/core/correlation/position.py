"""The filter that finds the object's centre in a window around a box."""

import math

import numpy as np
from scipy import fft

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.correlation.features import CELL, GRADIENT_CHANNELS, colour_cells, gradient_cells
from segtrack_ros.core.correlation.peaks import refined_peak
from segtrack_ros.core.correlation.regression import Regression
from segtrack_ros.core.correlation.sampling import sample

GRID = 40  # Cells along the window's side.
_OBJECT_CELLS = 10.0  # Cells along the side of a square object.
_LONGEST_ASPECT = 3.0  # Longer objects are squeezed to this.
_COMPONENTS = 12  # Principal components kept of the gradient channels.
_COLOUR_WEIGHT = 0.5
_GREY_WEIGHT = 0.5
_LABEL_WIDTH = 0.075  # As a share of the object's side.
_FIRST_ITERATIONS = 60
_ITERATIONS = 2
_FINE = 2
_PRIOR = 0.0


class PositionFilter:
    def __init__(self, image: Array, box: Box) -> None:
        stretch = math.sqrt(min(max(box.w / box.h, 1 / _LONGEST_ASPECT), _LONGEST_ASPECT))
        self.object_cells = _OBJECT_CELLS * stretch, _OBJECT_CELLS / stretch
        hann = np.hanning(GRID + 1)[:-1]
        self._taper = np.outer(hann, hann).astype(np.float32)
        gradients = gradient_cells(self._patch(image, self._window(box), GRID, GRID)).reshape(-1, GRADIENT_CHANNELS)
        spread = np.cov(gradients.T, aweights=self._taper.ravel() ** 2)
        self._basis = np.ascontiguousarray(np.linalg.eigh(spread)[1][:, -_COMPONENTS:].T, np.float32)
        squared = (np.arange(GRID) - GRID // 2) ** 2
        label = np.exp(-0.5 * np.add.outer(squared, squared) / (_LABEL_WIDTH * _OBJECT_CELLS) ** 2)
        spectrum = self.spectrum(image, box)
        self._regression = Regression(len(spectrum), fft.rfft2(label.astype(np.float32)), self.object_cells)
        self._regression.add(spectrum, 1.0)
        self._regression.solve(_FIRST_ITERATIONS)
        squared = (np.arange(GRID * _FINE) / _FINE - GRID // 2) ** 2
        self._prior = np.exp(-_PRIOR * np.add.outer(squared, squared) / _OBJECT_CELLS**2).astype(np.float32)

    @property
    def filter(self) -> Array:
        return self._regression.filter

    def learn(self, spectrum: Array, weight: float) -> None:
        self._regression.add(spectrum, weight)
        self._regression.solve(_ITERATIONS)

    def features(self, image: Array, region: Box, columns: int, rows: int) -> Array:
        """C x rows x columns, each channel of zero mean."""
        patch = self._patch(image, region, columns, rows)
        gradients = self._basis @ gradient_cells(patch).reshape(rows * columns, -1).T
        colours = colour_cells(patch).reshape(rows * columns, -1).T * np.float32(
            [[_GREY_WEIGHT], [_COLOUR_WEIGHT], [_COLOUR_WEIGHT]]
        )
        channels = np.concatenate((gradients, colours))
        channels -= channels.mean(axis=1, keepdims=True)
        return channels.reshape(-1, rows, columns)

    def spectrum(self, image: Array, box: Box) -> Array:
        return fft.rfft2(self.features(image, self._window(box), GRID, GRID) * self._taper)

    def peak(self, spectrum: Array, box: Box, filter: Array) -> tuple[Box, float]:
        """The box moved to the highest response in its window, and that response."""
        product = (spectrum * filter).sum(axis=0)
        padded = np.zeros((_FINE * GRID, product.shape[1]), np.complex64)
        padded[: GRID // 2], padded[-GRID // 2 :] = product[: GRID // 2], product[GRID // 2 :]
        response = fft.irfft2(padded, (_FINE * GRID, _FINE * GRID)) * _FINE**2
        row, column = divmod(int((response * self._prior).argmax()), _FINE * GRID)
        if response[row, column] < 1e-4:
            return box, 0.0
        dx = refined_peak(response[row], column) / _FINE - GRID // 2
        dy = refined_peak(response[:, column], row) / _FINE - GRID // 2
        width, height = self.cell_size(box)
        return box.moved(dx * width, dy * height), float(response[row, column])

    def cell_size(self, box: Box) -> tuple[float, float]:
        """In image pixels."""
        return box.w / self.object_cells[0], box.h / self.object_cells[1]

    def _window(self, box: Box) -> Box:
        """It has the box's centre in the middle of cell (GRID / 2, GRID / 2)."""
        width, height = self.cell_size(box)
        return Box.around(*box.centre, GRID * width, GRID * height).moved(-width / 2, -height / 2)

    @staticmethod
    def _patch(image: Array, region: Box, columns: int, rows: int) -> Array:
        return sample(image, [region], CELL * columns, CELL * rows)
