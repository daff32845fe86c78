"""What moves against the background, from one image to the next or from one camera to the other."""

from dataclasses import dataclass

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.motion.affine import fit_affine
from segtrack_ros.core.outline.linear import Cues
from segtrack_ros.core.outline.partition import Partition

_SAMPLE_STEP = 23
_FLOW_NOISE = 0.3  # pixels
_BAND = 4  # rows that share a correction of the background's motion
_NEARNESS_A_PIXEL = 12.0  # the step of a canvas's nearness that is as sure as a pixel of flow
_CLEAR_LEAD = 0.12  # by how much more of the bounds than of their surround must stir, for the cues to count fully


@dataclass(frozen=True, eq=False)
class Motion:
    """How each pixel departs from the motion of the pixels that are not allowed. Arrays are h x w."""

    stir: Array  # 0 to 1: how clearly it moves
    misfit: Array  # the logarithm of how much worse the background's motion explains the later image than its own
    clarity: float  # 0 to 1; 0 where the allowed part stirs no more than the rest, as a still object among moving ones

    @classmethod
    def between(cls, picture: Array, later_picture: Array, allowed: Array) -> "Motion":
        grey, later = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (picture, later_picture))
        matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
        matcher.setFinestScale(0)
        flow = matcher.calc(grey, later, None)  # type: ignore[call-overload]
        carried = _background_flow(flow, allowed)
        return cls._of(flow - carried, np.log(_mismatch(grey, later, carried) / _mismatch(grey, later, flow)), allowed)

    @classmethod
    def of_parallax(cls, nearness: Array, allowed: Array) -> "Motion":
        """What is nearer than the background moves against it between two cameras."""
        flow = np.dstack([nearness / _NEARNESS_A_PIXEL, np.zeros_like(nearness)])
        return cls._of((flow - _background_flow(flow, allowed)).clip(0), np.zeros_like(nearness), allowed)

    @classmethod
    def _of(cls, own_flow: Array, misfit: Array, allowed: Array) -> "Motion":
        speed = np.hypot(own_flow[..., 0], own_flow[..., 1])
        telling = 0.5 * np.percentile(speed[allowed], 80) + 2 * np.percentile(speed[~allowed], 70) + _FLOW_NOISE
        stir = speed**2 / (speed**2 + telling**2)
        return cls(stir, misfit, float(np.clip((stir[allowed].mean() - stir[~allowed].mean()) / _CLEAR_LEAD, 0, 1)))

    def joined(self, other: "Motion") -> "Motion":
        """Each counts by its clarity."""
        clarity = max(self.clarity, other.clarity)
        if not clarity:
            return self
        share = other.clarity / (self.clarity + other.clarity)
        misfit = (self.clarity * self.misfit + other.clarity * other.misfit) / clarity
        return Motion(self.stir + share * (other.stir - self.stir), misfit, clarity)


class RegionMotion:
    """The cues that a motion gives a partition's open regions. All fade with its clarity."""

    def __init__(self, motion: Motion, partition: Partition) -> None:
        self._partition = partition
        self._moving, self._misfit = (
            motion.clarity * partition.centred(values)
            for values in (np.log(partition.mean(motion.stir) + 0.03), partition.mean(motion.misfit))
        )
        self.guess_cues: Cues = {"moving": self._moving, "misfit": self._misfit, "clear_motion": motion.clarity}

    def round_cues(self, belief: Array) -> Cues:
        """Motion is trusted as far as it is the believed object that moves. `belief` is of the open regions."""
        overall, moving, spread = self._partition.overall, self._moving, self._partition.centred(belief)
        trust = max(overall(moving * spread), 0) ** 2 / (overall(moving**2) * overall(spread**2) + 1e-6)
        lead = moving - overall(moving * belief) / overall(belief)
        return {
            "misfit": self._misfit,
            "trusted_motion": trust,
            "moving_with_object": trust * lead,
            "left_behind": np.minimum(lead + 1, 0),
        }


def _places(shape: tuple[int, ...]) -> Array:
    return np.dstack(list(np.indices(shape, np.float32)[::-1]))


def _background_flow(flow: Array, allowed: Array) -> Array:
    """An affine motion, corrected row by row, since ground, walls and sky lie at different distances."""
    places = _places(allowed.shape)
    points, shifts = (each[~allowed][::_SAMPLE_STEP] for each in (places, flow))
    carried = cv2.transform(places, fit_affine(points, points + shifts, np.ones(len(points))).T) - places
    for top in range(0, len(flow), _BAND):
        band = slice(top, top + _BAND)
        if not allowed[band].all():
            carried[band] += np.median((flow[band] - carried[band])[~allowed[band]], axis=0)
    return carried


def _mismatch(grey: Array, later: Array, flow: Array) -> Array:
    places = _places(grey.shape) + flow
    found = cv2.remap(later, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)  # type: ignore[call-overload]
    return cv2.blur(cv2.absdiff(found, grey).astype(np.float32), (3, 3)) + 2
