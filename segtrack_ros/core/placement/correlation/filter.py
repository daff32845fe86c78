"""The correlation filter as the tracker uses it: locate, learn and search."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import CorrelationSettings
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.placement.correlation.position import Model, PositionFilter
from segtrack_ros.core.placement.correlation.size import SizeFilter
from segtrack_ros.core.placement.correlation.sweep import Sweep

_SCALE_STEP, _SCALE_RUNGS = 1.07, 9
_ASPECT_STEP, _ASPECT_RUNGS = 1.06, 7
_NEAR_SHARE = 0.6  # Of a farther peak, or of most of the usual one, with which a near peak wins.
_LOCATE_REACH, _CANDIDATE_REACH = 1.8, 0.25  # How far a box readily moves, in multiples of its side.
_FIRST_FRAME_WEIGHT = 10  # It counts as this many frames, until the learning rate takes over.
_UNSEEN_SHARE = 0.65  # The response to a new frame, as a share of that to the very frame that was learned.
_USUAL_RATE = 0.02
_LEAST_USUAL = 0.05


class Match(NamedTuple):
    """`score` is about 1 for the object as it usually looks, and falls toward 0 where it is hidden or absent."""

    box: Box
    score: float


class CorrelationFilter:
    """Follows one object's box. Images are H x W x 3 BGR or H x W grey, uint8; boxes have a positive area.

    It can search with the models of an `earlier` filter.
    """

    def __init__(
        self, image: Array, box: Box, settings: CorrelationSettings, earlier: "CorrelationFilter | None" = None
    ) -> None:
        self._settings = settings
        self._position: PositionFilter = PositionFilter(image, box, earlier._position if earlier else None)
        self._scale = SizeFilter(image, box, (_SCALE_STEP, _SCALE_STEP), _SCALE_RUNGS)
        self._aspect = SizeFilter(image, box, (_ASPECT_STEP, 1 / _ASPECT_STEP), _ASPECT_RUNGS)
        self._frames_learned = 0
        _, response = self._position.peak(self._position.surround(image, box), self.model, _CANDIDATE_REACH)
        self._usual_response = _UNSEEN_SHARE * response

    @property
    def model(self) -> Model:
        return self._position.model

    def relight(self, light: Light) -> None:
        self._position.model = self.model.relit(light)

    def locate(self, image: Array, around: Box) -> Match:
        """The object's box, up to about twice its own size away from `around`. The model does not change."""
        surround, model = self._position.surround(image, around), self._position.model
        box, response = self._position.peak(surround, model, _LOCATE_REACH)
        if box.overlap(around) < 0.6:  # a look-alike must be clearly better than what is at the expected place
            near_box, near_response = self._position.peak(surround, model, _CANDIDATE_REACH)
            if near_box.overlap(box) < 0.6 and near_response > _NEAR_SHARE * max(response, self._usual_response * 0.8):
                box, response = near_box, near_response
        box = self._scale.fitted(image, box)
        if self._settings.aspect_gain:
            box = self._aspect.fitted(image, box, self._settings.aspect_gain)
        return self._match(box, response)

    def learn(self, image: Array, box: Box) -> None:
        """Take `box` as the object's present look."""
        settings, surround = self._settings, self._position.surround(image, box)
        self._frames_learned += 1
        _, response = self._position.peak(surround, self._position.model, _CANDIDATE_REACH)
        self._usual_response += max(_USUAL_RATE, 1 / (self._frames_learned + 1)) * (response - self._usual_response)
        weight = max(settings.learning_rate, 1 / (self._frames_learned + _FIRST_FRAME_WEIGHT))
        self._position.learn(surround, weight, settings.colour_learning_rate)
        self._scale.learn(image, box, settings.size_learning_rate)
        if settings.aspect_gain:
            self._aspect.learn(image, box, settings.size_learning_rate)

    def nudge(self, image: Array, box: Box, models: Sequence[Model] = (), reach: float = _CANDIDATE_REACH) -> Match:
        """The best match of this size close to a box, with the present model or one of some earlier ones."""
        surround = self._position.surround(image, box)
        peaks = (self._position.peak(surround, model, reach) for model in (self.model, *models))
        return self._match(*max(peaks, key=lambda peak: peak[1]))

    def search(
        self,
        image: Array,
        size: tuple[float, float],
        sweep: Sweep,
        models: Sequence[Model] = (),
        is_wanted: Callable[[Match], bool] = lambda _: True,
    ) -> list[Match]:
        """The two best wanted places in the sweep's next tile, best first."""
        peaks = (self._match(*peak) for peak in sweep.peaks(self._position, image, size, (self.model, *models)))
        matches = [self.nudge(image, peak.box, models) for peak in list(filter(is_wanted, peaks))[:2]]
        return sorted(filter(is_wanted, matches), key=lambda match: -match.score)

    def _match(self, box: Box, response: float) -> Match:
        return Match(box, response / max(self._usual_response, _LEAST_USUAL))
