"""Signs of whether a segmentation shows the object. These are measurements only: `policy` decides."""

from typing import NamedTuple

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.memory.memory import ANCHOR_TOLERANCE, Memory
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.segmentation.segmentation import Segmentation

TEMPLATE_SHIFTS = [(0.0, 0.0), (-0.05, 0.0), (0.05, 0.0), (0.0, -0.05), (0.0, 0.05)]
NEUTRAL_OPINION = 1.0  # a mask is chosen partly by the network's view, so that likes even a wrong one a little


class Evidence(NamedTuple):
    """Unless noted, each is about 1 for the object as it usually looks, and about 0 for anything else."""

    filter: float  # the correlation filter's score
    template: float  # the dictionaries' likelihood
    texture: float  # agreement of the gradients that the flow joins
    colour: float  # likeness of the mask's colours to the object's
    surround: float  # the same for the rest of the window, where less is better
    visibility: float  # the mask's area within the anchor, over the usual one
    strayed: float  # the same for its area outside the anchor
    scene: float  # `texture` for the rest of the window: low after a cut
    network: float  # log-odds from the network's view of the mask; 0 without one

    @property
    def area(self) -> float:
        """The whole mask's, over the usual one."""
        return self.visibility + self.strayed


class Candidate(NamedTuple):
    seen: Segmentation
    evidence: Evidence

    @property
    def pose(self) -> Pose:
        return self.seen.observation.pose


def weigh(frame: Frame, seen: Segmentation, memory: Memory) -> Candidate:
    observation = seen.observation
    assert observation.cues is not None
    anchor = observation.pose.anchor
    template = memory.templates.similarity(
        frame.left, [anchor.moved(dx * anchor.w, dy * anchor.h) for dx, dy in TEMPLATE_SHIFTS]
    )
    scene, texture = _gradient_agreement(
        observation.picture.planes[0], observation.cues.previous.colours[0], seen.logits
    )
    colour, surround = memory.segmenter.palette.likeness(observation.picture.lab, seen.logits)
    usual_area = memory.fill * anchor.area
    inside = seen.area_within(anchor.grown(ANCHOR_TOLERANCE))
    areas = inside / usual_area, (seen.area_within(seen.window.box) - inside) / usual_area
    signs = observation.pose.score, float(max(template)), texture, colour, surround, *areas, scene
    return Candidate(seen, Evidence(*signs, _network_opinion(seen)))


def _network_opinion(seen: Segmentation) -> float:
    if "network" not in seen.view_logits:
        return 0.0
    on_mask = seen.view_logits["network"][seen.observation.superpixels.at_centres(seen.mask)]
    return float(on_mask.mean()) - NEUTRAL_OPINION if on_mask.size else 0.0


@kernel
def _gradient_agreement(lightness: Array, other: Array, logits: Array) -> tuple[float, float]:
    """The correlation of two images' gradients, off the mask and on it."""
    sums = np.full((2, 3), 1e-3)
    for y in range(2, lightness.shape[0] - 2, 3):
        for x in range(2, lightness.shape[1] - 2, 3):
            side = int(logits[y, x] > 0)
            for dy, dx in ((0, 2), (2, 0)):
                mine = min(max(lightness[y + dy, x + dx] - lightness[y - dy, x - dx], -15), 15)
                theirs = min(max(other[y + dy, x + dx] - other[y - dy, x - dx], -15), 15)
                sums[side, 0] += mine * theirs
                sums[side, 1] += mine * mine + 0.01
                sums[side, 2] += theirs * theirs + 0.01
    return sums[0, 0] / np.sqrt(sums[0, 1] * sums[0, 2]), sums[1, 0] / np.sqrt(sums[1, 1] * sums[1, 2])
