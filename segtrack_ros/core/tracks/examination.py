"""One frame's candidates for one object: from a pose, through an observation and a segmentation, to a verdict."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.surface import Range
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.memory.keyframes import Keyframe, descriptor_of, most_like
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.correlation.sweep import Sweep
from segtrack_ros.core.placement.extent import Extent
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.colour_map import ColourMap
from segtrack_ros.core.presence.evidence import Candidate, Signs, weigh
from segtrack_ros.core.presence.look_alikes import LookAlikes, survey
from segtrack_ros.core.presence.policy import History, Verdict
from segtrack_ros.core.presence.search import Search, pose_at
from segtrack_ros.core.segmentation.observation import Observation
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.tracks.estimate import Estimate


@dataclass(frozen=True)
class Examination:
    """`image` is the frame's left one without projected dots, and `others` the other objects in the last frame."""

    frame: Frame
    image: Array
    config: TrackerConfig
    observer: Observer
    memory: Memory
    history: History
    look_alikes: LookAlikes
    others: Sequence[Estimate]

    @cached_property
    def colours(self) -> ColourMap:
        return ColourMap(self.image, self.memory)

    def follow(
        self, extent: Extent, range: Range | None, elapsed: float, is_cut: bool, sweep: Sweep, is_survey_due: bool
    ) -> tuple[Verdict, list[Match] | None]:
        """The verdict on the last mask's continuation; and what else is like the object, if that was surveyed.

        Where the flow belies a jump of the filter, the last place is tried too; and where the filter is in doubt,
        the best place elsewhere.
        """
        last, match = self.memory.last, self._place(extent, range, elapsed)
        share = policy.flow_share(self.history)
        stayed = replace(last.pose, range=range and range.after(elapsed), score=match.score)
        observed, is_doubtful = (
            self._observe(stayed.moved_to(match.box), last, share),
            match.score < policy.DOUBTFUL_SCORE,
        )
        surveying = (
            self.observer.workers.start("survey", self._survey, sweep, observed[0].pose)
            if is_survey_due or is_doubtful
            else None
        )
        candidates = [self._weigh(*observed, last)]
        elsewhere = surveying() if surveying else None
        if candidates[0].signs["texture"] < policy.POOR_TEXTURE and match.box.overlap(extent.anchor) < 0.7:
            candidates.append(self._weigh(*self._observe(stayed, last, share), last))
        leaving = float(extent.is_leaving(extent.anchor.toward(extent.predicted(elapsed), 0.5)))
        verdicts = [
            self._judge(each, {"leaving": leaving, "cut": float(is_cut and each.signs["scene"] < policy.CUT)}, False)
            for each in candidates
        ]
        rivals = (each for each in elsewhere or () if each.score > policy.GOOD_SCORE and self._is_free(each))
        if is_doubtful and (rival := next(rivals, None)):
            verdict = self._judge_find(Search(is_nearby=True), rival, self.memory.whole, extent.anchor)
            verdicts += [verdict] if verdict.is_accepted else []
        return max(verdicts, key=lambda verdict: verdict.presence), elsewhere

    def seek(self, search: Search, expected: Box) -> Verdict | None:
        with self.observer.workers.stage("search"):
            proposal = search.propose(self.image, self.memory, self.colours, expected, self._is_free)
        if proposal is None:
            return None
        match, reference, rotation = proposal
        if rotation is None:
            return self._judge_find(search, match, reference, expected)
        image = cv2.warpAffine(self.image, rotation, self.frame.size, borderMode=cv2.BORDER_REPLICATE)
        turned = replace(self, frame=Frame(image), image=image, others=())
        verdict = turned._judge_find(search, match, reference, expected)._replace(rotation=rotation)
        return verdict._replace(is_accepted=verdict.is_accepted and self.new_look(verdict) is not None)

    def new_look(self, verdict: Verdict) -> Array | None:
        """The H x W mask of a find that the filter could not follow: one that is turned, or looks as it once did."""
        pose, rotation = verdict.candidate.pose, verdict.rotation
        if not policy.may_restart(verdict, self.history):
            return None
        if (
            rotation is None
            and self.memory.filter.nudge(self.image, pose.anchor).score > pose.score / policy.CLEARLY_BETTER
        ):
            return None
        mask = verdict.candidate.seen.mask_in(self.frame.size, np.eye(2, 3) if rotation is None else rotation)
        return mask if mask.any() else None

    def _place(self, extent: Extent, range: Range | None, elapsed: float) -> Match:
        """The filter's match; or the prediction, where that is poor, taken, or would hold back a vanishing object."""
        zoom = range.after(elapsed).disparity / range.disparity if range and range.disparity > 1 else 1.0
        predicted = extent.predicted(elapsed, zoom)
        start = Box.around(*extent.anchor.toward(predicted, 0.5).centre, predicted.w, predicted.h)
        with self.observer.workers.stage("locate"):
            match = self.memory.filter.locate(self.image, start)
            if match.box.overlap(predicted) < policy.SAME_PLACE and not self._is_free(match):
                match = self.memory.filter.nudge(self.image, predicted)
        is_held_back = extent.is_leaving(predicted) and match.box.overlap(predicted) < policy.SAME_PLACE
        if is_held_back or match.score < policy.least_score(self.history):
            return Match(predicted, match.score)
        if range:  # an object keeps its size in metres
            match = Match(match.box.toward(Box.around(*match.box.centre, predicted.w, predicted.h), 0.6), match.score)
        return match

    def _survey(self, sweep: Sweep, own: Pose) -> list[Match]:
        size = own.anchor.w, own.anchor.h
        return survey(self.image, self.memory, self.colours, sweep, own.anchor.union(own.body), size)

    def _is_free(self, match: Match) -> bool:
        if any(other.tracked.extent.overlap(match.box) > policy.SAME_PLACE / 2 for other in self.others):
            return False
        return not (self.look_alikes.at(match.box) and self.look_alikes.explain(match, self.colours))

    def _judge_find(self, search: Search, match: Match, reference: Sighting, expected: Box) -> Verdict:
        whole = self.memory.whole
        candidate = self._weigh(*self._observe(pose_at(self.frame, match, reference, whole), reference), reference)
        return self._judge(candidate, search.circumstances(self.frame, candidate, whole, expected), True)

    def _observe(self, pose: Pose, previous: Sighting, flow_share: float = 0.0) -> tuple[Observation, Keyframe]:
        """Observing needs no model, so the models learn from the last frame meanwhile."""
        keyframe = most_like(self.memory.keyframes, descriptor_of(self.image, pose.anchor))
        others = [other.patch for other in self.others if other.patch]
        learned = self.observer.workers.start("learn", self.memory.learn, self.config.learner)
        observation = self.observer.observe(
            self.frame, self.image, pose, previous, keyframe.sighting, self.config, flow_share, others
        )
        learned()
        return observation, keyframe

    def _weigh(self, observation: Observation, keyframe: Keyframe, previous: Sighting) -> Candidate:
        seen = self.memory.segmenter.segment(observation, previous.seen, self.config)
        with self.observer.workers.stage("evidence"):
            return weigh(self.image, seen, keyframe, self.memory)

    def _judge(self, candidate: Candidate, circumstances: Signs, is_found: bool) -> Verdict:
        return policy.judge(candidate, circumstances, is_found, self.history, self.config)
