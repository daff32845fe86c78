"""The tracker: frames and marks in, masks and positions out."""

import time
from collections.abc import Iterable, Iterator
from dataclasses import replace

import cv2
from threadpoolctl import threadpool_limits

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import DEFAULT_PERIOD, Frame
from segtrack_ros.core.limits import MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline.first_mask import outliner_for
from segtrack_ros.core.result import State, TrackResult
from segtrack_ros.core.segmentation.observation import Network
from segtrack_ros.core.segmentation.observer import Observer
from segtrack_ros.core.tracks.estimate import Company, Estimate, share_out
from segtrack_ros.core.tracks.rehearsal import rehearsal
from segtrack_ros.core.tracks.target import Target
from segtrack_ros.core.workers import Workers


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
        self._targets: dict[int, Target] = {}
        self._searcher = 0  # lost objects take turns, so that many cost no more than one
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
        return tuple(sorted(self._targets))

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
        followed = [id for id in self.ids if id not in marked]
        lost = [id for id in followed if self._targets[id].estimate.tracked.state is State.LOST]
        self._searcher = min(lost, key=lambda id: (id <= self._searcher, id), default=0)
        company = {id: Company(self._visible_beside(id), id == self._searcher or id not in lost) for id in followed}
        objects = max(len(self._targets) - len(lost), 1)
        self._workers.map(lambda id: self._targets[id].step(frame, company[id], self._config, objects), followed)
        for id, mark in marked.items():
            self._targets[id] = self._new_target(id, frame, mark)
        self._frame = frame
        return self._publish(began)

    def add(self, mark: Mark, drawn_on: Frame | None = None, since: Iterable[Frame] | None = None) -> int:
        """Start or correct an object, and return its id. `result` then includes it.

        drawn_on: the frame that was marked, by default the newest.
        since: the frames after it, up to the newest, to catch up through. Without them the object is searched for.
        """
        frame = drawn_on or self._frame
        if frame is None:
            raise InputError("there is no frame to mark yet")
        (id,) = self._with_ids([mark], frame)
        for _ in self.add_gradually(replace(mark, id=id), frame, since):
            pass
        return id

    def add_gradually(self, mark: Mark, drawn_on: Frame, since: Iterable[Frame] | None) -> Iterator[None]:
        """`add` for a mark that has an id, with a pause after each older frame, in which `step` may be called.

        `since` is read as needed, so it can go on to frames that come meanwhile. Nothing changes until the end.
        """
        began = time.perf_counter()
        if mark.id is None:
            raise InputError("a mark that is added gradually needs an id")
        self._with_ids([mark], drawn_on)
        target, reached = None, drawn_on
        for reached in since or ():
            target = target or self._new_target(mark.id, drawn_on, mark, reached.left)
            target.step(reached, Company(), self._config, len({*self._targets, mark.id}))
            if not self._is_newest(reached):
                spent = time.perf_counter() - began
                yield
                began = time.perf_counter() - spent
        self._with_ids([mark], drawn_on)  # other objects may have taken the last free place
        target = target or self._new_target(mark.id, drawn_on, mark)
        if not self._is_newest(reached) or (since is None and drawn_on is not self._frame):
            target.lose()
        self._targets[mark.id] = target
        self._republish(began)

    def remove(self, id: int) -> None:
        if id not in self._targets:
            raise InputError(f"no object has id {id}; the ids are: {', '.join(map(str, self.ids)) or 'none'}")
        del self._targets[id]
        self._republish(time.perf_counter())

    def reset(self) -> None:
        """Forget every object."""
        self._targets.clear()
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
        taken = {*self._targets, *named}
        if len(taken) + len(marks) - len(named) > MAX_OBJECTS:
            raise InputError(f"at most {MAX_OBJECTS} objects can be tracked at once")
        for mark in marks:
            mark.check(*frame.size)
        free = (id for id in range(1, MAX_OBJECT_ID + 1) if id not in taken)
        return {mark.id or next(free): mark for mark in marks}

    def _new_target(self, id: int, frame: Frame, mark: Mark, later: Array | None = None) -> Target:
        return Target(
            id, frame, mark, later, self._config, Observer(self._workers, self._network), self._targets.get(id)
        )

    def _is_newest(self, frame: Frame) -> bool:
        return self._frame is not None and (frame.stamp, frame.size) == (self._frame.stamp, self._frame.size)

    def _visible_beside(self, id: int) -> list[Estimate]:
        others = (target.estimate for other_id, target in self._targets.items() if other_id != id)
        return [other for other in others if other.tracked.state is State.TRACKING]

    def _republish(self, began: float) -> None:
        if self._frame is not None:
            self._publish(began)

    def _publish(self, began: float) -> TrackResult:
        assert self._frame is not None
        estimates = [self._targets[id].estimate for id in self.ids]
        labels, objects = share_out(estimates, self._frame.size)
        patches = tuple(estimate.patch for estimate in estimates if estimate.patch is not None)
        self.result = TrackResult(self._frame.stamp, labels, objects, 1e3 * (time.perf_counter() - began), patches)
        return self.result


def preview(frame: Frame, mark: Mark, config: TrackerConfig) -> Array:
    """H x W bools: the mask that a mark would start with."""
    mark.check(*frame.size)
    return outliner_for(frame, mark, config.seed).mask()
