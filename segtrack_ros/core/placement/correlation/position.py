"""The filter that finds the object's centre in a surround around a box."""

import math
from typing import NamedTuple

import numpy as np
from scipy import fft

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.placement.correlation.colours import (
    SAMPLES_PER_CELL,
    ColourCounter,
    colour_bins,
    probabilities,
    relit,
)
from segtrack_ros.core.placement.correlation.features import CELL, GRADIENT_CHANNELS, colour_cells, gradient_cells
from segtrack_ros.core.placement.correlation.peaks import refined_peak
from segtrack_ros.core.placement.correlation.regression import Regression
from segtrack_ros.core.placement.correlation.sampling import sample

GRID = 40  # Cells along the surround's side.
_OBJECT_CELLS = 8.0  # Cells along the side of a square object.
_LONGEST_ASPECT = 3.0  # Longer objects are squeezed to this.
_COMPONENTS = 12  # Principal components kept of the gradient channels.
_LABEL_WIDTH = 1.0  # Standard deviation of the wanted response, in cells.
_FIRST_ITERATIONS, _ITERATIONS = 60, 2
_COLOUR_BONUS = 0.2  # What the right colours are worth where the shape does not match.
_COLOUR_VETO = 0.5  # The share of the response that the wrong colours take away.

_FINE_GRID = SAMPLES_PER_CELL * GRID


class Model(NamedTuple):
    """The object's look at one time: the filter's spectrum, and the object probability of each colour."""

    spectrum: Array
    colours: Array
    histograms: Array  # the object's and the surround's, which `colours` come from

    def relit(self, light: Light) -> "Model":
        histograms = relit(self.histograms, light)
        return Model(self.spectrum, probabilities(histograms), histograms)


class Surround(NamedTuple):
    """The surroundings of a box: the features' spectrum, and colour bins."""

    box: Box
    spectrum: Array
    bins: Array


class PositionFilter:
    """Given an `earlier` one, it has the same features, so that models of that one serve it too."""

    def __init__(self, image: Array, box: Box, earlier: "PositionFilter | None" = None) -> None:
        stretch = math.sqrt(min(max(box.w / box.h, 1 / _LONGEST_ASPECT), _LONGEST_ASPECT))
        cells = _OBJECT_CELLS * stretch, _OBJECT_CELLS / stretch
        self.object_cells: tuple[float, float] = earlier.object_cells if earlier else cells
        hann = np.hanning(GRID + 1)[:-1]
        self._taper = np.outer(hann, hann).astype(np.float32)
        self._basis: Array = earlier._basis if earlier else self._principal_components(image, box)
        surround = self.surround(image, box)
        label = _bell(GRID, _LABEL_WIDTH)
        self._regression = Regression(len(surround.spectrum), fft.rfft2(np.outer(label, label)), self.object_cells)
        self._colours = ColourCounter(self.object_cells)
        self.model = Model(surround.spectrum, np.zeros(0), np.zeros((2, 1), np.float32))
        self.learn(surround, 1.0, 1.0, _FIRST_ITERATIONS)

    def learn(self, surround: Surround, weight: float, colour_weight: float, iterations: int = _ITERATIONS) -> None:
        self._regression.add(surround.spectrum, weight)
        self._regression.solve(iterations)
        histograms = self.model.histograms + colour_weight * (
            self._colours.histograms(surround.bins) - self.model.histograms
        )
        self.model = Model(self._regression.filter.copy(), probabilities(histograms), histograms)

    def surround(self, image: Array, box: Box) -> Surround:
        features, bins = self.features(image, self._region(box), GRID, GRID)
        return Surround(box, fft.rfft2(features * self._taper), bins)

    def features(self, image: Array, region: Box, columns: int, rows: int) -> tuple[Array, Array]:
        """C x rows x columns features, each channel of zero mean, and the region's colour bins."""
        patch = sample(image, [region], CELL * columns, CELL * rows)
        gradients = self._basis @ gradient_cells(patch).reshape(rows * columns, -1).T
        channels = np.concatenate((gradients, colour_cells(patch).reshape(rows * columns, -1).T))
        channels -= channels.mean(axis=1, keepdims=True)
        return channels.reshape(-1, rows, columns), colour_bins(patch[0])

    def response(self, spectrum: Array, bins: Array, model: Model) -> Array:
        """How well the object fits at each of the bins' samples. Padding the spectrum interpolates between cells."""
        product = (spectrum * model.spectrum).sum(axis=0)
        half = len(product) // 2
        padded = np.zeros((len(bins), product.shape[1]), np.complex64)
        padded[:half], padded[half - len(product) :] = product[:half], product[half:]
        shape = fft.irfft2(padded, bins.shape) * SAMPLES_PER_CELL**2
        colour = self._colours.response(bins, model.colours)
        return (shape + _COLOUR_BONUS * colour) * (1 - _COLOUR_VETO + _COLOUR_VETO * colour)

    def peak(self, surround: Surround, model: Model, reach: float) -> tuple[Box, float]:
        """The surround's box moved to the best response, and that response.

        Nearer places are preferred, by a Gaussian whose standard deviation is `reach` times the object's side.
        """
        response = self.response(surround.spectrum, surround.bins, model)
        nearness = _bell(_FINE_GRID, reach * _OBJECT_CELLS * SAMPLES_PER_CELL)
        row, column = divmod(int((response * nearness * nearness[:, None]).argmax()), _FINE_GRID)
        if response[row, column] <= 0:
            return surround.box, 0.0
        dx = refined_peak(response[row], column) / SAMPLES_PER_CELL - GRID // 2
        dy = refined_peak(response[:, column], row) / SAMPLES_PER_CELL - GRID // 2
        width, height = self.cell_size(surround.box)
        return surround.box.moved(dx * width, dy * height), float(response[row, column])

    def cell_size(self, box: Box) -> tuple[float, float]:
        """In image pixels."""
        return box.w / self.object_cells[0], box.h / self.object_cells[1]

    def _region(self, box: Box) -> Box:
        """The surround's pixels. The box's centre is in the middle of cell (GRID / 2, GRID / 2)."""
        width, height = self.cell_size(box)
        return Box.around(*box.centre, GRID * width, GRID * height).moved(-width / 2, -height / 2)

    def _principal_components(self, image: Array, box: Box) -> Array:
        gradients = gradient_cells(sample(image, [self._region(box)], CELL * GRID, CELL * GRID))
        spread = np.cov(gradients.reshape(-1, GRADIENT_CHANNELS).T, aweights=self._taper.ravel() ** 2)
        return np.ascontiguousarray(np.linalg.eigh(spread)[1][:, -_COMPONENTS:].T, np.float32)


def _bell(length: int, deviation: float) -> Array:
    return np.exp(-0.5 * ((np.arange(length, dtype=np.float32) - length // 2) / deviation) ** 2)
