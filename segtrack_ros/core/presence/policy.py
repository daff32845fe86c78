"""Every decision about an object's presence, and every threshold that enters one."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.memory.memory import Trusted
from segtrack_ros.core.presence.evidence import Candidate, Evidence
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.sighting import Sighting

# The correlation filter's scores.
POOR_SCORE, FAIR_SCORE, DOUBTFUL_SCORE, GOOD_SCORE = 0.3, 0.4, 0.5, 0.8
PLAUSIBLE_SCORE, CONVINCING_SCORE = 0.5, 0.7  # in a search
FIRST_TURNS = 2  # after a flash or a blur the object is where it was, whatever else looks like it
# The mask's area over the usual one.
HIDDEN, RECOVERED, PARTLY_HIDDEN, WHOLE = 0.1, 0.25, 0.5, 0.85
PARTLY_HIDDEN_IN_A_BOX = 0.35  # the area of a mask that was guessed varies more
POOR_TEXTURE = 0.4  # the mask's agreement with the last frame, below which the flow has failed
CUT = 0.25  # the surround's agreement with the last frame, below which the scene has changed
# Log-odds that a continued mask needs: it has the benefit of the doubt, less so where its end is likely anyway.
BELIEVED, BELIEVED_AT_A_CHANGE = -3.0, -0.5
FLOW_SHARE = 0.4  # in placing the object, against the filter's
# Nothing is learned from a mask that the network likes this much less than usual, in log-odds.
UNFAMILIAR, OPINION_RATE = 0.5, 0.05
# Log-odds that are added to the evidence of a search's candidate.
NEARBY_BONUS = 3.0
LEAP_PENALTY, FREE_LEAP = 6.0, 2.5  # for each of its own sides from the expected place, beyond these
RIGHT_DEPTH_BONUS, NO_DEPTH_PENALTY, WRONG_DEPTH_PENALTY = 1.5, 3.0, 12.0
NOT_ENTERING_PENALTY = 4.5
EXIT_MEMORY = 20.0  # seconds, after which the object may well have come back unseen


class Verdict(NamedTuple):
    state: State
    candidate: Candidate | None = None
    log_odds: float = -math.inf
    is_found: bool = False  # by a search, not by continuing the last mask
    has_left: bool = False  # the image


@dataclass(frozen=True)
class History:
    """What the last accepted masks were like. A marked box (`is_framed`) is a better guide than its guessed mask."""

    is_framed: bool
    visibility: float = 1.0
    opinion: float = 0.0  # the network's usual one

    def after(self, evidence: Evidence) -> "History":
        opinion = self.opinion + OPINION_RATE * (evidence.network - self.opinion)
        return History(self.is_framed, evidence.visibility, opinion)

    @property
    def in_view(self) -> float:
        return PARTLY_HIDDEN_IN_A_BOX if self.is_framed else PARTLY_HIDDEN


# Both sums are logistic regressions on right and wrong masks of the tuning sequences, rounded.


def odds_continued(evidence: Evidence) -> float:
    """Log-odds that a mask which continues the previous frame's is the object."""
    looks = 6 * min(evidence.filter, 1.2) + 12 * evidence.template + 4 * evidence.texture + 9 * evidence.colour
    return looks - 4 * evidence.surround - abs(np.log(evidence.area + 0.01)) + evidence.network - 10.5


def odds_found(candidate: Candidate, whole: Sighting, has_depth: bool, near: Box | None) -> float:
    """Log-odds that a mask found elsewhere, or after a gap, is the object. `near` is where that is expected."""
    evidence = candidate.evidence
    if evidence.visibility < RECOVERED:
        return -np.inf
    looks = 5 * min(evidence.filter, 1.2) + 4.5 * evidence.template + 4 * evidence.texture + 10.5 * evidence.colour
    looks = looks - 10.5 * evidence.surround - 1.3 * abs(np.log(evidence.visibility)) + 2.5 * evidence.network - 7.5
    by_depth, oversize = _odds_by_depth(candidate, whole, has_depth)
    log_odds = by_depth + (looks + oversize)
    if near is not None:
        sides = math.dist(candidate.pose.anchor.centre, near.centre) / math.sqrt(near.area)
        log_odds += NEARBY_BONUS * math.exp(-(sides**2) / 2) - LEAP_PENALTY * max(sides - FREE_LEAP, 0)
    return log_odds


def _odds_by_depth(candidate: Candidate, whole: Sighting, has_depth: bool) -> tuple[float, float]:
    """For being at the object's distance or of its size in metres; and against a mask that is larger than it."""
    range, known = candidate.pose.range, whole.pose.range
    if known is None or known.disparity < 1:
        return 0.0, 0.0
    if range is None:
        return -NO_DEPTH_PENALTY * has_depth, 0.0
    ratio, larger = (
        range.disparity / known.disparity,
        0.5 * math.log(candidate.pose.anchor.area / whole.pose.anchor.area),
    )
    misfit = min(abs(math.log(ratio)), abs(math.log(ratio) - larger)) - 0.1 - 1 / known.disparity
    area, own = (seen.area_within(seen.window.box) for seen in (candidate.seen, whole.seen))
    is_oversize = abs(math.log(ratio)) > 0.1 + 1 / known.disparity and area > 1.3 * own * ratio**2
    return RIGHT_DEPTH_BONUS - min(100 * max(misfit, 0), WRONG_DEPTH_PENALTY), -WRONG_DEPTH_PENALTY * is_oversize


def exit_penalty(trail: Sequence[Box], size: tuple[int, int], seconds_gone: float) -> float:
    """What has left the image comes back from a border; a look-alike is there already, or on its way out."""
    start, (width, height) = trail[0], size
    gaps = (start.x / start.w, start.y / start.h, (width - start.x) / start.w - 1, (height - start.y) / start.h - 1)
    steps = np.diff([each.centre for each in trail], axis=0) / (start.w, start.h)
    inward = np.hstack([steps, -steps])  # from the left, top, right and bottom
    # Several steps, none of them back: a jump from one look-alike to the next is a single one.
    is_steady = (inward[-3:] > -0.02).all(axis=0) & (np.count_nonzero(inward > 0, axis=0) >= 2)
    is_entering = (is_steady & (inward.sum(axis=0) > 0.06) & (np.array(gaps) < 0.5)).any()
    return 0.0 if is_entering else NOT_ENTERING_PENALTY * math.exp(-seconds_gone / EXIT_MEMORY)


def judge_continued(candidate: Candidate, history: History, is_leaving: bool) -> Verdict:
    """If the mask is not the object, that has left the image, is lost, or is hidden nearby."""
    evidence = candidate.evidence
    is_end_likely, log_odds = is_leaving or evidence.scene < CUT, odds_continued(evidence)
    needed = BELIEVED_AT_A_CHANGE if is_end_likely or evidence.area < history.in_view else BELIEVED
    if evidence.area > HIDDEN and log_odds > needed:
        return Verdict(State.TRACKING, candidate, log_odds)
    return Verdict(State.LOST if is_end_likely else State.OCCLUDED, has_left=is_leaving)


def trusted(evidence: Evidence, history: History) -> Trusted:
    is_familiar = evidence.network > history.opinion - UNFAMILIAR
    mask = evidence.visibility > history.in_view and odds_continued(evidence) > 0 and is_familiar
    is_placed = evidence.filter > FAIR_SCORE or not history.is_framed
    return Trusted(mask, (mask and is_placed) or evidence.filter > GOOD_SCORE)


def is_whole(evidence: Evidence) -> bool:
    return evidence.visibility > WHOLE and evidence.filter > DOUBTFUL_SCORE


def is_hiding(score: float, history: History) -> bool:
    """Whether the object is going behind something, given the filter's score in the new frame."""
    return history.visibility < history.in_view and score < DOUBTFUL_SCORE


def flow_share(history: History) -> float:
    """The flow helps to place an object that was marked with a mask, while most of that is in view."""
    return 0.0 if history.is_framed else FLOW_SHARE * _unit((history.visibility - 0.4) / 0.3)


def mask_share(evidence: Evidence, history: History, has_depth: bool) -> float:
    """How far the mask corrects the anchor: where it has moved out of it, and where the filter is unsure."""
    displacement = min(1 - evidence.visibility, evidence.strayed)
    if history.is_framed:
        return _unit(1.5 * (displacement - 0.35))
    doubt = max(GOOD_SCORE - evidence.filter, 0.02) * _unit((evidence.visibility - PARTLY_HIDDEN) / 0.3)
    # The filter sees no depth, and can slide onto a look-alike that the mask knows to be farther.
    is_sure = has_depth and WHOLE < evidence.area < 1 / WHOLE
    by_depth = _unit(4 * (evidence.strayed - 0.02)) if is_sure else 0.0
    return _unit(_unit(1.5 * (displacement - 0.1)) + doubt + by_depth)


def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)
