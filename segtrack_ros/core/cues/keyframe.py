"""What the marked frame says about this one. The two are matched directly, so no error builds up on the way."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.config import FlowSettings
from segtrack_ros.core.cues.previous_frame import COLOUR_TOLERANCE, carry
from segtrack_ros.core.cues.votes import spiral, vote_logits
from segtrack_ros.core.motion.flow import source_map
from segtrack_ros.core.picture import Picture

COARSE_FLOW = FlowSettings(level=2, descent=5, refinements=0)
VOTERS = spiral(10, 4)
REGION = (15, 15)


class KeyframeMatch:
    """`guess` is the 3 x 3 map from `picture` into `key` that holds for the object as a whole.

    logits: H x W, from like colours around each pixel's match; smaller in regions that match badly.
    """

    def __init__(self, picture: Picture, key: Picture, key_logits: Array, guess: Array) -> None:
        source = source_map(picture.grey, key.grey, guess, COARSE_FLOW)
        colours, opinions, _, mismatch = carry(picture.planes, key.planes, key_logits, source)
        self.logits = vote_logits(picture.planes, colours, sigmoid(opinions), VOTERS, COLOUR_TOLERANCE)
        self.logits *= 1 - cv2.blur(mismatch, REGION)
        self._silhouette = opinions[::3, ::3] > 0

    def relevance(self, logits: Array) -> float:
        """0 to 1: how far the marked silhouette still overlaps a mask of the present object."""
        marked, present = self._silhouette, logits[::3, ::3] > 0
        return float(np.count_nonzero(marked & present) / (np.count_nonzero(marked | present) + 1))
