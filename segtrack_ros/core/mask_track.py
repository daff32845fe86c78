"""One object's track: where to look, whether it is there, and when to learn."""

from dataclasses import dataclass, replace

import numpy as np

from segtrack_ros.core import stereo
from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.correlation.filter import CorrelationFilter, Match
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.estimate import patch_of
from segtrack_ros.core.evidence import Evidence, gather
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.observation import Expectation
from segtrack_ros.core.placement import Placement
from segtrack_ros.core.ranging import Range, measure_surface
from segtrack_ros.core.reporter import Reporter
from segtrack_ros.core.result import State
from segtrack_ros.core.search import by_colour
from segtrack_ros.core.segmentation import Segmentation
from segtrack_ros.core.segmenter import Segmenter
from segtrack_ros.core.window import Window
from segtrack_ros.core.xp import X

LOG = None


@dataclass(frozen=True, eq=False)
class Sighting:
    seen: Segmentation
    anchor: Box
    body: Box
    range: Range | None


class MaskTrack:
    def __init__(self, id, frame, mask, framing, config, workers, network) -> None:
        self.config, self._workers = config, workers
        rng = np.random.default_rng([config.seed, id])
        body = Box.of_mask(mask)
        anchor = framing or body
        self._framed = framing is not None
        self._placement = Placement(anchor, body)
        self._filter = CorrelationFilter(frame.left, anchor, config.correlation)
        self._templates = TemplateModel(frame.left, anchor, config.dictionary, np.random.default_rng([config.seed, id, 1]))
        self._segmenter = Segmenter(frame, mask, Expectation(anchor, body), config, rng, workers, network)
        self._reporter = Reporter(id)
        self._size, self._stamp, self._seen_at = frame.size, frame.stamp, frame.stamp
        self._fill = np.count_nonzero(mask) / anchor.area
        self._state, self._lesson, self._turn = State.TRACKING, None, 0
        self.estimate = self._reporter.visible(frame, self._segmenter.first, patch_of(mask), anchor, 1.0, 0.0)
        self._last = self._whole = Sighting(self._segmenter.first, anchor, body, self._reporter.range)
        self.debug = ""

    @property
    def _extent(self):
        return self._placement.anchor if self._framed else self._placement.body

    def lose(self):
        self._state = State.LOST
        self.estimate = self._reporter.hidden(self._state, self._extent)

    def step(self, frame, others):
        self._segmenter.config = self.config
        elapsed, self._stamp = frame.stamp - self._stamp, frame.stamp
        if frame.size != self._size:
            self._placement.move_to(self._placement.anchor.mapped(Box(0, 0, *self._size), Box(0, 0, *frame.size)))
            self._size, self._reporter.range = frame.size, None
        if elapsed < 0:
            self.lose()
        self._learning = self._workers.start("learn", self._learn)
        found = self._follow(frame, elapsed) if self._state is State.TRACKING else self._recover(frame, elapsed)
        if not found:
            self._miss(frame, elapsed)

    def _learn(self):
        if self._lesson is not None:
            self._segmenter.learn(self._lesson.seen)
            self._segmenter.shape.learn(self._lesson.seen, self._lesson.anchor)
        self._lesson = None

    def _look(self, frame, match, reference, range):
        expectation = Expectation(match.box, reference.body.mapped(reference.anchor, match.box), range)
        observation = self._segmenter.observe(frame, expectation, reference.seen, reference.anchor)
        self._learning()
        seen = self._segmenter.classify(observation, reference.seen)
        with self._workers.stage("evidence"):
            inside = match.box.intersection(Box(0, 0, *frame.size)).area
            return seen, gather(frame, seen, match.score, self._templates, self._segmenter.palette, self._fill * match.box.area)

    def _follow(self, frame, elapsed):
        placement = self._placement
        predicted = placement.predicted(elapsed)
        with self._workers.stage("locate"):
            match = self._filter.locate(frame.left, placement.anchor.toward(predicted, X("vel", 0.5)))
        if match.score < X("cfmin", 0.3):
            match = Match(predicted, match.score)
        range = self._reporter.range and self._reporter.range.after(elapsed)
        seen, e = self._look(frame, match, self._last, range)
        self.debug = "F " + " ".join("%.2f" % v for v in e)
        if LOG is not None:
            LOG.append(("F", e, seen, 0))
        self._cut = e.texture + e.filter < X("cut", 0.75)
        if seen.box is None or (e.visibility < X("vmin", 0.1) and e.filter < 0.6) or self._cut:
            return False
        pull = np.clip(X("pull", 0.7) - match.score, X("pull0", 0.02), 1) * X("pullg", 1) * np.clip((e.visibility - X("pv", 0.5)) / 0.3, 0, 1)
        if self._framed:
            pull *= X("pullf", 0.3)
        placement.update(match.box, seen.box, self._segmenter.shape.box(match.box), pull, elapsed)
        self._accept(frame, seen, e, min(e.filter, 1.0), elapsed)
        return True

    def _accept(self, frame, seen, e, confidence, elapsed):
        placement = self._placement
        trusted = e.visibility > X("vl", 0.5)
        learning = None
        if e.filter > X("fl", 0.0) and trusted or e.filter > 0.6:
            learning = self._workers.start("learn box", self._learn_box, frame, placement.anchor)
        self._state, self._seen_at = State.TRACKING, frame.stamp
        with self._workers.stage("report"):
            self.estimate = self._reporter.visible(frame, seen, seen.patch(), self._extent, confidence, elapsed)
        self._last = Sighting(seen, placement.anchor, placement.body, self._reporter.range)
        self._lesson = self._last if trusted else None
        if e.visibility > 0.85 and e.filter > X("kf", 0.6):
            self._whole = self._last
        self._fill += (X("fu", 0.1) if e.visibility > 1 else X("fd", 0.02)) * (seen.area / placement.anchor.area - self._fill)
        if learning:
            learning()

    def _learn_box(self, frame, anchor):
        self._filter.learn(frame.left, anchor)
        self._templates.learn(frame.left, anchor)

    def _recover(self, frame, elapsed):
        self._learning()
        self._learning = lambda: None
        whole, placement = self._whole, self._placement
        size = whole.anchor[2:]
        self._turn += 1
        with self._workers.stage("search"):
            near = self._filter.locate(frame.left, Box.around(*placement.anchor.centre, *size))
            best = max([near, *self._filter.search(frame.left, size, 2)], key=lambda m: m.score)
            if best.score < X("cfirst", 0.5) and self._turn % 3:
                box = by_colour(frame, self._segmenter.palette, size)
                best = self._filter.locate(frame.left, box)
                if best.box.overlap(box) < 0.3:
                    best = Match(box, best.score)
        zoom = np.sqrt(best.box.area / whole.anchor.area)
        range = whole.range and replace(whole.range, disparity=whole.range.disparity * (zoom if abs(np.log(zoom)) > 0.15 else 1), rate=0.0)
        seen, e = self._look(frame, best, whole, range)
        surface = measure_surface(frame, seen.window, seen.mask, seen.observation.disparities) if range else ""
        depth = 0 if isinstance(surface, str) else 1
        nearness = np.hypot(*np.subtract(best.box.centre, placement.anchor.centre)) / np.sqrt(whole.anchor.area)
        self.debug = "R " + " ".join("%.2f" % v for v in (*e, depth, nearness))
        if LOG is not None:
            LOG.append(("R", (*e, depth, nearness), seen, 0))
            return False
        if seen.box is None or e.visibility < 0.3 or e.filter + e.texture + e.colour + 0.3 * depth < 1.9:
            return False
        placement.anchor, placement.body = best.box, seen.observation.expectation.body
        placement.velocity[:] = 0
        self._reporter.range = range
        self._accept(frame, seen, e, 0.5, 0.0)
        return True

    def _miss(self, frame, elapsed):
        placement = self._placement
        if self._state is not State.LOST:
            placement.move_to(placement.predicted(elapsed))
            placement.velocity *= np.exp(-elapsed / 0.5)
            gone = placement.anchor.intersection(Box(0, 0, *frame.size)).area < 0.5 * placement.anchor.area
            late = frame.stamp - self._seen_at > self.config.recovery.patience
            self._state = State.LOST if gone or late or self._cut else State.OCCLUDED
        self.estimate = self._reporter.hidden(self._state, self._extent)
