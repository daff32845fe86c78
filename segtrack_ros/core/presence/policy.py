"""Every decision about an object's presence, and every threshold that enters one.

Three fitted logistic models weigh a candidate's signs: whether a continued mask is on the object, whether one that a
search found is, and what its overlap is if so.
"""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.fitted import FITTED, Weights
from segtrack_ros.core.memory.memory import Trusted
from segtrack_ros.core.presence.evidence import Candidate, Signs

# Shares of right masks whose probability is too low: to go on with them, to learn from them, and to make them
# keyframes. The probabilities that these come to are fitted.
REFUSED = {"believed": 0.002, "learned": 0.02, "sure": 0.3}
FRAGMENT, RESTORED = 0.5, 0.8  # of the usual confidence: a find below is refused, and one above may count as a mark
# The correlation filter's score.
POOR_SCORE = 0.3  # its match says nothing
FAIR_SCORE = 0.4  # something looks like the object
DOUBTFUL_SCORE = 0.5  # below this, other places are looked at too
GOOD_SCORE = 0.75  # its match is the object or a look-alike, whatever the mask says
# The resemblance of something else.
LOOK_ALIKE = 0.25  # from which it is followed
CLEARLY_BETTER = 2.0  # times a look-alike's, and so not that look-alike
RARE_COLOURS = 0.2  # the density of an object's own colours from which they tell it from most things
LOOK_ALIKE_MEMORY = 4.0  # seconds that one may stay unseen
SAME_PLACE = 0.5  # the share of two boxes
# The mask's area over the usual one.
HIDDEN, PARTLY_HIDDEN, WHOLE = 0.1, 0.5, 0.85
POOR_TEXTURE = 0.4  # the mask's agreement with the last frame, below which the flow has failed
CUT = 0.25  # the same for its surround, below which the scene may have changed
NEW_LOOK = 0.6  # the likeness to every keyframe below which a sure mask becomes one
SAME_COLOURS = 0.5  # the likeness from which a mark elsewhere may still be the same object
FLOW_SHARE = 0.4  # in placing the object, against the filter's
LIMBER_SHARE = 0.4  # the mask's, where the object is nothing like its keyframe
NEAR = 0.3  # the sign of that name, at about one and a half of the object's sides
USUAL_RATE = 0.05

# The signs that are compared with the object's usual ones, and what stands for those if it is sought before it has any.
TYPICAL = {
    "filter": 1.0,
    "template": 0.8,
    "texture": 0.8,
    "colour": 0.85,
    "mark colour": 0.85,
    "keyframe texture": 0.7,
    "posterior": 0.95,
    "views": 1.2,
    "network": 0.0,
}


class Verdict(NamedTuple):
    candidate: Candidate
    signs: Signs  # all that were weighed
    is_found: bool  # by a search, not by continuing the last mask
    presence: float  # the probability that the mask is on the object
    confidence: float  # its expected overlap with the object
    is_accepted: bool
    is_learned: bool
    is_sure: bool
    rotation: Array | None = None  # 2 x 3: the candidate is in the image as turned by this


@dataclass(frozen=True)
class History:
    """What the accepted masks have been like. `certainty` is the expected overlap of the marked one."""

    certainty: float
    confidence: float  # the usual one
    presence: float = 1.0
    visibility: float = 1.0
    usual: Signs = field(default_factory=dict)

    def after(self, verdict: Verdict) -> "History":
        usual, signs, confidence = self.usual, verdict.signs, self.confidence
        if verdict.is_learned or not usual:
            confidence += USUAL_RATE * (verdict.confidence - confidence)
            now = {name: signs.get(name, 0.0) for name in TYPICAL}
            usual = {
                name: usual.get(name, value) + USUAL_RATE * (value - usual.get(name, value))
                for name, value in now.items()
            }
        return History(self.certainty, confidence, verdict.presence, verdict.candidate.visibility, usual)

    def certainty_of(self, verdict: Verdict) -> float:
        """Of a found mask that is to count as a mark."""
        return self.certainty * min(verdict.confidence / max(self.confidence, 1e-3), 1)

    def signs(self, candidate: Candidate, is_found: bool) -> Signs:
        """A guessed mask may hold background, which stays and still fits when the object has gone."""
        measured, guess = candidate.signs, 1 - self.mask_weight
        usual = self.usual or (TYPICAL if is_found else {})
        falls = {f"fall of {name}": max(value - measured.get(name, 0.0), 0.0) for name, value in usual.items()}
        return falls | {
            "bias": 1.0,
            "guessed": 1 - self.certainty,
            "doubt before": 1 - self.presence,
            "collapsed": max(min(self.visibility, 1) - candidate.visibility, 0),
            "guessed, and shrunk": guess * measured["shrunk"],
            "guessed, and fall of filter": guess * falls.get("fall of filter", 0.0),
        }

    @property
    def mask_weight(self) -> float:
        """How far masks guide the extent. One that descends from a guess may not be what was meant."""
        return self.certainty**8


def judge(
    candidate: Candidate, circumstances: Signs, is_found: bool, history: History, config: TrackerConfig
) -> Verdict:
    signs = candidate.signs | circumstances | history.signs(candidate, is_found)
    fitted = FITTED["deep" if config.needs_network else "default"]
    presence = _probability(fitted["found" if is_found else "continued"], signs)
    is_believed, is_learned, is_sure = (presence >= fitted["least"][name] for name in REFUSED)
    confidence = presence * _probability(fitted["overlap"], signs)
    is_taken_up = presence >= config.recovery.certainty and confidence >= FRAGMENT * history.confidence
    is_accepted = is_taken_up if is_found else is_believed
    is_accepted &= candidate.visibility + candidate.strayed > HIDDEN and candidate.seen.box is not None
    return Verdict(candidate, signs, is_found, presence, confidence, is_accepted, is_learned, is_sure and not is_found)


def trusted(verdict: Verdict, history: History) -> Trusted:
    candidate, score = verdict.candidate, verdict.candidate.pose.score
    mask = verdict.is_learned and candidate.visibility > PARTLY_HIDDEN
    is_placed = score > FAIR_SCORE * (1 - history.mask_weight)
    whole = mask and candidate.visibility > WHOLE and score > DOUBTFUL_SCORE
    is_new = whole and verdict.is_sure and verdict.signs["keyframe likeness"] < NEW_LOOK
    return Trusted(mask, (mask and is_placed) or score > GOOD_SCORE, whole, is_new)


def may_restart(verdict: Verdict, history: History) -> bool:
    """Whether a find is good enough to be learned as a mark is."""
    is_matched = verdict.candidate.pose.score >= DOUBTFUL_SCORE
    return verdict.is_found and is_matched and verdict.confidence >= RESTORED * history.confidence


def glimpse(refused: Verdict | None) -> Box | None:
    """The anchor of a refused mask, if the filter sees the object there and that is close to where it was."""
    if refused is None or refused.rotation is not None or refused.candidate.pose.score < DOUBTFUL_SCORE:
        return None
    return refused.candidate.pose.anchor if refused.signs.get("near", 1.0) > NEAR else None


def knows_the_rest(verdict: Verdict) -> bool:
    """Whether anything else that looks like the object is known not to be it."""
    return verdict.is_learned and not verdict.is_found and verdict.candidate.visibility > PARTLY_HIDDEN


def least_score(history: History) -> float:
    """For the filter's match to beat the prediction. The more of the object is hidden, the less a match says."""
    return DOUBTFUL_SCORE - (DOUBTFUL_SCORE - POOR_SCORE) * _in_view(history.visibility)


def flow_share(history: History) -> float:
    """The flow helps to place an object while most of it is in view."""
    return FLOW_SHARE * history.mask_weight * _in_view(history.visibility)


def mask_share(candidate: Candidate, history: History) -> float:
    """How far the mask corrects the anchor: where it has moved out of it, and where the filter is a poor guide."""
    displacement = min(1 - candidate.visibility, candidate.strayed) - 0.35 + 0.25 * history.mask_weight
    limber = LIMBER_SHARE * (1 - max(candidate.signs.get("keyframe texture", 1.0), 0)) ** 2
    doubt = max(GOOD_SCORE - candidate.pose.score, limber, 0.02) * _in_view(candidate.visibility + candidate.strayed)
    return min(max(1.5 * displacement, 0) + history.mask_weight * doubt, 1)


def _in_view(visibility: float) -> float:
    return min(max((visibility - PARTLY_HIDDEN) / (WHOLE - PARTLY_HIDDEN), 0.0), 1.0)


def _probability(weights: Weights, signs: Signs) -> float:
    log_odds = sum(weight * signs.get(name, 0.0) for name, weight in weights.items())
    return 0.0 if math.isnan(log_odds) else float(sigmoid(log_odds))
