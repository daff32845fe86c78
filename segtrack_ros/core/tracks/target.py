"""One marked object, and the track that the configured method follows it with."""

from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.stereo import has_depth
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner
from segtrack_ros.core.outline.first_mask import Given, outliner_for
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.tracks.combined import CombinedTrack
from segtrack_ros.core.tracks.dictionary import DictionaryTrack
from segtrack_ros.core.tracks.estimate import Estimate, Track
from segtrack_ros.core.tracks.paper import PaperTrack

MIN_WINDOW_SHARE = 0.3


class Target:
    """A box or strokes are outlined best with `later`, the next left image, which shows what moves together.

    Without it the first outline is a draft, which the first step replaces.
    """

    def __init__(
        self,
        id: int,
        frame: Frame,
        mark: Mark,
        later: Array | None,
        config: TrackerConfig,
        observer: Observer,
    ) -> None:
        self._id, self._observer = id, observer
        self._framing = None if mark.box is None else Box(*map(float, mark.box)).intersection(Box(0, 0, *frame.size))
        self._draft: tuple[Frame, Outliner | Given] | None = None
        if config.method == "dictionary":
            box = self._framing or Box.of_mask(outliner_for(frame, mark, config.seed).mask())
            assert box is not None
            self._track: Track = DictionaryTrack(id, frame, box, config)
        else:
            outliner = outliner_for(frame, mark, config.seed)
            self._track = self._segmenting_track(frame, outliner.mask(later), config)
            if later is None and mark.mask is None and config.method == "combined":
                self._draft = deepcopy(frame), outliner

    @property
    def estimate(self) -> Estimate:
        return self._track.estimate

    def step(self, frame: Frame, others: list[Box], config: TrackerConfig, objects: int) -> None:
        """`others` are the extents of the other visible objects; `objects` is how many share the frame's time."""
        if self._draft is not None:
            marked, outliner = self._draft
            self._track, self._draft = self._segmenting_track(marked, outliner.mask(frame.left), config), None
        self._track.step(frame, others, _budgeted(objects, has_depth(frame), config))

    def lose(self) -> None:
        self._draft = None
        self._track.lose()

    def _segmenting_track(self, frame: Frame, mask: Array, config: TrackerConfig) -> Track:
        if config.method == "segmentation":
            return PaperTrack(self._id, frame, mask, config, self._observer)
        return CombinedTrack(self._id, frame, mask, self._framing, config, self._observer)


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
