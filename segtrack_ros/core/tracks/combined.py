"""The track of the `default` and `deep` presets."""

from dataclasses import replace

import numpy as np

from segtrack_ros.core.arrays import Array, sigmoid
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.rangefinder import Rangefinder
from segtrack_ros.core.depth.stereo import has_depth
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.memory.memory import Memory
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.extent import Extent
from segtrack_ros.core.placement.pose import Pose
from segtrack_ros.core.presence import policy
from segtrack_ros.core.presence.evidence import Candidate, weigh
from segtrack_ros.core.presence.policy import History, Verdict
from segtrack_ros.core.presence.search import Search, convincing_match, pose_at
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.segmentation.sighting import Sighting
from segtrack_ros.core.tracks.estimate import Estimate, patch_of


class CombinedTrack:
    """`framing` is the box that the object was marked with, if any."""

    def __init__(
        self, id: int, frame: Frame, mask: Array, framing: Box | None, config: TrackerConfig, observer: Observer
    ) -> None:
        body = Box.of_mask(mask)
        assert body is not None
        self._id, self._observer, self._workers = id, observer, observer.workers
        self._history = History(is_framed=framing is not None)
        self._extent = Extent(framing or body, body, frame.size, framing is not None)
        pose, rng = Pose(self._extent.anchor, self._extent.body), np.random.default_rng([config.seed, id])
        self._memory = memory = Memory(frame, mask, pose, config, rng, observer)
        self._rangefinder = Rangefinder()
        seen = memory.first.seen
        fix = self._rangefinder.measure(frame, seen.window, seen.mask, None, 0.0)
        memory.first = memory.whole = memory.last = Sighting(seen, replace(pose, range=self._rangefinder.range))
        self._stamp = self._seen_at = frame.stamp
        self._search: Search | None = None
        self.estimate = Estimate.visible(id, patch_of(mask), 1.0, framing or body, fix)

    def step(self, frame: Frame, others: list[Box], config: TrackerConfig) -> None:
        elapsed = self._advance_to(frame)
        if self._search is None:
            verdict = self._follow(frame, elapsed, others, config)
        else:
            verdict = self._seek(self._search, frame, elapsed, others, config)
        if verdict.candidate is not None:
            self._accept(frame, verdict.candidate, verdict, elapsed, config)
            return
        if self._search is None:
            if verdict.state is State.OCCLUDED:
                self._extent.coast(elapsed)
            self._search = Search(frame.stamp if verdict.has_left else None)
        self._hide(verdict.state)

    def lose(self) -> None:
        self._search = Search()
        self._hide(State.LOST)

    def _advance_to(self, frame: Frame) -> float:
        """Seconds since the last frame."""
        elapsed, self._stamp, before = frame.stamp - self._stamp, frame.stamp, self._extent.image
        is_resized = frame.size != before[2:]
        if is_resized:
            self._extent.rescale(frame.size)
            self._memory.rescale(before, self._extent.image)
            self._rangefinder.range = self._memory.last.pose.range
        if elapsed < 0 or (is_resized and self._search is not None):
            self.lose()
        return elapsed

    def _follow(self, frame: Frame, elapsed: float, others: list[Box], config: TrackerConfig) -> Verdict:
        """Continue the last mask. Where the flow belies a jump of the filter, try the last place too."""
        extent, memory, last = self._extent, self._memory, self._memory.last
        range = self._rangefinder.range and self._rangefinder.range.after(elapsed)
        match = self._locate(frame, elapsed)
        if match.score < policy.DOUBTFUL_SCORE and (rival := convincing_match(frame, memory, others)):
            found = self._examine(frame, pose_at(frame, rival, memory.whole, memory.whole), memory.whole, config)
            log_odds = policy.odds_found(found, memory.whole, has_depth(frame), extent.anchor)
            if sigmoid(log_odds) >= config.recovery.certainty:
                return Verdict(State.TRACKING, found, log_odds, is_found=True)
        pose, share = replace(last.pose, range=range, score=match.score), policy.flow_share(self._history)
        candidates = [self._examine(frame, pose.moved_to(match.box), last, config, share)]
        if candidates[0].evidence.texture < policy.POOR_TEXTURE and match.box.overlap(extent.anchor) < 0.7:
            candidates.append(self._examine(frame, pose.moved_to(extent.anchor), last, config, share))
        best = max(candidates, key=lambda candidate: policy.odds_continued(candidate.evidence))
        is_leaving = extent.is_leaving(extent.anchor.toward(extent.predicted(elapsed), 0.5))
        return policy.judge_continued(best, self._history, is_leaving)

    def _locate(self, frame: Frame, elapsed: float) -> Match:
        """The filter's match; or the prediction, where that is poor or would hold back a vanishing object."""
        extent, range = self._extent, self._rangefinder.range
        zoom = range.after(elapsed).disparity / range.disparity if range and range.disparity > 1 else 1.0
        predicted = extent.predicted(elapsed, zoom)
        start = Box.around(*extent.anchor.toward(predicted, 0.5).centre, predicted.w, predicted.h)
        with self._workers.stage("locate"):
            match = self._memory.filter.locate(frame.left, start)
        is_held_back = extent.is_leaving(predicted) and match.box.overlap(predicted) < 0.5
        if is_held_back or policy.is_hiding(match.score, self._history):
            return Match(predicted, match.score)
        if range:  # an object keeps its size in metres
            match = Match(match.box.toward(Box.around(*match.box.centre, predicted.w, predicted.h), 0.6), match.score)
        return match if match.score > policy.POOR_SCORE else Match(start, match.score)

    def _seek(self, search: Search, frame: Frame, elapsed: float, others: list[Box], config: TrackerConfig) -> Verdict:
        extent, memory = self._extent, self._memory
        memory.learn(config.learner)
        is_nearby = self.estimate.tracked.state is State.OCCLUDED
        is_nearby &= frame.stamp - self._seen_at <= config.recovery.patience
        if is_nearby:
            extent.coast(elapsed)
            if extent.has_left:
                is_nearby, search.left_at = False, frame.stamp
        search.turn += 1
        with self._workers.stage("search"):
            match = search.match(frame, memory, extent.anchor, others)
        if match is not None:
            reference = search.reference(memory, is_nearby)
            found = self._examine(frame, pose_at(frame, match, reference, memory.whole), reference, config)
            log_odds = policy.odds_found(found, memory.whole, has_depth(frame), extent.anchor if is_nearby else None)
            if search.left_at is not None and log_odds > 0:
                search.extend_trail(match.box)
                log_odds -= policy.exit_penalty(search.trail, frame.size, frame.stamp - search.left_at)
            if sigmoid(log_odds) >= config.recovery.certainty:
                return Verdict(State.TRACKING, found, log_odds, is_found=True)
        return Verdict(State.OCCLUDED if is_nearby else State.LOST)

    def _examine(
        self, frame: Frame, pose: Pose, previous: Sighting, config: TrackerConfig, flow_share: float = 0.0
    ) -> Candidate:
        """Observing needs no model, so the models learn from the last frame meanwhile."""
        memory = self._memory
        learned = self._workers.start("learn", memory.learn, config.learner)
        observation = self._observer.observe(frame, pose, previous, memory.segmenter.marked, config, flow_share)
        learned()
        seen = memory.segmenter.segment(observation, previous.seen, config)
        with self._workers.stage("evidence"):
            return weigh(frame, seen, memory)

    def _accept(
        self, frame: Frame, candidate: Candidate, verdict: Verdict, elapsed: float, config: TrackerConfig
    ) -> None:
        """Move the extent, locate the object in 3D, and remember it."""
        (seen, evidence), pose = candidate, candidate.pose
        extent, memory, rangefinder = self._extent, self._memory, self._rangefinder
        if verdict.is_found:
            extent.jump(pose.anchor, pose.body)
            rangefinder.range, elapsed = pose.range, 0.0
        elif seen.box is not None:
            share = policy.mask_share(evidence, self._history, rangefinder.range is not None)
            extent.update(pose.anchor, seen.box, memory.segmenter.shape.box(pose.anchor), share, elapsed)
        with self._workers.stage("report"):
            fix = rangefinder.measure(frame, seen.window, seen.mask, seen.observation.disparities, elapsed)
            confidence = sigmoid(verdict.log_odds / 4 - 0.25)  # tempered: the signs are not independent
            self.estimate = Estimate.visible(self._id, seen.patch(), confidence, extent.reported, fix)
        sighting = Sighting(seen, Pose(extent.anchor, extent.body, rangefinder.range))
        memory.remember(frame.left, sighting, policy.trusted(evidence, self._history), elapsed, config.learner.interval)
        memory.whole = sighting if policy.is_whole(evidence) else memory.whole
        self._history, self._search, self._seen_at = self._history.after(evidence), None, frame.stamp

    def _hide(self, state: State) -> None:
        if state is State.LOST:
            self._rangefinder.forget_velocity()
        self.estimate = Estimate.hidden(self._id, state, self._extent.reported)
