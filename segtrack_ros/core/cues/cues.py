"""What earlier frames say about each pixel of this one, and the weighted sum of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import PixelSettings, PriorSettings
from segtrack_ros.core.cues.backdrop import Backdrop
from segtrack_ros.core.cues.keyframe import KeyframeMatch
from segtrack_ros.core.cues.previous_frame import PreviousFrame
from segtrack_ros.core.jit import kernel


@dataclass(frozen=True, eq=False)
class Cues:
    previous: PreviousFrame
    motion: Array  # H x W, see `motion_logits`
    backdrop: Backdrop
    keyframe: KeyframeMatch

    def logits(self, weights: PriorSettings | PixelSettings) -> Array:
        """H x W. The carried log-odds are P_S, and their weight w falls with the flow's mismatch."""
        carried, keyframe = self.previous, weights.keyframe * self._relevance
        factors = [weights.flow, weights.mismatch, weights.votes, weights.motion, weights.backdrop, keyframe]
        maps = carried.logits, carried.mismatch, carried.votes, self.motion, self.backdrop.logits, self.keyframe.logits
        return _weighted_sum(np.array(factors, np.float32), *maps)

    @cached_property
    def _relevance(self) -> float:
        return self.keyframe.relevance(self.previous.logits)


@kernel
def _weighted_sum(
    factors: Array, logits: Array, mismatch: Array, votes: Array, motion: Array, backdrop: Array, keyframe: Array
) -> Array:
    total = np.empty_like(logits)
    a, b, c, d, e, f = factors
    for y in range(logits.shape[0]):
        for x in range(logits.shape[1]):
            carried = (a - b * mismatch[y, x]) * logits[y, x] + c * votes[y, x]
            total[y, x] = carried + d * motion[y, x] + e * backdrop[y, x] + f * keyframe[y, x]
    return total
