"""The tracking thread. It alone touches the tracker, so that reading images and answering never wait for it."""

import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

from segtrack_ros.node.health.notices import Notices
from segtrack_ros.node.health.progress import Progress
from segtrack_ros.node.inbox import Inbox
from segtrack_ros.node.input.capture import MEGABYTE, ReceivedCapture
from segtrack_ros.node.marks.targets import Targets
from segtrack_ros.node.outputs import Outputs
from segtrack_ros.node.parameters import Parameters

T = TypeVar("T")

# With no target and no listener, a frame is decoded only this often, in seconds: enough to report bad input.
_IDLE_PERIOD = 1.0


class Worker:
    def __init__(
        self, targets: Targets, outputs: Outputs, parameters: Parameters, notices: Notices, clock: Callable[[], int]
    ) -> None:
        """`clock` gives ROS time in nanoseconds."""
        self.targets = targets
        self.inbox = Inbox(parameters.settings.every_frame)
        self.progress = Progress(objects=targets.tracker.result.objects if targets.tracker.result else ())
        self._outputs, self._parameters, self._notices, self._clock = outputs, parameters, notices, clock
        self._last_step = -_IDLE_PERIOD
        self._published = targets.current  # the last frame whose result went out
        self._thread = threading.Thread(target=self._run, name="tracking", daemon=True)
        self._thread.start()

    def deliver(self, captures: list[ReceivedCapture]) -> None:
        settings = self._parameters.settings
        megabytes = settings.backlog_megabytes if settings.every_frame else settings.history_megabytes
        overflow = self.inbox.put(captures, megabytes * MEGABYTE)
        self.progress.overflowed += overflow
        if overflow and settings.every_frame:
            self._notices.report(
                f"Dropping frames: more than {megabytes} MB wait. Play the bag slower, or raise backlog_megabytes"
            )

    def submit(self, change: Callable[[Targets], T]) -> "Future[T]":
        """Make a change to the targets on the newest frame, and publish that frame again to show it."""
        future: Future[T] = Future()

        def job() -> None:
            self._advance()
            self._release()
            try:
                outcome = change(self.targets)
            except Exception as error:
                future.set_exception(error)
                return
            self._publish_or_hold()
            future.set_result(outcome)

        self.inbox.put_job(job)
        return future

    def close(self) -> None:
        self.inbox.close()
        self._thread.join()

    def _run(self) -> None:
        while (work := self.inbox.take(wait=not self.targets.catching_up)) is not None:
            captures, job = work
            with self._surviving("a frame"):
                self._receive(captures)
            if job is not None:
                job()
            self._catch_up()

    def _receive(self, captures: list[ReceivedCapture]) -> None:
        settings, history = self._parameters.settings, self.targets.history
        for capture in captures:
            history.append(capture, settings.history_seconds, settings.history_megabytes * MEGABYTE)
        self.progress.history_span, self.progress.history_bytes = history.span, history.nbytes
        if captures and (self.targets or time.monotonic() - self._last_step > _IDLE_PERIOD or self._outputs.wanted()):
            self.progress.skipped += len(captures) - 1
            self._release()
            self._advance()

    def _advance(self) -> None:
        self._last_step = started = time.monotonic()
        with self._surviving("a frame"):
            if self.targets.tracker.config is not self._parameters.config:
                self.targets.tracker.config = self._parameters.config
            if self.targets.advance() and self.targets.current is not None:
                self._publish_or_hold()
                capture, now = self.targets.current.capture, time.monotonic()
                self.progress.note_frame(now - started, now - capture.arrived, self._clock() - capture.stamp)

    def _catch_up(self) -> None:
        """One older frame, between the new ones. With `every_frame` all, so that no result depends on timing."""
        while self.targets.catching_up:
            if self.targets.catch_up() and (not self.targets.catching_up or self._published is self.targets.current):
                self._publish()
            if not self._parameters.settings.every_frame:
                return

    def _publish_or_hold(self) -> None:
        """A result waits for marks that are catching up, but only until the next frame or request releases it."""
        if not self.targets.catching_up:
            self._publish()

    def _release(self) -> None:
        if self._published is not self.targets.current:
            self._publish()

    def _publish(self) -> None:
        decoded = self._published = self.targets.current
        if decoded is not None and (result := self.targets.tracker.result) is not None:
            with self._surviving("a frame's outputs"):
                result = decoded.as_received(result)
                self.progress.objects, self.progress.geometry_problem = result.objects, decoded.problem
                self._outputs.publish(decoded, result, self._parameters.settings.pose_id)

    @contextmanager
    def _surviving(self, what: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._notices.report(f"Skipped {what} after an internal error: {error!r}", traceback.format_exc())
