"""The correlation filter as the tracker uses it: locate, learn and search."""

from typing import NamedTuple

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.correlation.position import PositionFilter
from segtrack_ros.core.correlation.settings import CorrelationSettings
from segtrack_ros.core.correlation.size import SizeFilter
from segtrack_ros.core.correlation.sweep import Sweep

_SCALE_STEP, _SCALE_RUNGS = 1.045, 13
_ASPECT_STEP, _ASPECT_RUNGS = 1.045, 9
_USUAL_RATE = 0.02
_FIRST_WEIGHT = 10


class Match(NamedTuple):
    """`score` is about 1 for the object as it usually looks, and falls toward 0 where it is hidden or absent."""

    box: Box
    score: float


class CorrelationFilter:
    """Follows one object's box. Images are H x W x 3 BGR or H x W grey, uint8."""

    def __init__(self, image: Array, box: Box, settings: CorrelationSettings) -> None:
        self._settings = settings
        self._position = PositionFilter(image, box)
        self._first_filter = self._position.filter.copy()
        self._scale = SizeFilter(box, (_SCALE_STEP, _SCALE_STEP), _SCALE_RUNGS)
        self._aspect = SizeFilter(box, (_ASPECT_STEP, 1 / _ASPECT_STEP), _ASPECT_RUNGS)
        self._scale.learn(image, box, 1.0)
        self._aspect.learn(image, box, 1.0)
        self._sweep = Sweep(self._position)
        self._learned = 0
        self._usual = 0.6 * self._position.peak(self._position.spectrum(image, box), box, self._first_filter)[1]

    def locate(self, image: Array, around: Box) -> Match:
        """The object's box near `around`. The model does not change."""
        box, response = self._position.peak(self._position.spectrum(image, around), around, self._position.filter)
        box = self._scale.fitted(image, box)
        if self._settings.aspect_gain:
            box = self._aspect.fitted(image, box, self._settings.aspect_gain)
        return Match(box, self._score(response))

    def learn(self, image: Array, box: Box) -> None:
        """Take `box` as the object's present look."""
        self._learned += 1
        early = 1 / (self._learned + _FIRST_WEIGHT)
        spectrum = self._position.spectrum(image, box)
        response = self._position.peak(spectrum, box, self._position.filter)[1]
        self._usual += max(_USUAL_RATE, 1 / (self._learned + 1)) * (response - self._usual)
        self._position.learn(spectrum, max(self._settings.learning_rate, early))
        self._scale.learn(image, box, self._settings.size_learning_rate)
        if self._settings.aspect_gain:
            self._aspect.learn(image, box, self._settings.size_learning_rate)

    def search(self, image: Array, size: tuple[float, float], count: int) -> list[Match]:
        """Up to `count` candidates of about this width and height, best first, from the next part of a sweep."""
        filters = [self._position.filter, self._first_filter]
        matches = []
        for box in self._sweep.candidates(image, size, filters, count):
            spectrum = self._position.spectrum(image, box)
            peaks = [self._position.peak(spectrum, box, filter) for filter in filters]
            found, response = max(peaks, key=lambda peak: peak[1])
            matches.append(Match(found, self._score(response)))
        return sorted(matches, key=lambda match: -match.score)

    def _score(self, response: float) -> float:
        return response / max(self._usual, 0.05)
