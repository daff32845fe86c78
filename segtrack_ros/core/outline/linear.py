"""Named cues, and their weighted sum."""

from collections.abc import Mapping

import numpy as np

from segtrack_ros.core.arrays import Array

Cues = dict[str, Array | float]
Weights = Mapping[str, float]


def weighed(cues: Cues, weights: Weights) -> Array:
    """Log-odds. A cue that could not be measured is absent, and counts for nothing."""
    return np.asarray(sum(weights[name] * cue for name, cue in cues.items()))
