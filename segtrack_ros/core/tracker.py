"""The tracker: frames and marks in, masks and positions out."""

import time
from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from functools import lru_cache

import cv2
from threadpoolctl import threadpool_limits

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.estimate import Track, share_out
from segtrack_ros.core.first_mask import first_mask
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.limits import MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.mask_track import MaskTrack
from segtrack_ros.core.observation import Network
from segtrack_ros.core.plain_track import PlainTrack
from segtrack_ros.core.rehearsal import rehearsal
from segtrack_ros.core.result import State, TrackResult
from segtrack_ros.core.stereo import has_depth
from segtrack_ros.core.template_track import TemplateTrack
from segtrack_ros.core.workers import Workers

DEFAULT_PERIOD = 1 / 30
MIN_WINDOW_SHARE = 0.3


class Tracker:
    """Follows marked objects from frame to frame. Not thread-safe.

    `network` is what the `deep` preset needs, from `segtrack_ros.deep.load_network`.
    """

    def __init__(self, config: TrackerConfig | None = None, network: Network | None = None) -> None:
        self._config = config or TrackerConfig()
        if self._config.needs_network and network is None:
            raise InputError("this configuration needs a network: pass network=segtrack_ros.deep.load_network()")
        self._network = network if self._config.needs_network else None
        # The libraries' own pools lose time on arrays this small; the threads go to whole stages instead.
        cv2.setNumThreads(1)
        threadpool_limits(1)
        self._workers = Workers(self._config.threads)
        self._tracks: dict[int, Track] = {}
        self._drafts: dict[int, tuple[Frame, Mark]] = {}  # boxes and strokes that wait for a second frame
        self._frame: Frame | None = None
        self.result: TrackResult | None = None

    @property
    def config(self) -> TrackerConfig:
        """Assign a changed copy to tune while tracking."""
        return self._config

    @config.setter
    def config(self, config: TrackerConfig) -> None:
        for (name, old, rule), (_, new, _) in zip(self._config.entries(), config.entries(), strict=True):
            if rule.fixed and old != new:
                raise InputError(f"{name} cannot change once the tracker exists")
        self._config = config

    @property
    def ids(self) -> tuple[int, ...]:
        return tuple(sorted(self._tracks))

    @property
    def stage_ms(self) -> dict[str, float]:
        """The last step's time in each stage. Stages on different threads overlap."""
        return self._workers.stage_ms

    def step(self, frame: Frame | Array, marks: Iterable[Mark] = ()) -> TrackResult:
        """Follow every object into the next frame, and start or correct those marked on it.

        A bare image is taken to come a thirtieth of a second after the last frame.
        """
        began = time.perf_counter()
        if not isinstance(frame, Frame):
            frame = Frame(frame, stamp=self._frame.stamp + DEFAULT_PERIOD if self._frame else 0.0)
        self._workers.stage_ms = {}
        marked = self._with_ids(list(marks), frame)
        extents = {id: self._extents_beside(id) for id in self._tracks if id not in marked}
        self._workers.map(lambda id: self._advance(id, frame, extents[id]), list(extents))
        for id, mark in marked.items():
            self._start(id, frame, mark)
        self._frame = frame
        return self._publish(began)

    def add(self, mark: Mark, drawn_on: Frame | None = None, since: Sequence[Frame] | None = None) -> int:
        """Start or correct an object, and return its id. `result` then includes it.

        drawn_on: the frame that was marked, by default the newest.
        since: the frames after it, up to the newest, to catch up through. Without them the object is searched for.
        """
        began = time.perf_counter()
        frame = drawn_on or self._frame
        if frame is None:
            raise InputError("there is no frame to mark yet")
        (id,) = self._with_ids([mark], frame)
        self._start(id, frame, mark, since[0].left if since else None)
        for later in since or ():
            self._advance(id, later, [])
        reached, newest = since[-1] if since else frame, self._frame
        is_current = newest is not None and (reached.stamp, reached.size) == (newest.stamp, newest.size)
        if not is_current or (since is None and frame is not newest):
            self._drafts.pop(id, None)
            self._tracks[id].lose()
        self._republish(began)
        return id

    def remove(self, id: int) -> None:
        if id not in self._tracks:
            raise InputError(f"no object has id {id}; the ids are: {', '.join(map(str, self.ids)) or 'none'}")
        del self._tracks[id]
        self._drafts.pop(id, None)
        self._republish(time.perf_counter())

    def reset(self) -> None:
        """Forget every object."""
        self._tracks.clear()
        self._drafts.clear()
        self._republish(time.perf_counter())

    def warm_up(self) -> None:
        """Compile or load every kernel now, so that no frame has to wait for that."""
        stand_in = Tracker(self._config, self._network)
        for frame, marks in rehearsal():
            stand_in.step(frame, marks)

    def _with_ids(self, marks: list[Mark], frame: Frame) -> dict[int, Mark]:
        """Check the marks, and give the lowest free ids to those that have none."""
        named = [mark.id for mark in marks if mark.id is not None]
        if len(set(named)) < len(named):
            raise InputError("two marks on one frame have the same id")
        taken = {*self._tracks, *named}
        if len(taken) + len(marks) - len(named) > MAX_OBJECTS:
            raise InputError(f"at most {MAX_OBJECTS} objects can be tracked at once")
        for mark in marks:
            mark.check(*frame.size)
        free = (id for id in range(1, MAX_OBJECT_ID + 1) if id not in taken)
        return {mark.id or next(free): mark for mark in marks}

    def _start(self, id: int, frame: Frame, mark: Mark, later: Array | None = None) -> None:
        """A box or strokes are outlined best with the image that follows, which shows what moves together."""
        self._tracks[id] = self._new_track(id, frame, mark, later)
        self._drafts.pop(id, None)
        if later is None and mark.mask is None and self._config.method == "combined":
            self._drafts[id] = deepcopy((frame, mark))

    def _advance(self, id: int, frame: Frame, others: list[Box]) -> None:
        if draft := self._drafts.get(id):
            self._start(id, *draft, later=frame.left)
        self._tracks[id].config = _budgeted(len(self._tracks), has_depth(frame), self._config)
        self._tracks[id].step(frame, others)

    def _new_track(self, id: int, frame: Frame, mark: Mark, later: Array | None) -> Track:
        framing = None if mark.box is None else Box(*map(float, mark.box)).intersection(Box(0, 0, *frame.size))
        if self._config.method == "dictionary":
            box = framing or Box.of_mask(first_mask(frame, mark, self._config.seed))
            assert box is not None
            return TemplateTrack(id, frame, box, self._config)
        mask = first_mask(frame, mark, self._config.seed, later)
        if self._config.method == "segmentation":
            return PlainTrack(id, frame, mask, self._config, self._workers, self._network)
        return MaskTrack(id, frame, mask, framing, self._config, self._workers, self._network)

    def _extents_beside(self, id: int) -> list[Box]:
        others = (track.estimate.tracked for other_id, track in self._tracks.items() if other_id != id)
        return [other.extent for other in others if other.state is State.TRACKING]

    def _republish(self, began: float) -> None:
        if self._frame is not None:
            self._publish(began)

    def _publish(self, began: float) -> TrackResult:
        assert self._frame is not None
        estimates = [self._tracks[id].estimate for id in self.ids]
        labels, objects = share_out(estimates, self._frame.size)
        patches = tuple(estimate.patch for estimate in estimates if estimate.patch is not None)
        self.result = TrackResult(self._frame.stamp, labels, objects, 1e3 * (time.perf_counter() - began), patches)
        return self.result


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


def preview(frame: Frame, mark: Mark, config: TrackerConfig) -> Array:
    """H x W bools: the mask that a mark would start with."""
    mark.check(*frame.size)
    return first_mask(frame, mark, config.seed)
