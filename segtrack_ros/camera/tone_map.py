"""Reduces one camera's 16-bit images to 8 bits, at a brightness that does not follow the scene."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError

_SAMPLES = 20_000
_OVERRUN = 1 / 3  # share of clipped samples at which a range is left at once
_POOR_FIT, _GOOD_FIT = 0.05, 0.02
_PATIENCE = 30  # images that a range may fit poorly
_KNEE = 192  # the levels above are for highlights, where the image that set the range had some


class _Range(NamedTuple):
    """Samples map linearly onto the levels 0 to _KNEE, and from there on to 256."""

    black: float
    knee: float
    white: float

    @classmethod
    def linear(cls, black: float, width: float) -> "_Range":
        return cls(black, black + width * _KNEE / 256, black + width)

    @classmethod
    def fitted(cls, samples: Array) -> "_Range":
        least, dark, bright, most = np.quantile(samples, [0.001, 0.1, 0.9, 0.999]).tolist()
        reach = 3 * max(bright - dark, 64)
        least = max(least, dark - reach)
        if most > bright + reach:
            return cls(least, least + max(1.3 * (bright - least), _KNEE), most)
        full = next(2**bits for bits in (8, 10, 12, 14, 16) if most < 2**bits)
        if most - least >= min(full / 4, least):
            return cls.linear(0, full)
        width = max(1.25 * (most - least), 256)  # a narrow band far from black, as from a thermal camera
        return cls.linear((least + most - width) / 2, width)

    def clipped(self, samples: Array) -> float:
        return float(np.mean((samples < self.black) | (samples > self.white)))


class ToneMap:
    """The first image sets the range. It is left only for images that do not fit it, and is then gone back to."""

    def __init__(self) -> None:
        self._range: _Range | None = None
        self._left_behind: _Range | None = None
        self._poor_fits = 0
        self._median: float | None = None  # of the last image, if that had 16 bits

    def to_8_bit(self, image: Array) -> Array:
        self._median = None
        if not _has_16_bits(image):
            return image
        samples = _samples(image)
        self._range, self._median = self._range_for(samples), float(np.median(samples))
        return _table(self._range).take(image)

    def right_to_8_bit(self, image: Array) -> Array:
        """At the gain of the left image, which came last. Two thermal cameras each have an offset of their own."""
        if self._range is None or self._median is None or not _has_16_bits(image):
            return self.to_8_bit(image)
        offset = round(float(np.median(_samples(image))) - self._median)
        if self._range.black > 0 and abs(offset) > (self._range.knee - self._range.black) / 4:
            return _table(self._range).take(image.astype(np.int32) - offset, mode="clip")
        return _table(self._range).take(image)

    def _range_for(self, samples: Array) -> _Range:
        current, fitted = self._range, _Range.fitted(samples)
        if current is None:
            return fitted
        if self._left_behind and self._left_behind.clipped(samples) < _GOOD_FIT:
            earlier, self._left_behind = self._left_behind, None
            return earlier
        clipped = current.clipped(samples)
        is_too_wide = current.knee - current.black > 8 * (fitted.knee - fitted.black)
        self._poor_fits = self._poor_fits + 1 if clipped > _POOR_FIT or is_too_wide else 0
        if clipped < _OVERRUN and self._poor_fits < _PATIENCE:
            return current
        self._poor_fits = 0
        self._left_behind = self._left_behind or (current if clipped > _POOR_FIT else None)
        return fitted


def _has_16_bits(image: Array) -> bool:
    if image.dtype not in (np.uint8, np.uint16):
        raise InputError(f"a picture must have 8- or 16-bit unsigned samples, not {image.dtype}")
    return bool(image.dtype == np.uint16)


def _samples(image: Array) -> Array:
    step = int((image.size / _SAMPLES) ** 0.5) + 1
    return image[::step, ::step].ravel()


@lru_cache(maxsize=4)
def _table(levels: _Range) -> Array:
    return np.interp(np.arange(2**16), levels, (0, _KNEE, 256)).clip(0, 255).astype(np.uint8)
