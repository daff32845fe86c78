"""What a keyframe says about this one. The two are matched directly, so no error builds up on the way."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.config import FlowSettings
from segtrack_ros.core.cues.previous_frame import COLOUR_TOLERANCE, carry, gradient_agreement
from segtrack_ros.core.cues.votes import spiral, vote_logits
from segtrack_ros.core.motion.flow import source_map
from segtrack_ros.core.picture import Picture

COARSE_FLOW = FlowSettings(level=2, descent=5, refinements=0)
VOTERS = spiral(10, 4)
REGION = (15, 15)
LIMBER_WEIGHT, RIGID_WEIGHT = 0.75, 1.9
MARGIN = (11, 11)
_OUTSIDE = np.minimum(np.arange(256, dtype=np.float32) / 100 - 1, 0)


class KeyframeMatch:
    """`guess` is the 3 x 3 map from `picture` into `key` that holds for the object as a whole.

    logits: H x W, from like colours around each pixel's match; smaller in regions that match badly.
    lightness, mismatch: H x W, the matched pixel's, and how unlike it is from 0 to 1.
    outside: H x W, below zero beyond the keyframe's silhouette, as far as the object has stayed rigid.
    """

    def __init__(self, picture: Picture, key: Picture, key_logits: Array, guess: Array) -> None:
        source = source_map(picture.grey, key.grey, guess, COARSE_FLOW)
        colours, opinions, _, self.mismatch = carry(picture.planes, key.planes, key_logits, source)
        self.logits = vote_logits(picture.planes, colours, sigmoid(opinions), VOTERS, COLOUR_TOLERANCE)
        self.logits *= 1 - cv2.blur(self.mismatch, REGION)
        self.lightness, silhouette = colours[0], opinions > 0
        self.rigidity = gradient_agreement(picture.planes[0], self.lightness, opinions)[1]
        nearness = cv2.blur(silhouette.view(np.uint8) * np.uint8(255), MARGIN)
        self.outside = cv2.LUT(nearness, _OUTSIDE * np.float32(max(self.rigidity, 0) ** 4))
        self._silhouette = silhouette[::3, ::3]

    def weight(self, logits: Array) -> float:
        """The match counts as far as its silhouette still fits this mask, and more for a rigid object."""
        return self.relevance(logits) * (LIMBER_WEIGHT + (RIGID_WEIGHT - LIMBER_WEIGHT) * max(self.rigidity, 0))

    def relevance(self, logits: Array) -> float:
        """0 to 1: how far the keyframe's silhouette still overlaps a mask of the present object."""
        marked, present = self._silhouette, logits[::3, ::3] > 0
        return float(np.count_nonzero(marked & present) / (np.count_nonzero(marked | present) + 1))
