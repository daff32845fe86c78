"""Things that look like the object, and were seen elsewhere while it was surely tracked. They are never the object."""

from dataclasses import dataclass, replace

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.correlation.sweep import Sweep
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.colour_map import ColourMap

MOST = 6


@dataclass(frozen=True)
class LookAlike:
    box: Box
    resemblance: float  # the highest, while the object was known to be elsewhere
    unseen: float = 0.0  # seconds


@dataclass(frozen=True)
class LookAlikes:
    """The first of `known` is the next for the filter to follow. `density` is that of the object's own colours."""

    known: tuple[LookAlike, ...] = ()
    density: float = 1.0

    def at(self, box: Box) -> list[LookAlike]:
        return [each for each in self.known if each.box.share_with(box) > policy.SAME_PLACE]

    def resemblance(self, match: Match, colours: ColourMap) -> float:
        """From 0 to 1. Rare colours count for much alone, since a limber object's twin is seldom in the same pose."""
        by_colour = policy.DOUBTFUL_SCORE * min(self.density / policy.RARE_COLOURS, 1)
        return min(colours.density(match.box) / self.density, 1) * min(max(match.score, by_colour), 1)

    def explain(self, match: Match, colours: ColourMap) -> bool:
        """Whether the match is at a look-alike's place, which has not become much more like the object."""
        return any(
            self.resemblance(Match(each.box, match.score), colours) <= policy.CLEARLY_BETTER * each.resemblance
            for each in self.at(match.box)
        )

    def followed(
        self, image: Array, memory: Memory, colours: ColourMap, own: Box | None, elapsed: float
    ) -> "LookAlikes":
        """Each moves with its colours, and one as the object's filter finds it. `own` is the object, while in view."""
        known: list[LookAlike] = []
        for index, each in enumerate(self.known):
            match = Match(each.box, 0.0) if index else memory.filter.nudge(image, each.box, reach=0.6)
            if match.score < policy.DOUBTFUL_SCORE:
                match = Match(colours.nudge(each.box), 0.0)
            is_there = self.resemblance(match._replace(score=1.0), colours) > each.resemblance / 2
            if is_there and not (own and own.share_with(match.box) > policy.SAME_PLACE):
                known.append(LookAlike(match.box, each.resemblance))
            elif each.unseen + elapsed < policy.LOOK_ALIKE_MEMORY:
                known.append(replace(each, unseen=each.unseen + elapsed))
        # Two that have come to one place are one thing, and the stronger stays.
        ranked = sorted(known, key=lambda each: -each.resemblance)
        known = [
            each
            for each in known
            if all(other.box.overlap(each.box) < policy.SAME_PLACE for other in ranked[: ranked.index(each)])
        ]
        return replace(self, known=(*known[1:], *known[:1]))

    def joined_by(self, matches: list[Match], colours: ColourMap, own: Box) -> "LookAlikes":
        """With those found beside the object, which is surely at `own`, and without any that it has hidden."""
        updated = LookAlikes(tuple(each for each in self.known if each not in self.at(own)), colours.density(own))
        for match in matches:
            if (resemblance := updated.resemblance(match, colours)) > policy.LOOK_ALIKE:
                same = updated.at(match.box)
                new = LookAlike(match.box, max([resemblance, *(each.resemblance for each in same)]))
                known = [*(each for each in updated.known if each not in same), new]
                if len(known) > MOST:
                    known.remove(min(known, key=lambda each: each.resemblance))
                updated = replace(updated, known=tuple(known))
        return updated


def survey(
    image: Array, memory: Memory, colours: ColourMap, sweep: Sweep, own: Box, size: tuple[float, float]
) -> list[Match]:
    """What is like the object and clear of `own`: by colour, then by the filter in the sweep's next tile."""

    def is_clear(match: Match) -> bool:
        return match.box.share_with(own) < policy.SAME_PLACE / 2

    peaks = colours.peaks(size, 4)
    by_colour = [Match(box, 0.0) for contrast, box in peaks if contrast > peaks[0][0] / 3]
    by_filter = memory.filter.search(
        image, size, sweep, (), lambda match: match.score > policy.POOR_SCORE and is_clear(match)
    )
    return [*filter(is_clear, by_colour), *by_filter]
