"""How much each cue counts, in log-odds. They were tuned for J on frames of DAVIS 2016 train."""

from dataclasses import dataclass

from segtrack_ros.core.outline.layout import Bounds


@dataclass(frozen=True)
class Weights:
    # The first guess.
    start: float  # its mean
    inside: float  # lying deep within the bounds
    walled_off: float  # edges to cross on any way from the known background
    unlike_background: float  # a look that the known background nearby lacks
    only_inside: float  # a look that is commoner within the bounds than outside
    # Each round of self-training.
    bias: float
    first_guess: float
    neighbours: float  # the belief of those that no edge separates from it
    alike: float  # the belief of all that look like it
    alike_nearby: float
    # With a box alone.
    box_shape: float = 0.0  # objects touch the middles of a box's sides more often than its corners
    tightness: float = 0.0  # every row and column of a box has some of the object
    detached: float = 0.0  # a way to the object's core leads through background
    # With strokes alone.
    joined_to_stroke: float = 0.0
    like_stroke: float = 0.0
    near_stroke: float = 0.0


WEIGHTS = {
    Bounds.BOX: Weights(
        -0.2, 0.7, 0.95, 0.2, 0.45, 0.4, 0.1, 0.85, 0.35, 0.55, box_shape=2.1, tightness=0.5, detached=0.2
    ),
    Bounds.LOOP: Weights(-0.9, 1.5, 1.0, 0.8, 0.0, -0.15, 0.4, 0.65, 0.2, 0.5, joined_to_stroke=0.8, like_stroke=0.75),
    Bounds.OPEN: Weights(
        -3.5, 0.2, 0.5, 0.5, 0.0, -0.8, 0.35, 0.6, 0.2, 0.5, joined_to_stroke=0.9, like_stroke=0.6, near_stroke=1.0
    ),
}
