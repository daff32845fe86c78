"""What waits for the tracking thread."""

import threading
from collections import deque
from collections.abc import Callable

from segtrack_ros.core.errors import InputError
from segtrack_ros.node.input.capture import ReceivedCapture

Job = Callable[[], None]

_MOST_JOBS = 100


class Inbox:
    """Frames and jobs, put by one thread and taken by another. Neither waits behind a backlog of the other."""

    def __init__(self, every_frame: bool) -> None:
        self._every_frame = every_frame
        self._captures: deque[ReceivedCapture] = deque()
        self._jobs: deque[Job] = deque()
        self._nbytes = 0
        self._closed = False
        self._changed = threading.Condition()
        self.newest_stamp = 0

    def __len__(self) -> int:
        """The frames that wait."""
        return len(self._captures)

    def put(self, captures: list[ReceivedCapture], max_bytes: int) -> int:
        """Returns how many of the oldest frames had to make room."""
        with self._changed:
            self._captures.extend(captures)
            self._nbytes += sum(capture.nbytes for capture in captures)
            self.newest_stamp = captures[-1].stamp
            waiting = len(self._captures)
            while self._nbytes > max_bytes and len(self._captures) > 1:
                self._pop()
            self._changed.notify()
            return waiting - len(self._captures)

    def put_job(self, job: Job) -> None:
        with self._changed:
            if len(self._jobs) >= _MOST_JOBS:
                raise InputError(f"the node is busy: {_MOST_JOBS} requests wait already")
            self._jobs.append(job)
            self._changed.notify()

    def take(self, wait: bool = True) -> tuple[list[ReceivedCapture], Job | None] | None:
        """All frames, or with `every_frame` the oldest, and the oldest job. None once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._captures or self._jobs or self._closed or not wait)
            if self._closed and not self._jobs:
                return None
            count = min(len(self._captures), 1) if self._every_frame else len(self._captures)
            return [self._pop() for _ in range(count)], self._jobs.popleft() if self._jobs else None

    def close(self) -> None:
        """Frames that wait are dropped. Jobs are still handed out, since somebody waits for their answers."""
        with self._changed:
            self._closed = True
            self._captures.clear()
            self._nbytes = 0
            self._changed.notify()

    def _pop(self) -> ReceivedCapture:
        capture = self._captures.popleft()
        self._nbytes -= capture.nbytes
        return capture
