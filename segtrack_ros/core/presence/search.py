"""Where to look for a hidden or lost object, at the cost of one candidate a frame."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import NamedTuple

import cv2

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.depth.stereo import has_depth
from segtrack_ros.core.depth.surface import Range, disparity_near
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter, Match
from segtrack_ros.core.placement.correlation.sweep import Sweep
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.colour_map import ColourMap
from segtrack_ros.core.presence.evidence import Candidate, Signs
from segtrack_ros.core.presence.policy import Verdict
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.window import Window, warp

SCALES = (1.0, 0.75, 1.33, 1.0, 0.56, 1.78, 1.0, 0.42, 2.37)  # of successive sweeps, over the object's last size
COLOUR_SCALES = (0.5, 1.0, 2.0)
ANGLES = (180, 90, -90, 30, -30, 60, -60, 120, -120, 150, -150)  # degrees, tried in turn at the best place by colour
TURNED_SIDE = 200  # pixels across the surround that is turned to try one
NEVER, ALWAYS = math.inf, -math.inf
# A row for each turn, over and over: the filter's score from which its best match is segmented, in place of the best
# place by colour; and whether the mask is carried from a keyframe, in place of the last whole sighting.
SCHEDULE = (
    (ALWAYS, False),
    (policy.DOUBTFUL_SCORE, False),
    (policy.DOUBTFUL_SCORE, True),
    (NEVER, False),
    (ALWAYS, True),
    (policy.DOUBTFUL_SCORE, False),
)


class Proposal(NamedTuple):
    """`reference` is the sighting to carry the mask from. The match is in the image as turned by `rotation`, if any."""

    match: Match
    reference: Sighting
    rotation: Array | None = None  # 2 x 3


@dataclass
class Search:
    """One absence of an object.

    `is_nearby`: it is expected where its extent is. `has_left`: it went out of the image.
    `lead` is the most promising of the recent candidates, and `promise` its probability, which fades.
    `glimpses` are where it probably was in the last few turns, although its mask was refused; newest first.
    """

    is_nearby: bool = False
    has_left: bool = False
    seconds: float = 0.0
    turn: int = 0
    glimpses: tuple[Box | None, ...] = ()
    lead: Box | None = None
    promise: float = 0.0
    angles: Iterator[int] = field(default_factory=lambda: cycle(ANGLES))
    sweep: Sweep = field(default_factory=lambda: Sweep(SCALES))

    @classmethod
    def begun_by(cls, refused: Verdict | None) -> "Search":
        signs = refused.signs if refused else {}
        return cls(
            is_nearby=not (signs.get("leaving") or signs.get("cut")),
            has_left=bool(signs.get("leaving")),
            glimpses=(policy.glimpse(refused),),
        )

    def propose(
        self, image: Array, memory: Memory, colours: ColourMap, expected: Box, is_free: Callable[[Match], bool]
    ) -> Proposal | None:
        """This turn's place. The sweep and the angles move on."""
        filter, size = memory.filter, (memory.whole.pose.anchor.w, memory.whole.pose.anchor.h)
        least_score, from_keyframe = SCHEDULE[self.turn % len(SCHEDULE)]
        keyframe = memory.keyframes[self.turn // 2 % len(memory.keyframes)]
        if from_keyframe:  # with its proportions
            size = keyframe.sighting.pose.anchor.grown((size[0] * size[1] / keyframe.sighting.pose.anchor.area) ** 0.5)[
                2:
            ]
        start = self.lead if self.lead and self.turn % 2 else Box.around(*expected.centre, *size)
        matches = [match for match in [filter.locate(image, start)] if is_free(match)]
        # After a flash or a blur the object is where it was, whatever else looks like it.
        if self.turn or not matches or matches[0].score < policy.DOUBTFUL_SCORE:
            matches += filter.search(image, size, self.sweep, [keyframe.model], is_free)
        best = max(matches, key=lambda match: match.score, default=None)
        reference = keyframe.sighting if from_keyframe else memory.whole
        if (best and best.score >= least_score) or not (box := _by_colour(colours, size, is_free)):
            return best and Proposal(best, reference)
        upright, turned = _match_at(image, filter, box), _turned_match(image, filter, box, next(self.angles))
        if turned[0].score > max(policy.DOUBTFUL_SCORE, upright.score):
            return Proposal(turned[0], reference, turned[1])
        return Proposal(upright, reference) if is_free(upright) else best and Proposal(best, reference)

    def after(self, refused: Verdict | None) -> "Search":
        later = replace(
            self, turn=self.turn + 1, promise=0.7 * self.promise, glimpses=(policy.glimpse(refused), *self.glimpses[:3])
        )
        if refused and refused.rotation is None and refused.presence > later.promise:
            later.lead, later.promise = refused.candidate.pose.anchor, refused.presence
        return later

    def circumstances(self, frame: Frame, candidate: Candidate, whole: Sighting, expected: Box) -> Signs:
        """How well the candidate's place, size and distance suit the object."""
        anchor, (width, height) = candidate.pose.anchor, frame.size
        sides = math.dist(anchor.centre, expected.centre) / math.sqrt(expected.area)
        gaps = (
            anchor.x / anchor.w,
            anchor.y / anchor.h,
            (width - anchor.x) / anchor.w - 1,
            (height - anchor.y) / anchor.h - 1,
        )
        larger = 0.5 * math.log(anchor.area / whole.pose.anchor.area)
        signs = {
            "near": math.exp(-(sides**2) / 2) * (not self.has_left),
            "leap": math.log1p(sides) * self.is_nearby,
            "absence": min(math.log1p(self.seconds), 2),
            "not at the border": self.has_left * min(max(min(gaps), 0), 1) * math.exp(-self.seconds / 20),
            "has left": float(self.has_left),
            "resized": abs(larger),
            "resized on the spot": abs(larger) * self.is_nearby,
            "promising before": self.promise**0.5 if self.lead and self.lead.overlap(anchor) > 0.3 else 0.0,
        }
        range, known = candidate.pose.range, whole.pose.range
        if known is None or known.disparity < 1 or not has_depth(frame):
            return signs
        if range is None:
            return signs | {"no depth": 1.0}
        nearer = math.log(range.disparity / known.disparity)
        misfit = min(abs(nearer), abs(nearer - larger)) - 0.1 - 1 / known.disparity
        return signs | {"right size": float(misfit < 0), "wrong size": min(5 * max(misfit, 0), 1.5)}


def pose_at(frame: Frame, match: Match, reference: Sighting, whole: Sighting) -> Pose:
    """With the disparity that is measured there, if the object had one."""
    pose, known = replace(reference.pose.moved_to(match.box), range=None, score=match.score), whole.pose.range
    if known is None or known.disparity < 1:
        return pose
    window = replace(whole.seen.window, box=whole.seen.window.box.mapped(whole.pose.anchor, match.box))
    disparity = disparity_near(frame, window, whole.seen.mask, known.disparity)
    return pose if disparity is None else replace(pose, range=Range(disparity, known.relief))


def _by_colour(colours: ColourMap, size: tuple[float, float], is_free: Callable[[Match], bool]) -> Box | None:
    """The free place where the object's colours stand out most from their surround."""
    places = [
        (contrast * min(scale, 1 / scale) ** 0.5, box)
        for scale in COLOUR_SCALES
        for contrast, box in colours.peaks((scale * size[0], scale * size[1]), 3)
        if is_free(Match(box, 0.0))
    ]
    return max(places)[1] if places else None


def _match_at(image: Array, filter: CorrelationFilter, box: Box) -> Match:
    match = filter.locate(image, box)
    return match if match.box.overlap(box) > 0.3 else Match(box, filter.nudge(image, box).score)


def _turned_match(image: Array, filter: CorrelationFilter, box: Box, degrees: int) -> tuple[Match, Array]:
    """The match at a box, were the image turned about that; and that rotation."""
    rotation = cv2.getRotationMatrix2D(box.centre, degrees, 1)
    window = Window(Box.around(*box.centre, *[4 * max(box.w, box.h)] * 2), TURNED_SIDE, TURNED_SIDE)
    surround = warp(image, cv2.invertAffineTransform(rotation) @ window.to_image, window.size)
    match = filter.nudge(surround, window.box_in_window(box), reach=0.5)
    return Match(window.box_in_image(match.box), match.score), rotation
