"""A particle filter over affine states, weighed by a generative and a discriminative likelihood."""

import math

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.dictionary.affine import ASPECT, ROTATION, SIZE, SKEW, X, Y, box_of, states_of, units_of
from segtrack_ros.core.dictionary.classifier import Classifier
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.dictionary.patches import LENGTH, SIDE, describe
from segtrack_ros.core.dictionary.settings import DictionarySettings

_FRAME_SECONDS = 1 / 30
_MAX_SPREAD = 2.5
_SHAPE_NOISE = np.array([0.009, 0.002, 0.012, 0.001])  # of size, aspect, rotation and skew in one frame
_LAYERS = ((0.5, 1.0), (0.25, 0.25), (0.25, 0.1))  # share of the particles, and of the motion's deviation
_MOMENTUM = 0.5
_MIN_SIDE = 4
_UPRIGHT = 0.97
_CONTEXT = 1.2  # the patch's size over the box's
_LEARN_ABOVE = 0.25
_LABEL_WIDTH = 0.1
_TRAINING = ((12, 0.05, 0.05), (24, 0.2, 0.1), (24, 0.6, 0.1))  # count, deviation of shift and of log size


class DictionaryTracker:
    """Follows one box through H x W x 3 (BGR) or H x W uint8 images."""

    def __init__(self, image: Array, box: Box, settings: DictionarySettings, rng: np.random.Generator) -> None:
        self._settings, self._rng = settings, rng
        self._state = states_of([box.grown(_CONTEXT)])[0]
        self._particles = self._state[None].copy()
        self._weights = np.ones(1)
        self._velocity = np.zeros(2)  # pixels a second
        view = _View(image, self._state, reach=3.0)
        self._model = TemplateModel(view.image, box_of(view.inside(self._state)), settings, rng)
        self._classifier = Classifier(LENGTH)
        self._train_classifier(view, repeats=10)

    def step(self, image: Array, elapsed_seconds: float) -> tuple[Box, float]:
        """The box in the next image, and the share from 0 to 1 of its appearance that the templates explain."""
        frames = min(elapsed_seconds / _FRAME_SECONDS, _MAX_SPREAD**2) if elapsed_seconds > 0 else 1.0
        seconds, spread = frames * _FRAME_SECONDS, math.sqrt(max(frames, 1.0))
        previous = self._state[:2].copy()
        self._particles[:, :2] += self._velocity * seconds
        view = _View(image, self._state, reach=2.0 + 3 * self._settings.motion * spread)
        for share, deviation in _LAYERS:
            self._resample(round(share * self._settings.particles))
            self._diffuse(deviation, spread, image.shape)
            self._weigh(view)
        self._state = self._weights @ self._particles
        self._velocity = _MOMENTUM * (self._state[:2] - previous) / seconds
        confidence = float(self._model.agreement(view.describe(self._state[None]))[0])
        if confidence > _LEARN_ABOVE:
            self._model.learn_state(view.image, view.inside(self._state))
            self._train_classifier(view)
        return box_of(self._state).grown(1 / _CONTEXT), confidence

    def rescale(self, fx: float, fy: float) -> None:
        """Carry on in images that are fx times as wide and fy times as high."""
        self._state, self._particles = _scaled(self._state, fx, fy), _scaled(self._particles, fx, fy)
        self._velocity *= (fx, fy)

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

    def _weigh(self, view: "_View") -> None:
        """p(y | x) is proportional to g(y | x) d(y | x)."""
        vectors = view.describe(self._particles)
        log_likelihood = self._settings.generative * self._model.agreement(vectors)
        log_likelihood += self._settings.discriminative * self._classifier.score(vectors)
        weights = np.exp(log_likelihood - log_likelihood.max(), dtype=np.float64)
        self._weights = weights / weights.sum()

    def _train_classifier(self, view: "_View", repeats: int = 1) -> None:
        """Labels fall from 1 at the object's state to 0 for regions beside it or of another size."""
        if not self._settings.discriminative:
            return
        deviations = [(shift, shift, size, size / 2, 0.03, 0) for _, shift, size in _TRAINING]
        steps = np.repeat(deviations, [repeats * count for count, *_ in _TRAINING], axis=0)
        steps *= self._rng.standard_normal(steps.shape)
        steps[:repeats] = 0
        labels = np.exp(-0.5 * np.square(steps[:, :4] / _LABEL_WIDTH).sum(axis=1))
        self._classifier.learn(view.describe(self._state + steps * units_of(self._state)), labels)


class _View:
    """The image within `reach` object sizes of a state, shrunk so that the object is about one patch large."""

    def __init__(self, image: Array, state: Array, reach: float) -> None:
        box, (height, width) = box_of(state), image.shape[:2]
        margin = reach * math.exp(state[SIZE])
        left, top = int(np.clip(box.x - margin, 0, width - 2)), int(np.clip(box.y - margin, 0, height - 2))
        right, bottom = int(max(box.x + box.w + margin, left + 2)), int(max(box.y + box.h + margin, top + 2))
        crop = image[top:bottom, left:right]
        size = tuple(
            max(round(n * min(1.3 * SIDE / side, 1)), 2) for n, side in zip(crop.shape[1::-1], box[2:], strict=True)
        )
        self.image = cv2.resize(crop, size, interpolation=cv2.INTER_AREA)
        self._origin = np.array([left, top, 0, 0, 0, 0])
        self._factors = size[0] / crop.shape[1], size[1] / crop.shape[0]

    def inside(self, states: Array) -> Array:
        return _scaled(states - self._origin, *self._factors)

    def describe(self, states: Array) -> Array:
        return describe(self.image, self.inside(states))


def _scaled(states: Array, fx: float, fy: float) -> Array:
    scaled = states.copy()
    scaled[..., X] *= fx
    scaled[..., Y] *= fy
    scaled[..., SIZE] += math.log(fx * fy) / 2
    scaled[..., ASPECT] += math.log(fx / fy) / 2
    return scaled
