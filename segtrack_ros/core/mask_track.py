"""One object's track: where to look, whether it is there, and when to learn."""

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.correlation.filter import CorrelationFilter
from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.estimate import NOT_VISIBLE, Estimate, patch_of
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.ivm import sigmoid
from segtrack_ros.core.locator import Locator
from segtrack_ros.core.ranging import Ranger
from segtrack_ros.core.result import Patch, State, TrackedObject
from segtrack_ros.core.segmenter import Segmenter
from segtrack_ros.core.window import box_to_box, warp
from segtrack_ros.core.xp import X


def mapped(box, source, target):
    sx, sy = target.w / source.w, target.h / source.h
    return Box(target.x + (box.x - source.x) * sx, target.y + (box.y - source.y) * sy, box.w * sx, box.h * sy)


class MaskTrack:
    def __init__(self, id, frame, mask, framing, config, workers, network) -> None:
        self.config, self._id = config, id
        rng = np.random.default_rng([config.seed, id])
        self._body = Box.of_mask(mask)
        self._framed = framing is not None
        self._anchor = framing or self._body
        self._filter = CorrelationFilter(frame.left, self._anchor, config.correlation)
        self._segmenter = Segmenter(frame, mask, self._body, config, rng, network)
        self._previous = self._segmenter.previous
        self._ranger, self._locator = Ranger(), Locator()
        self._size, self._stamp, self._seen = frame.size, frame.stamp, frame.stamp
        self._velocity = np.zeros(2)
        self._area = np.count_nonzero(mask)
        self._before = self._anchor
        self._state = State.TRACKING
        self._report(frame, self._previous, 1.0, 0.0, patch_of(mask))

    def lose(self):
        self._state = State.LOST
        self._hide()

    def _hide(self):
        self.estimate = Estimate(TrackedObject(self._id, self._state, 0.0, None, self._extent(), position_problem=NOT_VISIBLE))

    def _extent(self):
        return self._anchor if self._framed else self._body

    def step(self, frame, others):
        self._segmenter.config = self.config
        elapsed, self._stamp = frame.stamp - self._stamp, frame.stamp
        if frame.size != self._size:
            old, new, self._size = Box(0, 0, *self._size), Box(0, 0, *frame.size), frame.size
            self._anchor, self._body = mapped(self._anchor, old, new), mapped(self._body, old, new)
            self._area *= new.area / old.area
            self._ranger.disparity = None
        if elapsed < 0:
            self._state = State.LOST
        image = Box(0, 0, *frame.size)
        match = self._filter.locate(frame.left, self._anchor.moved(*(X("vel", 0.5) * self._velocity * min(max(elapsed, 0), 0.2))))
        if self._state is not State.TRACKING:
            match = max([match, *self._filter.search(frame.left, self._anchor[2:], 2)], key=lambda m: m.score)
            if match.score < 0.55:
                return self._miss(frame)
        anchor = match.box
        if match.score < X("cfmin", 0.3) and self._state is State.TRACKING:
            anchor = self._anchor.moved(*(self._velocity * min(max(elapsed, 0), 0.2)))
        body = mapped(self._body, self._anchor, anchor)
        if min(body.intersection(image)[2:]) < 2:
            return self._miss(frame)
        seg = self._segmenter.segment(frame, self._previous, box_to_box(anchor, self._before), body, self._ranger, elapsed)
        w = seg.window
        area = np.count_nonzero(seg.mask) * w.pixel_area
        if area < 0.05 * self._area:
            return self._miss(frame)
        b = w.box_in_image(Box.of_mask(seg.mask))
        edges = lambda b: np.array([-b.x, -b.y, b.x + b.w, b.y + b.h])
        change = edges(b) - edges(body)
        e = edges(body) + np.where(change > 0, X("grow", 0.5), X("shr", 0.3)) * change
        new_body = Box(-e[0], -e[1], max(e[2] + e[0], 4), max(e[3] + e[1], 4))
        # the filter's box follows the mask where its own score is poor
        pull = np.clip(X("pull", 0.7) - match.score, X("pull0", 0.0), 1) * X("pullg", 1)
        target = mapped(anchor, body, new_body) if self._framed else new_body
        anchor = Box(*(np.array(anchor) + pull * (np.array(target) - anchor)))
        if elapsed > 0 and self._state is State.TRACKING:
            self._velocity += 0.6 * ((np.array(anchor.centre) - self._anchor.centre) / elapsed - self._velocity)
        self._anchor = self._before = anchor
        self._body, self._previous, self._state, self._seen = new_body, seg, State.TRACKING, frame.stamp
        if area > 0.4 * self._area:
            self._segmenter.learn(seg)
            self._filter.learn(frame.left, anchor)
        self._area += 0.1 * (area - self._area)
        rows, columns = b.grown(1.1).intersection(w.box).slices()
        to_window = w.from_image @ np.array([[1, 0, columns.start], [0, 1, rows.start], [0, 0, 1]])
        size = (columns.stop - columns.start, rows.stop - rows.start)
        patch = Patch(columns.start, rows.start, warp(sigmoid(seg.logits), to_window, size)) if min(size) > 0 else None
        self._report(frame, seg, float(np.clip(match.score, 0, 1)), elapsed, patch)

    def _miss(self, frame):
        if self._state is not State.LOST:
            self._state = State.OCCLUDED if frame.stamp - self._seen < self.config.recovery.patience else State.LOST
        self._velocity *= 0
        self._hide()

    def _report(self, frame, seg, confidence, elapsed, patch):
        surface = self._ranger.measure(frame, seg.window, self._body, seg.mask, seg.disparities, elapsed)
        located = surface if isinstance(surface, str) else self._locator.locate(frame, surface)
        position, problem, points = (None, located, None) if isinstance(located, str) else (located[0], "", located[1])
        self.estimate = Estimate(TrackedObject(self._id, State.TRACKING, confidence, None, self._extent(), position, problem, points), patch)
