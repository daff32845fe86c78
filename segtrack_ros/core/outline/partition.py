"""One way of cutting the canvas into regions, with what can be asked about them."""

import numpy as np
from scipy.sparse import diags
from scipy.sparse.csgraph import dijkstra
from scipy.sparse.linalg import splu

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.jit import kernel
from segtrack_ros.core.outline.canvas import Canvas
from segtrack_ros.core.outline.regions import SIDE, Regions

_LOOK_WIDTH = 1.2  # squared, per unit of the looks' deviation
_NEARBY = 42.0  # working pixels
_DIFFUSION = 9.0


class Partition:
    """Of the N regions, M are open: the mark allows them to be object. A belief is N numbers from 0 to 1."""

    def __init__(self, canvas: Canvas, offset: Array) -> None:
        self.canvas = canvas
        self.regions = regions = Regions.cut(canvas.picture, canvas.smooth, canvas.allowed, offset)
        self.open, self.on = regions.mean(canvas.allowed) > 0.5, regions.touched_by(canvas.on)
        self.mass = (regions.areas / SIDE**2).astype(np.float32)
        self.centres = regions.means(np.dstack(list(np.indices(canvas.on.shape)[::-1])))  # N x 2: x, y
        self.looks = regions.means(canvas.look)

        looks = self.looks - self.looks.mean(axis=0)
        width = _LOOK_WIDTH * np.sqrt(looks.var(axis=0).sum() + 1)
        self.alike, self.alike_nearby = _likenesses(looks / np.sqrt(width), self.centres / _NEARBY, self.open)

        differences = np.delete(looks[regions.pairs[0]] - looks[regions.pairs[1]], 3, axis=1)  # but for texture
        steps, edges = _relative(np.linalg.norm(differences, axis=1)), _relative(regions.edges)
        self._crossings = regions.matrix(np.maximum(steps - 0.4, 0) + 0.3 * edges**2 + 0.02)
        ties = regions.matrix(_DIFFUSION * regions.borders * (np.exp(-2.5 * steps - 1.5 * edges) + 0.002))
        system = diags(ties @ np.ones(len(looks)) + self.mass) - ties
        self._diffusion = splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})

    def mean(self, image: Array) -> Array:
        """M: of an h x w image."""
        return self.regions.mean(image)[self.open]

    def overall(self, values: Array) -> float:
        """The mean of M values over the open area."""
        return float(np.average(values, weights=self.mass[self.open]))

    def centred(self, values: Array) -> Array:
        return values - self.overall(values)

    def with_known(self, odds: Array, certain: float) -> Array:
        """N: the M log-odds, and plus or minus `certain` where the mark decides."""
        known = np.full(len(self.open), -certain, float)
        known[self.open] = odds
        known[self.on] = certain
        return known

    def vote(self, likeness: Array, belief: Array) -> Array:
        """M: the log-odds among the regions that resemble each open one, by an M x N likeness."""
        for_object = self.mass * belief.astype(np.float32)
        return np.log((likeness @ for_object + 0.01) / (likeness @ (self.mass - for_object) + 0.01))

    def diffused(self, belief: Array) -> Array:
        """M: the belief among the regions that no edge separates from each open one."""
        return self._diffusion.solve(belief * self.mass)[self.open]

    def walled_off_from(self, sources: Array) -> Array:
        """M: the logarithm of the edges to cross on any way from the N bool sources, relative to their mean."""
        crossed = dijkstra(self._crossings, indices=np.flatnonzero(sources), min_only=True)
        return np.log(_relative(crossed[self.open]) + 0.1)


def _relative(values: Array) -> Array:
    return values / (values.mean() + 1e-3)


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
