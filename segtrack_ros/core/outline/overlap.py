"""The cues to how well a found mask overlaps the true object."""

import numpy as np
from scipy.special import expit, logit

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.outline.linear import Cues


def overlap_cues(log_odds: Array, found: Array) -> Cues:
    """log_odds: P x h x w, from each partition. found: h x w bool."""
    return {
        "bias": 1.0,
        "decided": _agreement(expit(log_odds).mean(axis=0), found),
        "agreed": _agreement((log_odds > 0).mean(axis=0), found),
    }


def _agreement(belief: Array, found: Array) -> float:
    """The logit of the overlap that the mask would have if the belief were right."""
    overlap = belief[found].sum() / (np.count_nonzero(found) + belief[~found].sum() + 1)
    return float(logit(np.clip(overlap, 0.02, 0.98)))
