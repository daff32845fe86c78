"""The log-odds that each region is on the object: a first guess from the mark, then rounds of self-training."""

import cv2
import numpy as np
from scipy.sparse import diags
from scipy.sparse.linalg import splu
from scipy.special import expit, logit

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.outline.canvas import Canvas
from segtrack_ros.core.outline.regions import SIDE, Regions
from segtrack_ros.core.outline.weights import Weights

CERTAIN = 6.0
_ROUNDS = 5
_LOOK_WIDTH = 1.2  # squared, per unit of the looks' deviation
_NEARBY = 42.0  # working pixels
_DIFFUSION = 9.0


class SelfTraining:
    """Of the N regions, M are open: within the bounds. The arrays of log-odds are theirs."""

    def __init__(self, canvas: Canvas, regions: Regions, weights: Weights) -> None:
        self._canvas, self._regions, self._weights = canvas, regions, weights
        self._open, self._on = regions.mean(canvas.allowed) > 0.5, regions.touched_by(canvas.on)
        self._mass = (regions.areas / SIDE**2).astype(np.float32)
        self._centres = np.column_stack([regions.mean(axis) for axis in np.indices(canvas.on.shape)[::-1]])
        self._inset = regions.mean(_distance_from(np.pad(~canvas.bounds, 1, constant_values=True))[1:-1, 1:-1])

        looks = np.column_stack([regions.mean(channel) for channel in np.moveaxis(canvas.look, 2, 0)])
        looks -= looks.mean(axis=0)
        width = _LOOK_WIDTH * np.sqrt(looks.var(axis=0).sum() + 1)
        self._alike, self._alike_nearby = _likenesses(looks / np.sqrt(width), self._centres / _NEARBY, self._open)

        differences = np.delete(looks[regions.pairs[0]] - looks[regions.pairs[1]], 3, axis=1)  # but for texture
        steps, edges = _relative(np.linalg.norm(differences, axis=1)), _relative(regions.edges)
        self._crossing = np.maximum(steps - 0.4, 0) + 0.3 * edges**2 + 0.02
        ties = regions.matrix(_DIFFUSION * regions.borders * (np.exp(-2.5 * steps - 1.5 * edges) + 0.002))
        system = diags(ties @ np.ones(len(looks)) + self._mass) - ties
        self._diffusion = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def log_odds(self, motion: Array) -> Array:
        """h x w. `motion` is how clearly each pixel moves against the background, 0 to 1; 0 where that is unknown."""
        weights, guess = self._weights, self._first_guess(motion)
        odds = guess + weights.start
        for _ in range(_ROUNDS):
            belief = expit(self._with_known(odds, np.inf))
            diffused = self._diffusion.solve(belief * self._mass)
            odds = (
                weights.bias
                + weights.first_guess * guess
                + weights.neighbours * logit(diffused[self._open].clip(0.02, 0.98))
                + weights.alike * self._vote(self._alike, belief)
                + weights.alike_nearby * self._vote(self._alike_nearby, belief)
                + (weights.tightness and weights.tightness * self._needed_for_tightness(odds))
                - (weights.detached and weights.detached * self._detachment(belief, diffused))
            )
        return self._with_known(odds.clip(-CERTAIN, CERTAIN), CERTAIN)[self._regions.labels]

    def _first_guess(self, motion: Array) -> Array:
        """Of zero mean."""
        weights, known_background, size = self._weights, ~self._open, self._inset.max() + 1e-3
        guess = (
            weights.inside * np.log(self._inset[self._open] / size + 0.05)
            + weights.walled_off * np.log(_relative(self._crossings_from(known_background)) + 0.1)
            - weights.unlike_background * np.log(self._alike_nearby @ (self._mass * known_background) + 0.01)
            + weights.only_inside * self._vote(self._alike, self._open)
            + weights.moving * self._regions.mean(motion)[self._open]
        )
        if weights.box_shape and (box := Box.of_mask(self._canvas.bounds)):
            x, y = np.abs((self._centres[self._open] + 0.5 - box.centre) / (box.w / 2, box.h / 2)).clip(0, 1).T
            guess += weights.box_shape * (x * x + y * y - x * y)
        elif self._on.any():
            stroke = self._mass * self._on
            from_stroke = self._regions.mean(_distance_from(self._canvas.on))[self._open]
            guess += (
                weights.like_stroke * np.log(self._alike @ stroke / stroke.sum() + 1e-3)
                - weights.joined_to_stroke * np.log(_relative(self._crossings_from(self._on)) + 0.1)
                - weights.near_stroke * np.log(from_stroke / size + 0.05)
            )
        return guess - np.average(guess, weights=self._mass[self._open])

    def _with_known(self, odds: Array, certain: float) -> Array:
        known = np.full(len(self._open), -certain)
        known[self._open] = odds
        known[self._on] = certain
        return known

    def _vote(self, likeness: Array, belief: Array) -> Array:
        """The log-odds among the regions that resemble each open one."""
        for_object = self._mass * belief.astype(np.float32)
        return np.log((likeness @ for_object + 0.01) / (likeness @ (self._mass - for_object) + 0.01))

    def _crossings_from(self, sources: Array) -> Array:
        return self._regions.distances(self._crossing, sources)[self._open]

    def _needed_for_tightness(self, odds: Array) -> Array:
        """Lifts the best regions of each row and column in which none is convincing."""
        lift = np.zeros_like(odds)
        for strips in (self._centres[self._open].T // 10).astype(int):
            best = np.full(strips.max() + 1, -np.inf)
            np.maximum.at(best, strips, odds)
            lift += np.clip(2 - best[strips], 0, 5) * np.exp(odds - best[strips])
        return lift

    def _detachment(self, belief: Array, diffused: Array) -> Array:
        core = self._on.copy()
        core[np.argmax(diffused * np.sqrt(self._inset))] = True
        doubt = 0.03 - np.log(belief + 0.02)
        return np.log1p(self._regions.distances(doubt[self._regions.pairs].mean(axis=0) ** 2, core)[self._open])


def _relative(values: Array) -> Array:
    return values / (values.mean() + 1e-3)


def _distance_from(mask: Array) -> Array:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, 3)


def _likenesses(looks: Array, places: Array, is_open: Array) -> tuple[Array, Array]:
    """M x N, twice: how much each open region resembles every other; and that, as far as the two lie near."""
    chosen = np.flatnonzero(is_open)
    alike, apart = (_squared_distances(np.ascontiguousarray(each.T, np.float32), chosen) for each in (looks, places))
    alike += 1
    np.reciprocal(alike * alike * alike, out=alike)
    alike[np.arange(len(alike)), chosen] = 0  # no region vouches for itself
    apart *= -0.5
    return alike, np.multiply(np.exp(apart, out=apart), alike, out=apart)


@kernel
def _squared_distances(points: Array, chosen: Array) -> Array:
    """From each chosen one of the D x N points to all."""
    distances = np.zeros((len(chosen), points.shape[1]), np.float32)
    for row, index in enumerate(chosen):
        for axis in range(len(points)):
            own = points[axis, index]
            for other in range(points.shape[1]):
                distances[row, other] += (points[axis, other] - own) ** 2
    return distances
