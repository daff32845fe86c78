"""One marked object, and the track that the configured method follows it with."""

import logging
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.stereo import has_depth
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.light.dots import without_dots
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner
from segtrack_ros.core.outline.first_mask import Given, outliner_for
from segtrack_ros.core.result import State
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.tracks.combined import CombinedTrack
from segtrack_ros.core.tracks.dictionary import DictionaryTrack
from segtrack_ros.core.tracks.estimate import Company, Estimate, Track
from segtrack_ros.core.tracks.paper import PaperTrack
from segtrack_ros.core.tracks.start import Legacy, Start

MIN_WINDOW_SHARE = 0.3


class Target:
    """A box or strokes are outlined best with `later`, the next left image, which shows what moves together.

    Without it the first outline is a draft, which the first step replaces. `corrected` is the target whose place
    this one takes, and which it learns from.
    """

    def __init__(
        self,
        id: int,
        frame: Frame,
        mark: Mark,
        later: Array | None,
        config: TrackerConfig,
        observer: Observer,
        corrected: "Target | None",
    ) -> None:
        self._id, self._observer, self._failure = id, observer, ""
        self._framing = None if mark.box is None else Box(*map(float, mark.box)).intersection(Box(0, 0, *frame.size))
        self._draft: tuple[Frame, Outliner | Given, Legacy | None] | None = None
        if config.method == "dictionary":
            box = self._framing or Box.of_mask(outliner_for(frame, mark, config.seed).mask())
            assert box is not None
            self._track: Track = DictionaryTrack(id, frame, box, config)
        elif config.method == "segmentation":
            self._track = PaperTrack(id, frame, outliner_for(frame, mark, config.seed).mask(later), config, observer)
        else:
            outliner, earlier = outliner_for(frame, mark, config.seed), corrected and corrected._track
            legacy = earlier.legacy() if isinstance(earlier, CombinedTrack) else None
            self._track = self._combined_track(frame, outliner, legacy, later, config)
            if later is None and mark.mask is None:
                self._draft = deepcopy(frame), outliner, legacy
        self.estimate = self._track.estimate

    def step(self, frame: Frame, company: Company, config: TrackerConfig, objects: int) -> None:
        """`objects` is how many share the frame's time. A failure costs this object alone, which is then lost."""
        try:
            if draft := self._draft:
                self._draft = None
                self._track = self._combined_track(*draft, frame.left, config)
            self._track.step(frame, company, _budgeted(objects, has_depth(frame), config))
            self.estimate = self._track.estimate
        except Exception as error:
            failure = f"the tracker failed on this object: {error!r}"
            if failure != self._failure:
                logging.getLogger("segtrack_ros").exception("object %d: %s", self._id, failure)
            self.lose()
            self._failure = failure
            self.estimate = Estimate.hidden(self._id, State.LOST, self.estimate.tracked.extent, failure)

    def lose(self) -> None:
        self._draft = None
        self._track.lose()
        self.estimate = self._track.estimate

    def _combined_track(
        self,
        frame: Frame,
        outliner: Outliner | Given,
        legacy: Legacy | None,
        later: Array | None,
        config: TrackerConfig,
    ) -> Track:
        mask = outliner.mask(None if later is None else without_dots(later))
        return CombinedTrack(
            self._id, frame, Start(mask, outliner.expected_overlap, self._framing, legacy), config, self._observer
        )


@lru_cache(maxsize=4)
def _budgeted(objects: int, with_depth: bool, config: TrackerConfig) -> TrackerConfig:
    """Smaller windows and rarer learning pay for several objects, and for stereo matching."""
    window, learner = config.window, config.learner
    scale = max(objects**-window.sharing, MIN_WINDOW_SHARE) ** 0.5
    side = window.side * scale * (window.with_depth**0.5 if with_depth else 1)
    return replace(
        config,
        window=replace(window, side=max(round(side), 64), zoom=max(window.zoom * scale, 0.25)),
        learner=replace(learner, interval=min(learner.interval * (2 if objects > 2 else 1), 64)),
    )
