"""How far one object's mask and its correlation filter are believed: in following it, placing it and learning."""

from segtrack_ros.core.presence.evidence import Evidence

# The correlation filter's scores.
POOR_SCORE, FAIR_SCORE, DOUBTFUL_SCORE, GOOD_SCORE = 0.3, 0.4, 0.5, 0.8
# The mask's area over the usual one.
HIDDEN, PARTLY_HIDDEN, WHOLE = 0.1, 0.5, 0.85
PARTLY_HIDDEN_IN_A_BOX = 0.35  # the area of a mask that was guessed varies more
# Log-odds that a continued mask needs: it has the benefit of the doubt, less so where its end is likely anyway.
BELIEVED, BELIEVED_AT_A_CHANGE = -3.0, -0.5
FLOW_SAY = 0.4  # in placing the object, against the filter's
# Nothing is learned from a mask that the network likes this much less than usual, in log-odds.
UNFAMILIAR, OPINION_RATE = 0.5, 0.05


class Trust:
    """A marked mask is the better guide to the object; a marked box (`is_framed`) is better than its guessed mask."""

    def __init__(self, is_framed: bool) -> None:
        self._is_framed = is_framed
        self._in_view = PARTLY_HIDDEN_IN_A_BOX if is_framed else PARTLY_HIDDEN
        self._visibility, self._usual_opinion = 1.0, 0.0

    @property
    def flow_say(self) -> float:
        """The flow helps to place an object that was marked with a mask, while most of that is in view."""
        return 0.0 if self._is_framed else FLOW_SAY * _unit((self._visibility - 0.4) / 0.3)

    def is_hiding(self, score: float) -> bool:
        """Whether the object is going behind something, given the filter's score in the new frame."""
        return self._visibility < self._in_view and score < DOUBTFUL_SCORE

    def believes(self, evidence: Evidence, is_end_likely: bool) -> bool:
        """Whether a mask that continues the last one is the object."""
        needed = BELIEVED_AT_A_CHANGE if is_end_likely or evidence.area < self._in_view else BELIEVED
        return evidence.area > HIDDEN and evidence.for_following > needed

    def pull(self, evidence: Evidence, has_depth: bool) -> float:
        """How far the mask corrects the anchor: where it has moved out of it, and where the filter is unsure."""
        displacement = min(1 - evidence.visibility, evidence.strayed)
        if self._is_framed:
            return _unit(1.5 * (displacement - 0.35))
        doubt = max(GOOD_SCORE - evidence.filter, 0.02) * _unit((evidence.visibility - PARTLY_HIDDEN) / 0.3)
        # The filter sees no depth, and can slide onto a look-alike that the mask knows to be farther.
        is_sure = has_depth and WHOLE < evidence.area < 1 / WHOLE
        by_depth = _unit(4 * (evidence.strayed - 0.02)) if is_sure else 0.0
        return _unit(_unit(1.5 * (displacement - 0.1)) + doubt + by_depth)

    def accept(self, evidence: Evidence) -> tuple[bool, bool]:
        """Take note of a mask that counts as the object. Returns whether to learn from it, and from the anchor."""
        is_familiar = evidence.network > self._usual_opinion - UNFAMILIAR
        self._usual_opinion += OPINION_RATE * (evidence.network - self._usual_opinion)
        self._visibility = evidence.visibility
        mask = evidence.visibility > self._in_view and evidence.for_following > 0 and is_familiar
        is_placed = evidence.filter > FAIR_SCORE or not self._is_framed
        return mask, (mask and is_placed) or evidence.filter > GOOD_SCORE


def _unit(value: float) -> float:
    return min(max(value, 0.0), 1.0)
