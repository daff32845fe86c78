"""One marked object, and the track that the configured method follows it with."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.depth.disparity import has_depth
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline.first_mask import first_mask
from segtrack_ros.core.segmentation.observation import Network
from segtrack_ros.core.tracks.combined import MaskTrack
from segtrack_ros.core.tracks.dictionary import TemplateTrack
from segtrack_ros.core.tracks.estimate import Estimate, Track
from segtrack_ros.core.tracks.paper import PlainTrack
from segtrack_ros.core.workers import Workers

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
        workers: Workers,
        network: Network | None,
    ) -> None:
        self._id, self._workers, self._network = id, workers, network
        self._framing = None if mark.box is None else Box(*map(float, mark.box)).intersection(Box(0, 0, *frame.size))
        self._draft: tuple[Frame, Callable[[Array], Array]] | None = None
        if config.method == "dictionary":
            box = self._framing or Box.of_mask(first_mask(frame, mark, config.seed)(None))
            assert box is not None
            self._track: Track = TemplateTrack(id, frame, box, config)
        else:
            mask_given = first_mask(frame, mark, config.seed)
            self._track = self._segmenting_track(frame, mask_given(later), config)
            if later is None and mark.mask is None and config.method == "combined":
                self._draft = deepcopy(frame), mask_given

    @property
    def estimate(self) -> Estimate:
        return self._track.estimate

    def step(self, frame: Frame, others: list[Box], config: TrackerConfig, objects: int) -> None:
        """`others` are the extents of the other visible objects; `objects` is how many share the frame's time."""
        if self._draft is not None:
            marked, mask_given = self._draft
            self._track, self._draft = self._segmenting_track(marked, mask_given(frame.left), config), None
        self._track.config = _budgeted(objects, has_depth(frame), config)
        self._track.step(frame, others)

    def lose(self) -> None:
        self._draft = None
        self._track.lose()

    def _segmenting_track(self, frame: Frame, mask: Array, config: TrackerConfig) -> Track:
        if config.method == "segmentation":
            return PlainTrack(self._id, frame, mask, config, self._workers, self._network)
        return MaskTrack(self._id, frame, mask, self._framing, config, self._workers, self._network)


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
