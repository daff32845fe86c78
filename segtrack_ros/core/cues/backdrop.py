"""The background as it was last seen, also where the object now covers it."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.picture import CHROMA_GAIN, LAB_SCALE, Picture
from segtrack_ros.core.window import warp

FADE = 0.93  # trust that a hidden pixel keeps from one frame to the next
CLEARANCE = np.ones((5, 5), np.uint8)  # around the mask, where colours are mixed
MAX_LOGIT = 1.2
MAX_FOR_OBJECT = 0.6  # whatever else moves differs from the background too


class Backdrop:
    """memory: H x W x 4 uint8, Lab and the trust in it. logits: H x W, from how far the picture departs from that.

    `motion` is the background's affine map into the previous window, whose own backdrop is `before`.
    """

    def __init__(
        self, picture: Picture, previous: Picture, previous_mask: Array, before: "Backdrop | None", motion: Array
    ) -> None:
        covered = cv2.dilate(previous_mask.view(np.uint8), CLEARANCE)
        memory = before.memory if before else np.zeros((*covered.shape, 4), np.uint8)
        self.memory: Array = warp(_refreshed(memory, previous.lab, covered), motion, picture.window.size)
        errors = cv2.blur(_errors(self.memory, picture.lab, 0.0 if picture.is_grey else CHROMA_GAIN), (3, 3))
        noise = _noise(errors, self.memory)
        # Edges are the first to show a small misalignment.
        ratios = (errors + np.float32(1)) / (np.float32(0.06) * picture.contrast + np.float32(1.5 * noise + 1))
        self.logits = _trusted(np.log(ratios, out=ratios), self.memory, reliability=4 / (2 + noise))


@kernel
def _refreshed(memory: Array, lab: Array, covered: Array) -> Array:
    """The outermost pixels get no trust, and so none does whatever a warp brings in from beyond them."""
    height, width = covered.shape
    fresh = np.empty_like(memory)
    for y in range(height):
        for x in range(width):
            for channel in range(3):
                fresh[y, x, channel] = memory[y, x, channel] if covered[y, x] else lab[y, x, channel]
            fresh[y, x, 3] = np.uint8(np.float32(FADE) * memory[y, x, 3]) if covered[y, x] else np.uint8(255)
    fresh[0, :, 3] = fresh[-1, :, 3] = fresh[:, 0, 3] = fresh[:, -1, 3] = 0
    return fresh


@kernel
def _errors(memory: Array, lab: Array, chroma_gain: float) -> Array:
    errors, gain = np.empty(lab.shape[:2], np.float32), np.float32(chroma_gain**2)
    for y in range(lab.shape[0]):
        for x in range(lab.shape[1]):
            light = np.float32(memory[y, x, 0]) - np.float32(lab[y, x, 0])
            red = np.float32(memory[y, x, 1]) - np.float32(lab[y, x, 1])
            yellow = np.float32(memory[y, x, 2]) - np.float32(lab[y, x, 2])
            errors[y, x] = np.float32(LAB_SCALE) * np.sqrt(light * light + gain * (red * red + yellow * yellow))
    return errors


def _noise(errors: Array, memory: Array) -> float:
    """The median error where the background was in view a frame ago; large if there is hardly any such place."""
    fresh = errors[::6, ::6][memory[::6, ::6, 3] == 255]
    return float(np.partition(fresh, len(fresh) // 2)[len(fresh) // 2]) if len(fresh) >= 16 else 100.0


@kernel
def _trusted(logits: Array, memory: Array, reliability: float) -> Array:
    weight, limit, most = np.float32(reliability / 255), np.float32(MAX_LOGIT), np.float32(MAX_FOR_OBJECT)
    for y in range(logits.shape[0]):
        for x in range(logits.shape[1]):
            logits[y, x] = min(min(max(logits[y, x], -limit), limit) * weight * np.float32(memory[y, x, 3]), most)
    return logits
