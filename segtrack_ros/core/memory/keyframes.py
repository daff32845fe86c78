"""The few sightings of an object whose masks are trusted."""

from dataclasses import dataclass, field, replace

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.dictionary.affine import states_of
from segtrack_ros.core.dictionary.patches import describe
from segtrack_ros.core.light.change import Light
from segtrack_ros.core.placement.correlation.position import Model
from segtrack_ros.core.segmentation.sighting import Sighting

MOST_MARKED, MOST_LEARNED = 3, 3
MARKED_BONUS = 0.15  # in likeness, since a marked mask holds no error of the tracker's


@dataclass(frozen=True, eq=False)
class Keyframe:
    """`sighting` and `model`, the correlation filter's at that time, are kept in the present light.

    They are made anew from `original` at each change, because bright light clips what dim light shows again.
    """

    sighting: Sighting
    model: Model
    descriptor: Array
    is_marked: bool
    original: tuple[Sighting, Model]
    light: Light = field(default_factory=Light)

    @classmethod
    def of(cls, image: Array, sighting: Sighting, model: Model, is_marked: bool) -> "Keyframe":
        sighting = sighting.without_cues()
        return cls(sighting, model, descriptor_of(image, sighting.pose.anchor), is_marked, (sighting, model))

    def relit(self, change: Light) -> "Keyframe":
        (sighting, model), light = self.original, self.light.then(change)
        return replace(self, sighting=sighting.relit(light), model=model.relit(light), light=light)


def descriptor_of(image: Array, anchor: Box) -> Array:
    return describe(image, states_of([anchor]))[0]


def most_like(keyframes: list[Keyframe], descriptor: Array) -> Keyframe:
    return max(keyframes, key=lambda keyframe: keyframe.descriptor @ descriptor + MARKED_BONUS * keyframe.is_marked)


def bounded(keyframes: list[Keyframe]) -> list[Keyframe]:
    """The first mark and the newest others, then the newest of the learned ones. Both lists are newest first."""
    marked, learned = ([each for each in keyframes if each.is_marked == kind] for kind in (True, False))
    return marked[:-1][: MOST_MARKED - 1] + marked[-1:] + learned[:MOST_LEARNED]
