"""One-dimensional correlation filters over a ladder of box sizes."""

import math

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.placement.correlation.features import CELL, gradient_cells
from segtrack_ros.core.placement.correlation.peaks import refined_peak
from segtrack_ros.core.placement.correlation.sampling import sample

_PATCH_CELLS = 36
_CONTEXT = 1.2  # Patches are larger than the box, so that they show the object's outline.
_LABEL_WIDTH = 1.0  # In rungs.
_RIDGE = 0.01
_FIRST_WEIGHT = 0.3  # Of the first frame, for ever, beside 1 for the running mean. It limits drift.
_TRUSTED_RESPONSE = 0.45  # Below this share of a perfect response, only part of the change is applied.
_SAMPLES_PER_RUNG = 8
_SHORTEST_SIDE = 4.0  # Pixels. A box does not shrink below this,
_LONGEST_SIDE = 2.0  # nor grow beyond this multiple of the image's side.


class SizeFilter:
    """Measures one way in which a box can change. Each rung multiplies its width and height by `step`."""

    def __init__(self, image: Array, box: Box, step: tuple[float, float], rungs: int) -> None:
        self._step = step
        ladder = np.arange(rungs) - rungs // 2
        self._factors = _CONTEXT * np.power(step, ladder[:, None])
        columns = min(max(round(math.sqrt(_PATCH_CELLS * box.w / box.h)), 3), _PATCH_CELLS // 3)
        self._patch = CELL * columns, CELL * round(_PATCH_CELLS / columns)
        frequencies = 2 * np.pi * np.arange(rungs // 2 + 1) / rungs
        taper = np.hanning(rungs + 2)[1:-1]
        # What all rungs have in common would vote for no change, so their mean is taken out first.
        centred = np.eye(rungs) - taper / taper.sum()
        self._transform = ((np.exp(-1j * np.outer(frequencies, ladder)) * taper) @ centred).astype(np.complex64)
        self._shifts = np.linspace(ladder[0], ladder[-1], _SAMPLES_PER_RUNG * (rungs - 1) + 1)
        label = np.exp(-0.5 * (_LABEL_WIDTH * frequencies) ** 2)
        self._inverse = np.exp(1j * np.outer(self._shifts, frequencies)) * label / label.sum()
        self._template = self._power = np.zeros(1, np.float32)
        self.learn(image, box, 1.0)
        self._first_template, self._first_power = _FIRST_WEIGHT * self._template, _FIRST_WEIGHT * self._power

    def learn(self, image: Array, box: Box, weight: float) -> None:
        spectrum = self._spectrum(image, box)
        self._template = (1 - weight) * self._template + weight * spectrum.conj()
        self._power = (1 - weight) * self._power + weight * np.square(spectrum.view(np.float32)).sum(axis=1)

    def fitted(self, image: Array, box: Box, gain: float = 1.0) -> Box:
        """The box, changed about its centre by `gain` times what was measured."""
        template, power = self._template + self._first_template, self._power + self._first_power
        correlation = (template * self._spectrum(image, box)).sum(axis=1) / (power + _RIDGE)
        response = (self._inverse @ correlation).real
        gain *= float(np.clip(response.max() / _TRUSTED_RESPONSE, 0, 1))
        rung = gain * float(self._shifts[0] + refined_peak(response, int(response.argmax())) / _SAMPLES_PER_RUNG)
        width, height = (
            min(max(side * step**rung, min(side, _SHORTEST_SIDE)), max(side, _LONGEST_SIDE * limit))
            for side, step, limit in zip((box.w, box.h), self._step, image.shape[1::-1], strict=True)
        )
        return Box.around(*box.centre, width, height)

    def _spectrum(self, image: Array, box: Box) -> Array:
        sizes = self._factors * (box.w, box.h)
        patches = sample(image, np.hstack((box.centre - sizes / 2, sizes)), *self._patch)
        return self._transform @ gradient_cells(patches).reshape(len(patches), -1)
