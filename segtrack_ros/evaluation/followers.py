"""The tracker and OpenCV's CSRT, timed behind one interface."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State, TrackedObject, TrackResult
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.deep import load_network

CSRT = "CSRT"


@dataclass(frozen=True)
class Contender:
    """A configuration to score. Those that share a label, such as one configuration's seeds, are averaged."""

    label: str
    config: TrackerConfig
    weights: Path | None = None

    @classmethod
    def csrt(cls, threads: int) -> "Contender":
        _create_csrt()
        return cls(CSRT, TrackerConfig(threads=threads))

    def follower(self) -> "Follower":
        return CsrtFollower(self.config.threads) if self.label == CSRT else TrackerFollower(self)


@dataclass
class Times:
    """Milliseconds of each step. The first step also learns the object."""

    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    stages: list[dict[str, float]] = field(default_factory=list)

    @contextmanager
    def step(self) -> Iterator[None]:
        cpu, wall = time.process_time(), time.perf_counter()
        yield
        self.wall.append(1000 * (time.perf_counter() - wall))
        self.cpu.append(1000 * (time.process_time() - cpu))


class TrackerFollower:
    turn = nullcontext

    def __init__(self, contender: Contender) -> None:
        self._tracker = ready_tracker(contender)
        self.times = Times()

    def start(self, frame: Frame, marks: list[Mark], boxes: dict[int, Box]) -> TrackResult:
        with self.times.step():
            return self._tracker.step(frame, marks)

    def step(self, frame: Frame) -> TrackResult:
        with self.times.step():
            result = self._tracker.step(frame)
        self.times.stages.append(dict(self._tracker.stage_ms))
        return result


def ready_tracker(contender: Contender) -> Tracker:
    """A new tracker whose kernels are compiled, so that no frame's time includes that."""
    return Tracker(contender.config, network=_warmed_up_network(contender))


@cache
def _warmed_up_network(contender: Contender) -> Any:
    config = contender.config
    network = load_network(contender.weights, threads=config.threads, download=True) if config.needs_network else None
    Tracker(config, network=network).warm_up()
    return network


class CsrtFollower:
    """One CSRT an object, from its true box whatever the tracker starts from. Its mask is its filled box."""

    def __init__(self, threads: int) -> None:
        self._threads = threads
        self.times = Times()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """CSRT may use as many threads as the tracker, however the tracker has set OpenCV's."""
        before = cv2.getNumThreads()
        cv2.setNumThreads(self._threads)
        try:
            yield
        finally:
            cv2.setNumThreads(before)

    def start(self, frame: Frame, marks: list[Mark], boxes: dict[int, Box]) -> TrackResult:
        self._boxes = {label: box.intersection(Box(0, 0, *frame.size)) for label, box in boxes.items()}
        self._csrts = {label: _create_csrt() for label in boxes}
        with self.times.step():
            for label, box in self._boxes.items():
                try:
                    self._csrts[label].init(frame.left, tuple(round(value) for value in box))
                except cv2.error:
                    raise InputError(f"CSRT cannot start from the box {tuple(box)}") from None
        return self._result(frame, dict.fromkeys(boxes, True))

    def step(self, frame: Frame) -> TrackResult:
        with self.times.step():
            found = {label: self._update(label, frame) for label in self._csrts}
        return self._result(frame, found)

    def _update(self, label: int, frame: Frame) -> bool:
        try:
            is_found, box = self._csrts[label].update(frame.left)
        except cv2.error:  # it raises once its box has left the image
            return False
        if is_found:
            self._boxes[label] = Box(*box)
        return is_found

    def _result(self, frame: Frame, found: dict[int, bool]) -> TrackResult:
        labels, objects = np.zeros(frame.left.shape[:2], np.uint8), []
        for label, box in self._boxes.items():
            if found[label]:
                labels[box.slices()] = label
            state = State.TRACKING if found[label] else State.LOST
            objects.append(TrackedObject(label, state, float(found[label]), Box.of_mask(labels == label), box))
        return TrackResult(frame.stamp, labels, tuple(objects), self.times.wall[-1])


Follower = TrackerFollower | CsrtFollower


def _create_csrt() -> Any:
    create = getattr(cv2, "TrackerCSRT_create", None)
    if create is None:
        raise InputError(
            "this OpenCV has no CSRT: uninstall opencv-python-headless, then install opencv-contrib-python-headless"
        )
    return create()
