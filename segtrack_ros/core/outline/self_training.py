"""The log-odds that each region is on the object: a first guess from the mark, then rounds of self-training."""

import cv2
import numpy as np
from scipy.special import expit, logit

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.outline.first_guess import box_places, guess_cues
from segtrack_ros.core.outline.linear import Cues, Weights, weighed
from segtrack_ros.core.outline.motion import RegionMotion
from segtrack_ros.core.outline.partition import Partition

ROUNDS = 3
_CERTAIN = 6.0
_COARSE = 4  # working pixels in one of the image in which beliefs are blurred
_STRIPS = 20  # of a box, each way
_USUAL_REACH = 0.025  # of an object to a side of a drawn box
_LOOK_UNIT = 20.0  # the step of look that counts like 1 of grain


class SelfTraining:
    """Cues are those of a partition's M open regions."""

    def __init__(self, partition: Partition) -> None:
        self.partition = partition
        self._guess_cues = guess_cues(partition)
        self._features = np.hstack([partition.looks / _LOOK_UNIT, partition.regions.means(partition.canvas.grain)])
        self._lasting_cues: Cues = {
            "bias": 1.0,
            "like_beside": partition.centred(np.asarray(self._guess_cues["like_beside"])),
        }
        self._lasting_cues |= {name: cue for name, cue in self._guess_cues.items() if name.endswith("from_stroke")}

    def log_odds(self, motion: RegionMotion | None, for_guess: Weights, for_rounds: Weights) -> Array:
        """h x w."""
        odds = weighed(self.guess_cues(motion), for_guess)
        for _ in range(ROUNDS):
            odds = weighed(self.round_cues(odds, motion), for_rounds)
        known = self.partition.with_known(odds.clip(-_CERTAIN, _CERTAIN), _CERTAIN)
        return known.astype(np.float32)[self.partition.regions.labels]

    def guess_cues(self, motion: RegionMotion | None) -> Cues:
        return self._guess_cues | (motion.guess_cues if motion else {})

    def round_cues(self, odds: Array, motion: RegionMotion | None) -> Cues:
        """What the other regions say of each, given the last round's log-odds."""
        partition, odds = self.partition, odds.clip(-_CERTAIN, _CERTAIN)
        belief = expit(partition.with_known(odds, np.inf))
        cues: Cues = {
            "before": odds,
            "neighbours": logit(partition.diffused(belief).clip(0.02, 0.98)),
            "surroundings": logit(self._blurred(belief).clip(0.02, 0.98)),
            "alike_nearby": partition.vote(partition.alike_nearby, belief),
            "typical": self._typicality(belief),
            "walled_off_from_core": partition.walled_off_from(belief >= belief @ belief / belief.sum() - 1e-6),
        }
        if partition.canvas.box:
            cues |= _box_cues(box_places(partition), odds, partition.mass[partition.open])
        return self._lasting_cues | cues | (motion.round_cues(belief[partition.open]) if motion else {})

    def _blurred(self, belief: Array) -> Array:
        partition = self.partition
        image = belief.astype(np.float32)[partition.regions.labels[::_COARSE, ::_COARSE]]
        x, y = (partition.centres[partition.open] // _COARSE).astype(int).T
        return cv2.GaussianBlur(image, (0, 0), 2)[y, x]

    def _typicality(self, belief: Array) -> Array:
        """The log-odds between one Gaussian for the object and one for the background, with its tails drawn in."""
        on, off = (_log_likelihoods(self._features, self.partition.mass * share) for share in (belief, 1 - belief))
        return np.arcsinh(on - off)[self.partition.open]


def _log_likelihoods(points: Array, weights: Array) -> Array:
    """Of N x D points under their weighted Gaussian, but for a constant."""
    weights = weights / (weights.sum() + 1e-9)
    offsets = points - weights @ points
    covariance = (offsets.T * weights) @ offsets + 0.03 * np.eye(points.shape[1])
    return -0.5 * (((offsets @ np.linalg.inv(covariance)) * offsets).sum(axis=1) + np.linalg.slogdet(covariance)[1])


def _box_cues(places: Array, odds: Array, mass: Array) -> Cues:
    """Each side's slack is unknown, so it is judged by how much of the believed object comes near that side."""
    from_sides, believed = np.vstack([places, 1 - places]), mass * expit(odds) ** 2
    reach = np.exp(-from_sides / 0.07) @ believed / believed.sum()
    tightness = np.log((reach + 0.003) / _USUAL_REACH)
    x, y = np.abs(2 * places - 1)
    needed = np.zeros_like(odds)
    for place in places:  # whatever the slack, every row and column in a box's middle has some of the object
        strips, best = (place * _STRIPS).astype(int), np.full(_STRIPS + 1, -np.inf)
        np.maximum.at(best, strips, odds)
        in_middle = np.clip(np.minimum(place, 1 - place) / 0.2, 0, 1)
        needed += in_middle * np.clip(2 - best[strips], 0, 5) * np.exp(odds - best[strips])
    return {
        "outer_if_tight": (x * x + y * y - x * y) * tightness.mean(),  # a box's sides are drawn with like care
        "at_reached_side": tightness @ np.exp(-from_sides / 0.1),  # one side reached alone is likelier a leak
        "needed": needed,
    }
