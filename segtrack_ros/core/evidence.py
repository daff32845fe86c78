"""Whether a segmentation shows the object: independent signs of that, and one confidence from them."""

from typing import NamedTuple

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.palette import Palette
from segtrack_ros.core.segmentation import Segmentation

TEMPLATE_SHIFTS = [(0.0, 0.0), (-0.05, 0.0), (0.05, 0.0), (0.0, -0.05), (0.0, 0.05)]


class Evidence(NamedTuple):
    """Each is about 1 for the object, whole and as it usually looks, and about 0 for anything else."""

    filter: float  # the correlation filter's score
    template: float  # the dictionaries' likelihood
    texture: float  # agreement of the gradients that the flow joins
    colour: float  # likeness of the mask's colours to the object's
    surround: float  # the same for the rest of the window, where less is better
    visibility: float  # the mask's area over the usual one


def gather(
    frame: Frame, seen: Segmentation, score: float, templates: TemplateModel, palette: Palette, usual_area: float
) -> Evidence:
    observation = seen.observation
    assert observation.carried is not None
    anchor = observation.expectation.anchor
    template = templates.similarity(frame.left, [anchor.moved(dx * anchor.w, dy * anchor.h) for dx, dy in TEMPLATE_SHIFTS])
    texture = _gradient_agreement(observation.picture.planes[0], observation.carried.colours[0], seen.logits)
    colour, surround = palette.likeness(observation.picture.lab, seen.logits)
    return Evidence(score, float(max(template)), texture, colour, surround, seen.area / usual_area)


@kernel
def _gradient_agreement(lightness: Array, other: Array, logits: Array) -> float:
    product, energy, other_energy = 0.0, 1e-3, 1e-3
    for y in range(2, lightness.shape[0] - 2, 3):
        for x in range(2, lightness.shape[1] - 2, 3):
            if logits[y, x] > 0:
                for dy, dx in ((0, 2), (2, 0)):
                    mine = min(max(lightness[y + dy, x + dx] - lightness[y - dy, x - dx], -15), 15)
                    theirs = min(max(other[y + dy, x + dx] - other[y - dy, x - dx], -15), 15)
                    product += mine * theirs
                    energy += mine * mine
                    other_energy += theirs * theirs
    return product / np.sqrt(energy * other_energy)
