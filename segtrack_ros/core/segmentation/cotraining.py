"""One incremental model for each view; all learn from their joint prediction (Roscher et al., section 2.2)."""

from importlib import import_module

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import LearnerSettings, ViewWeights
from segtrack_ros.core.segmentation.ivm import CHANCE, ImportVectorMachine
from segtrack_ros.core.segmentation.observation import Observation

FIRST_FRAME_SAMPLES = 2.5  # in frames' worth
MIN_SAMPLES = 8
DISCRIMINATING = 0.93


class ViewModel:
    """One view's import vector machine. It starts on the first frame where the view has features."""

    def __init__(self, name: str, weight: float, rng: np.random.Generator) -> None:
        self.view, self.weight, self._rng = import_module(f"segtrack_ros.core.segmentation.views.{name}"), weight, rng
        self.machine: ImportVectorMachine | None = None
        self._permanent = 0

    def logits(self, features: Array) -> Array:
        """Zero where the view knows nothing, and everywhere while it hardly beats chance on its training vectors."""
        logits = np.zeros(len(features), np.float32)
        if self.machine is not None and self.machine.objective < DISCRIMINATING * CHANCE:
            known = ~np.isnan(features[:, 0])
            logits[known] = self.machine.logits(features if known.all() else features[known])
        return logits

    def learn(self, features: Array, labels: Array, settings: LearnerSettings) -> None:
        known = ~np.isnan(features[:, 0])
        features, labels = features[known], labels[known]
        if len(labels) < MIN_SAMPLES:
            return
        if self.machine is None:
            self.machine = ImportVectorMachine(features, labels, settings, self._rng)
            self._permanent = len(labels) if self.view.PERMANENT else 0
        elif settings.incremental:
            self.machine.settings = settings
            capacity = self._permanent + self.view.MEMORY * settings.samples
            self.machine.update(features, labels, capacity, self._permanent)


class CoTraining:
    def __init__(self, weights: ViewWeights, rng: np.random.Generator) -> None:
        self._rng = rng
        self.models = {name: ViewModel(name, weight, rng) for name, weight in vars(weights).items() if weight > 0}

    def forget(self) -> None:
        for model in self.models.values():
            model.machine = None

    def features(self, observation: Observation) -> dict[str, Array]:
        """K x D for each view that has any in this frame."""
        by_view = {name: model.view.features(observation) for name, model in self.models.items()}
        return {name: features for name, features in by_view.items() if features is not None}

    def logits(self, features: dict[str, Array]) -> dict[str, Array]:
        return {name: self.models[name].logits(values) for name, values in features.items()}

    def joint(self, logits: dict[str, Array]) -> Array:
        """The log-odds of P_M, the normalised product of the views' posteriors, each raised to its weight."""
        return np.sum([self.models[name].weight * values for name, values in logits.items()], axis=0)

    def learn(self, features: dict[str, Array], logits: Array, settings: LearnerSettings, preference: Array) -> None:
        """Train on confident superpixels, as many of the object as of the background, the latter by `preference`."""
        is_first = all(model.machine is None for model in self.models.values())
        count = int(settings.samples * (FIRST_FRAME_SAMPLES if is_first else 1)) // 2
        least = np.log(settings.confidence / (1 - settings.confidence))
        on, off = np.flatnonzero(logits > least), np.flatnonzero(logits < -least)
        if len(on) == 0 or len(off) == 0:
            return
        chosen = np.concatenate([self._draw(on, np.ones(len(on)), count), self._draw(off, preference[off], count)])
        for name, values in features.items():
            self.models[name].learn(values[chosen], logits[chosen] > 0, settings)

    def _draw(self, indices: Array, weights: Array, count: int) -> Array:
        """Systematic sampling, which spreads the samples evenly."""
        ends = np.cumsum(weights, dtype=np.float64)
        return indices[np.searchsorted(ends, (np.arange(count) + self._rng.random()) * (ends[-1] / count))]
