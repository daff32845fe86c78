"""One object's track: where to look, whether it is there, and when to learn."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.surface import Range
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.placement.correlation.filter import Match
from segtrack_ros.core.placement.extent import Placement
from segtrack_ros.core.presence.policy import DOUBTFUL_SCORE, POOR_SCORE, WHOLE, Trust
from segtrack_ros.core.presence.search import Search
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.ivm import sigmoid
from segtrack_ros.core.segmentation.observation import Expectation, Network
from segtrack_ros.core.tracks.appearance import Appearance, Look, Sighting
from segtrack_ros.core.tracks.estimate import patch_of
from segtrack_ros.core.tracks.reporter import Reporter
from segtrack_ros.core.workers import Workers

POOR_TEXTURE = 0.4  # the mask's agreement with the last frame, below which the flow has failed
CUT = 0.25  # the surround's agreement with the last frame, below which the scene has changed


class MaskTrack:
    """`framing` is the box that the object was marked with, if any."""

    def __init__(
        self,
        id: int,
        frame: Frame,
        mask: Array,
        framing: Box | None,
        config: TrackerConfig,
        workers: Workers,
        network: Network | None,
    ) -> None:
        self.config, self._workers, self._is_framed = config, workers, framing is not None
        self._trust = Trust(self._is_framed)
        body = Box.of_mask(mask)
        assert body is not None
        self._placement = Placement(framing or body, body, frame.size, self._is_framed)
        first = Expectation(self._placement.anchor, self._placement.body)
        self._appearance = Appearance(
            frame, mask, first, config, np.random.default_rng([config.seed, id]), workers, network
        )
        self._reporter = Reporter(id)
        seen = self._appearance.segmenter.first
        self.estimate = self._reporter.visible(frame, seen, patch_of(mask), framing or body, 1.0, 0.0)
        self._first = self._whole = self._last = Sighting(seen, first.anchor, first.body, self._reporter.range)
        self._stamp = self._seen_at = frame.stamp
        self._search: Search | None = None

    def step(self, frame: Frame, others: list[Box]) -> None:
        self._appearance.segmenter.config = self.config
        elapsed, self._stamp = frame.stamp - self._stamp, frame.stamp
        if frame.size != self._placement.image[2:]:
            self._rescale(frame.size)
        if elapsed < 0:
            self.lose()
        if self._search is None:
            self._follow(frame, elapsed, others)
        else:
            self._recover(self._search, frame, elapsed, others)

    def lose(self) -> None:
        self._vanish(State.LOST)

    def _follow(self, frame: Frame, elapsed: float, others: list[Box]) -> None:
        """Roscher et al.'s figure 1, with a step that places the window before it and a judgement in its middle."""
        expected_range = self._reporter.range and self._reporter.range.after(elapsed)
        match = self._locate(frame, elapsed, expected_range)
        if match.score < DOUBTFUL_SCORE and self._finds_better(frame, others):
            return
        look = self._predict(frame, match, expected_range)
        if self._judge(frame, look, elapsed):
            self._update(frame, look, look.evidence.for_following, elapsed)

    def _locate(self, frame: Frame, elapsed: float, expected_range: Range | None) -> Match:
        """The filter's match; or the prediction, where that is poor or would hold back a vanishing object."""
        placement, range = self._placement, self._reporter.range
        zoom = expected_range.disparity / range.disparity if range and expected_range and range.disparity > 1 else 1.0
        predicted = placement.predicted(elapsed, zoom)
        start = Box.around(*placement.anchor.toward(predicted, 0.5).centre, predicted.w, predicted.h)
        with self._workers.stage("locate"):
            match = self._appearance.filter.locate(frame.left, start)
        if self._trust.is_hiding(match.score) or (
            placement.is_leaving(predicted) and match.box.overlap(predicted) < 0.5
        ):
            return Match(predicted, match.score)
        if range:  # an object keeps its size in metres
            match = Match(match.box.toward(Box.around(*match.box.centre, predicted.w, predicted.h), 0.6), match.score)
        return match if match.score > POOR_SCORE else Match(start, match.score)

    def _predict(self, frame: Frame, match: Match, expected_range: Range | None) -> Look:
        """Segment with the last frame's models. Where the flow belies a jump of the filter, try the last place too."""
        stayed = Match(self._placement.anchor, match.score)
        give = self._trust.flow_say
        looks = [self._appearance.look(frame, match, self._last, expected_range, give)]
        if looks[0].evidence.texture < POOR_TEXTURE and match.box.overlap(stayed.box) < 0.7:
            looks.append(self._appearance.look(frame, stayed, self._last, expected_range, give))
        return max(looks, key=lambda look: look.evidence.for_following)

    def _judge(self, frame: Frame, look: Look, elapsed: float) -> bool:
        """If the mask is the object, move there. If not, it has left the image, is lost, or is hidden nearby."""
        placement, evidence, box, anchor = self._placement, look.evidence, look.seen.box, look.expectation.anchor
        is_leaving = placement.is_leaving(placement.anchor.toward(placement.predicted(elapsed), 0.5))
        is_cut = evidence.scene < CUT
        if box is not None and self._trust.believes(evidence, is_cut or is_leaving):
            pull = self._trust.pull(evidence, self._reporter.range is not None)
            placement.update(anchor, box, self._appearance.segmenter.shape.box(anchor), pull, elapsed)
            return True
        if is_leaving or is_cut:
            self._vanish(State.LOST, left_at=frame.stamp if is_leaving else None)
        else:
            placement.coast(elapsed)
            self._vanish(State.OCCLUDED)
        return False

    def _update(self, frame: Frame, look: Look, log_odds: float, elapsed: float) -> None:
        """Report the mask, and have the models learn what is trusted."""
        placement, evidence, seen = self._placement, look.evidence, look.seen
        confidence = sigmoid(log_odds / 4 - 0.25)  # tempered: the signs are not independent
        with self._workers.stage("report"):
            self.estimate = self._reporter.visible(frame, seen, seen.patch(), self._extent, confidence, elapsed)
        self._last, self._seen_at = Sighting(seen, placement.anchor, placement.body, self._reporter.range), frame.stamp
        self._appearance.note(frame.left, self._last, elapsed, *self._trust.accept(evidence))
        if evidence.visibility > WHOLE and evidence.filter > DOUBTFUL_SCORE:
            self._whole = self._last

    def _finds_better(self, frame: Frame, others: list[Box]) -> bool:
        search = Search(self._appearance, self._whole, self._first, None)
        with self._workers.stage("search"):
            match = search.convincing_candidate(frame, others)
        return match is not None and self._takes_up(frame, *search.judge(frame, match, self._placement.anchor))

    def _recover(self, search: Search, frame: Frame, elapsed: float, others: list[Box]) -> None:
        recovery, placement = self.config.recovery, self._placement
        is_nearby = self.estimate.tracked.state is State.OCCLUDED and frame.stamp - self._seen_at <= recovery.patience
        if is_nearby:
            placement.coast(elapsed)
            if placement.has_left:
                is_nearby, search.left_at = False, frame.stamp
        with self._workers.stage("search"):
            match = search.candidate(frame, placement.anchor, others)
        if not (match and self._takes_up(frame, *search.judge(frame, match, placement.anchor if is_nearby else None))):
            self.estimate = self._reporter.hidden(State.OCCLUDED if is_nearby else State.LOST, self._extent)

    def _takes_up(self, frame: Frame, look: Look, log_odds: float) -> bool:
        if sigmoid(log_odds) < self.config.recovery.certainty:
            return False
        self._search, self._reporter.range = None, look.expectation.range
        self._placement.jump(look.expectation.anchor, look.expectation.body)
        self._update(frame, look, log_odds, 0.0)
        return True

    def _vanish(self, state: State, left_at: float | None = None) -> None:
        self._appearance.study()
        self._search = Search(self._appearance, self._whole, self._first, left_at)
        self.estimate = self._reporter.hidden(state, self._extent)

    def _rescale(self, size: tuple[int, int]) -> None:
        before = self._placement.image
        self._placement.rescale(size)
        self._first, self._whole, self._last = (
            sighting.rescaled(before, self._placement.image) for sighting in (self._first, self._whole, self._last)
        )
        self._reporter.range = self._last.range
        if self._search is not None:
            self.lose()

    @property
    def _extent(self) -> Box:
        return self._placement.anchor if self._is_framed else self._placement.body
