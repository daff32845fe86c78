"""How much each cue counts, in log-odds. They were tuned for J on frames of DAVIS 2016 train."""

from dataclasses import dataclass

from segtrack_ros.core.outline.layout import Bounds


@dataclass(frozen=True)
class Weights:
    # The first guess.
    start: float  # added to it to begin the rounds
    inside: float  # lying deep within the bounds
    walled_off: float  # edges to cross on any way from the known background
    unlike_background: float  # a look that the known background nearby lacks
    only_inside: float  # a look that is commoner within the bounds than outside
    moving: float  # motion against the background, where a later image is known
    # Each round of self-training.
    bias: float
    first_guess: float
    neighbours: float  # the belief of those that no edge separates from it
    alike: float  # the belief of all that look like it
    alike_nearby: float
    # With a box.
    box_shape: float = 0.0  # objects touch the middles of a box's sides more often than its corners
    tightness: float = 0.0  # every row and column of a box has some of the object
    detached: float = 0.0  # a way to the object's core leads through background
    # With strokes alone.
    joined_to_stroke: float = 0.0
    like_stroke: float = 0.0
    near_stroke: float = 0.0


WEIGHTS = {
    Bounds.BOX: Weights(
        start=-0.6, inside=0.7, walled_off=0.75, unlike_background=0.2, only_inside=0.3, moving=12.0,
        bias=0.7, first_guess=0.15, neighbours=0.75, alike=0.35, alike_nearby=0.6,
        box_shape=2.0, tightness=0.6, detached=0.1,
    ),
    Bounds.LOOP: Weights(
        start=-0.9, inside=1.6, walled_off=0.65, unlike_background=0.75, only_inside=0.0, moving=6.0,
        bias=-0.15, first_guess=0.45, neighbours=0.8, alike=0.25, alike_nearby=0.7,
        joined_to_stroke=0.85, like_stroke=0.65,
    ),
    Bounds.OPEN: Weights(
        start=-4.1, inside=0.25, walled_off=0.45, unlike_background=0.6, only_inside=0.0, moving=3.0,
        bias=-0.4, first_guess=0.5, neighbours=1.0, alike=0.15, alike_nearby=0.65,
        joined_to_stroke=0.95, like_stroke=0.45, near_stroke=1.3,
    ),
}  # fmt: skip
