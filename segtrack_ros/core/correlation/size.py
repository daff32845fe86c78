"""One-dimensional correlation filters over a ladder of box sizes."""

import math

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.correlation.features import CELL, gradient_cells
from segtrack_ros.core.correlation.peaks import refined_peak
from segtrack_ros.core.correlation.sampling import sample

_PATCH_CELLS = 36
_CONTEXT = 1.0
_LABEL_WIDTH = 1.0
_FINE = 8


class SizeFilter:
    """Measures one way in which a box can change. Each rung multiplies its width and height by `step`."""

    def __init__(self, box: Box, step: tuple[float, float], rungs: int) -> None:
        self._step = step
        self._rungs = np.arange(rungs) - rungs // 2
        columns = min(max(round(math.sqrt(_PATCH_CELLS * box.w / box.h)), 3), _PATCH_CELLS // 3)
        self._patch = CELL * columns, CELL * round(_PATCH_CELLS / columns)
        frequencies = 2 * np.pi * np.arange(rungs // 2 + 1) / rungs
        transform = np.exp(-1j * np.outer(frequencies, self._rungs)) * np.hanning(rungs + 2)[1:-1]
        self._transform = transform.astype(np.complex64)
        self._shifts = np.linspace(self._rungs[0], self._rungs[-1], _FINE * (rungs - 1) + 1)
        label = np.exp(-0.5 * (_LABEL_WIDTH * frequencies) ** 2)
        self._inverse = np.exp(1j * np.outer(self._shifts, frequencies)) * label
        self._template: Array = np.zeros(1, np.complex64)
        self._power: Array = np.zeros(1, np.float32)

    def learn(self, image: Array, box: Box, weight: float) -> None:
        spectrum = self._spectrum(image, box)
        self._template = (1 - weight) * self._template + weight * spectrum.conj()
        self._power = (1 - weight) * self._power + weight * np.square(spectrum.view(np.float32)).sum(axis=1)

    def fitted(self, image: Array, box: Box, gain: float = 1.0) -> Box:
        """The box, changed about its centre by `gain` times what was measured."""
        correlation = (self._template * self._spectrum(image, box)).sum(axis=1) / (self._power + 1e-2)
        response = (self._inverse @ correlation).real
        if np.ptp(response) < 1e-6:
            return box
        rung = self._shifts[0] + refined_peak(response, int(response.argmax())) / _FINE
        return self._changed(box, gain * float(rung))

    def _changed(self, box: Box, rung: float) -> Box:
        return Box.around(*box.centre, box.w * self._step[0] ** rung, box.h * self._step[1] ** rung)

    def _spectrum(self, image: Array, box: Box) -> Array:
        seen = box.grown(_CONTEXT)
        patches = sample(image, [self._changed(seen, rung) for rung in self._rungs.tolist()], *self._patch)
        return self._transform @ gradient_cells(patches).reshape(len(patches), -1)
