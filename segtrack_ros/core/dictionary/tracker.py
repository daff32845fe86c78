"""A particle filter over affine states, weighed by a generative and a discriminative likelihood."""

import math

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import DictionarySettings
from segtrack_ros.core.dictionary.affine import (
    ROTATION,
    SIZE,
    SKEW,
    box_of,
    scaled_states,
    states_of,
    units_of,
)
from segtrack_ros.core.dictionary.classifier import Classifier
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.dictionary.neighbourhood import Neighbourhood
from segtrack_ros.core.dictionary.patches import LENGTH, describe

_FRAME_SECONDS = 1 / 30
_MAX_SPREAD = 2.5
_SHAPE_NOISE = np.array([0.009, 0.002, 0.012, 0.001])  # of size, aspect, rotation and skew in one frame
_LAYERS = ((0.5, 1.0), (0.25, 0.25), (0.25, 0.1))  # share of the particles, and of the motion's deviation
_MOMENTUM = 0.5
_MIN_SIDE = 4
_UPRIGHT = 0.97
_CONTEXT = 1.2  # the patch's size over the box's
_MATCH, _MATCH_AGAIN, _MATCH_ELSEWHERE = 0.25, 0.35, 0.45  # least confidence: in a row, after a miss, in a search
_CLUTTER_SCORE = 0.25  # what the classifier typically gives the best place in an unrelated image
_PATIENCE = 0.4  # seconds
_LABEL_WIDTH = 0.1
_TRAINING = ((12, 0.05, 0.05), (24, 0.2, 0.1), (24, 0.6, 0.1))  # count, deviation of shift and of log size


class DictionaryTracker:
    """Follows one box through H x W x 3 (BGR) or H x W uint8 images."""

    _state: Array  # 6, the estimate
    _particles: Array  # N x 6
    _weights: Array  # N
    _velocity: Array  # 2, pixels a second

    def __init__(self, image: Array, box: Box, settings: DictionarySettings, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self._matched = states_of([box.grown(_CONTEXT)])[0]
        self._unmatched_seconds = 0.0
        self._restart(self._matched)
        nearby = Neighbourhood(image, self._state, reach=3.0)
        self._model = TemplateModel(nearby.image, box_of(nearby.inside(self._state)), settings, rng)
        self._classifier = Classifier(LENGTH)
        self._train_classifier(nearby, repeats=10)

    def step(self, image: Array, elapsed_seconds: float) -> tuple[Box, float]:
        """The box in the next image, and from 0 to 1 how well the templates or the classifier match it."""
        frames = min(elapsed_seconds / _FRAME_SECONDS, _MAX_SPREAD**2) if elapsed_seconds > 0 else 1.0
        seconds, spread = frames * _FRAME_SECONDS, math.sqrt(max(frames, 1.0))
        previous = self._state[:2].copy()
        self._particles[:, :2] += self._velocity * seconds
        nearby, confidence = self._filter(image, spread)
        self._velocity = _MOMENTUM * (self._state[:2] - previous) / seconds
        if self.is_lost and confidence < _MATCH_AGAIN:
            nearby, confidence = self._search(image) or (nearby, confidence)
        if confidence >= (_MATCH_AGAIN if self._unmatched_seconds else _MATCH):
            self._unmatched_seconds, self._matched = 0.0, self._state
            self._model.learn_state(nearby.image, nearby.inside(self._state))
            self._train_classifier(nearby)
        else:
            self._unmatched_seconds += seconds
        return box_of(self._matched if self.is_lost else self._state).grown(1 / _CONTEXT), confidence

    @property
    def is_lost(self) -> bool:
        """Nothing has matched for a while: the box is the last match, and the image is searched."""
        return self._unmatched_seconds >= _PATIENCE

    def lose(self) -> None:
        """Search from the next step on, unless the object is still near."""
        self._unmatched_seconds = _PATIENCE

    def rescale(self, fx: float, fy: float) -> None:
        """Carry on in images that are fx times as wide and fy times as high."""
        self._state, self._particles = scaled_states(self._state, fx, fy), scaled_states(self._particles, fx, fy)
        self._matched = scaled_states(self._matched, fx, fy)
        self._velocity *= (fx, fy)

    def _filter(self, image: Array, spread: float) -> tuple[Neighbourhood, float]:
        """Move the state to the particles' mean after three ever finer rounds, and return its confidence."""
        nearby = Neighbourhood(image, self._state, reach=2.0 + 3 * self._settings.motion * spread)
        for share, deviation in _LAYERS:
            self._resample(round(share * self._settings.particles))
            self._diffuse(deviation, spread, image.shape)
            self._weigh(nearby)
        self._state = self._weights @ self._particles
        vector = nearby.describe(self._state[None])
        best = max(self._model.agreement(vector)[0], self._classifier.score(vector)[0] - _CLUTTER_SCORE)
        return nearby, min(float(best), 1.0)

    def _search(self, image: Array) -> tuple[Neighbourhood, float] | None:
        """Filter from the best of some places all over the image. Without a clear match, nothing changes."""
        before = self._state, self._particles, self._weights, self._velocity
        places = np.tile(self._matched, (self._settings.particles, 1))
        places[:, :2] = self._rng.random((len(places), 2)) * image.shape[1::-1]
        self._restart(places[self._model.agreement(describe(image, places)).argmax()])
        nearby, confidence = self._filter(image, spread=1.0)
        if confidence >= _MATCH_ELSEWHERE:
            return nearby, confidence
        self._state, self._particles, self._weights, self._velocity = before
        return None

    def _restart(self, state: Array) -> None:
        self._state, self._particles, self._weights = state, state[None].copy(), np.ones(1)
        self._velocity = np.zeros(2)

    def _resample(self, count: int) -> None:
        """Systematic resampling."""
        ticks = (np.arange(count) + self._rng.random()) / count
        self._particles = self._particles[np.searchsorted(np.cumsum(self._weights)[:-1], ticks)]

    def _diffuse(self, deviation: float, spread: float, shape: tuple[int, ...]) -> None:
        shift = self._settings.motion * deviation * math.exp(self._state[SIZE])
        noise = np.array([shift, shift, *_SHAPE_NOISE]) * spread
        particles = self._particles
        particles += self._rng.standard_normal(particles.shape) * noise
        particles[:, [ROTATION, SKEW]] *= _UPRIGHT
        particles[:, :3] = particles[:, :3].clip(
            (0, 0, math.log(_MIN_SIDE)), (shape[1], shape[0], math.log(_CONTEXT * max(shape[:2])))
        )

    def _weigh(self, nearby: Neighbourhood) -> None:
        """p(y | x) is proportional to g(y | x) d(y | x)."""
        vectors = nearby.describe(self._particles)
        log_likelihood = self._settings.generative * self._model.agreement(vectors)
        log_likelihood += self._settings.discriminative * self._classifier.score(vectors)
        weights = np.exp(log_likelihood - log_likelihood.max(), dtype=np.float64)
        self._weights = weights / weights.sum()

    def _train_classifier(self, nearby: Neighbourhood, repeats: int = 1) -> None:
        """Labels fall from 1 at the object's state to 0 for regions beside it or of another size."""
        if not self._settings.discriminative:
            return
        deviations = [(shift, shift, size, size / 2, 0.03, 0) for _, shift, size in _TRAINING]
        steps = np.repeat(deviations, [repeats * count for count, *_ in _TRAINING], axis=0)
        steps *= self._rng.standard_normal(steps.shape)
        steps[:repeats] = 0
        labels = np.exp(-0.5 * np.square(steps[:, :4] / _LABEL_WIDTH).sum(axis=1))
        self._classifier.learn(nearby.describe(self._state + steps * units_of(self._state)), labels)
