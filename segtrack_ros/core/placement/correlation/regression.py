"""Ridge regression over all shifts of all past windows, with a penalty that confines the filter to the object.

The filter h minimises  sum_t weight_t |sum_c x_tc * h_c - label|^2 + |penalty . h|^2,  where * is circular
convolution. In the Fourier domain the first term needs only one C x C covariance per frequency, however many windows
were seen, and a penalty made of two cosines is a five-point stencil. Conjugate gradients solve it.
"""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel

_CENTRE_PENALTY = 0.1
_EDGE_PENALTY = 2.0


class Regression:
    """Spectra are C x N x (N/2 + 1) complex64, as `rfft2` gives them for an even N."""

    def __init__(self, channels: int, label: Array, object_cells: tuple[float, float]) -> None:
        self.filter = np.zeros((channels, *label.shape), np.complex64)
        self._label = label
        self._target = np.zeros_like(self.filter)
        self._covariance = np.zeros((channels, channels, label.size), np.float32)
        # Near its centre the penalty is a parabola that has risen by _EDGE_PENALTY at the object's edge.
        across, down = (_EDGE_PENALTY * (len(label) / (np.pi * cells)) ** 2 for cells in object_cells)
        self._stencil = np.array([_CENTRE_PENALTY + 2 * (across + down), -across, -down], np.float32)
        self._penalty_diagonal = float(self._stencil[0] ** 2 + 2 * (across**2 + down**2))

    def add(self, spectrum: Array, weight: float) -> None:
        """Give a window this weight, and all earlier ones together the rest."""
        self._target += np.float32(weight) * (spectrum.conj() * self._label - self._target)
        _blend_covariance(self._covariance, _split(spectrum), np.float32(weight))

    def solve(self, iterations: int) -> None:
        """Improve the filter, starting from the present one."""
        power = np.einsum("ccf->cf", self._covariance).reshape(self.filter.shape)
        preconditioner = 1 / (0.7 * power + 0.3 * power.mean(axis=0) + self._penalty_diagonal)
        residual = self._target - self._product(self.filter)
        direction, previous = np.zeros_like(residual), 1.0
        for _ in range(iterations):
            scaled = residual * preconditioner
            size = _inner(residual, scaled)
            if size < 1e-12:
                break
            direction = scaled + (size / previous) * direction
            product = self._product(direction)
            step = size / _inner(direction, product)
            self.filter += step * direction
            residual -= step * product
            previous = size

    def _product(self, spectrum: Array) -> Array:
        """The normal equations' matrix times a filter."""
        once, twice = np.empty_like(spectrum), np.empty_like(spectrum)
        _penalise(spectrum.view(np.float32), self._stencil, once.view(np.float32))
        _penalise(once.view(np.float32), self._stencil, twice.view(np.float32))
        _add_covariance_product(self._covariance, _split(spectrum), twice.reshape(len(twice), -1))
        return twice


def _inner(a: Array, b: Array) -> float:
    """The inner product of two whole spectra, given their halves."""
    edges = np.s_[..., :: a.shape[-1] - 1]
    return float(2 * np.vdot(a, b).real - np.vdot(a[edges], b[edges]).real)


def _split(spectrum: Array) -> Array:
    """2 x C x F: real parts, then imaginary parts, which vectorises better than complex numbers do."""
    return np.stack((spectrum.real, spectrum.imag)).reshape(2, len(spectrum), -1)


@kernel
def _blend_covariance(covariance: Array, x: Array, weight: np.float32) -> None:
    """Blend in conj(x) x'. Being Hermitian, it is kept as real parts from the diagonal up and imaginary ones below."""
    for c in range(len(covariance)):
        for d in range(len(covariance)):
            out = covariance[c, d]
            if c <= d:
                for f in range(len(out)):
                    out[f] += weight * (x[0, c, f] * x[0, d, f] + x[1, c, f] * x[1, d, f] - out[f])
            else:
                for f in range(len(out)):
                    out[f] += weight * (x[0, c, f] * x[1, d, f] - x[1, c, f] * x[0, d, f] - out[f])


@kernel
def _add_covariance_product(covariance: Array, h: Array, out: Array) -> None:
    channels, frequencies = out.shape
    real, imaginary = np.empty(frequencies, np.float32), np.empty(frequencies, np.float32)
    for c in range(channels):
        real[:] = 0
        imaginary[:] = 0
        for d in range(channels):
            symmetric, skew = covariance[min(c, d), max(c, d)], covariance[max(c, d), min(c, d)]
            sign = np.float32((c > d) - (c < d))
            for f in range(frequencies):
                real[f] += symmetric[f] * h[0, d, f] - sign * skew[f] * h[1, d, f]
                imaginary[f] += symmetric[f] * h[1, d, f] + sign * skew[f] * h[0, d, f]
        for f in range(frequencies):
            out[c, f] += complex(real[f], imaginary[f])


@kernel
def _penalise(h: Array, stencil: Array, out: Array) -> None:
    """Convolve half spectra, whose real and imaginary parts alternate along a row, with the stencil."""
    channels, rows, width = h.shape
    centre, across, down = stencil[0], stencil[1], stencil[2]
    for c in range(channels):
        for y in range(rows):
            row, mirrored, result = h[c, y], h[c, (rows - y) % rows], out[c, y]
            above, below = h[c, y - 1], h[c, (y + 1) % rows]
            for x in range(width):
                result[x] = centre * row[x] + down * (above[x] + below[x])
            for x in range(width - 4):
                result[x + 2] += across * (row[x] + row[x + 4])
            # The neighbours in the missing half are conjugates from the mirrored row.
            for edge, inner in ((0, 2), (width - 2, width - 4)):
                result[edge] += across * (row[inner] + mirrored[inner])
                result[edge + 1] += across * (row[inner + 1] - mirrored[inner + 1])
