"""Reading and writing beside the tracker, each in a thread that runs at most a few frames apart."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")
_FRAMES_APART = 2


@contextmanager
def read_ahead(items: Iterator[T]) -> Iterator[Iterator[T]]:
    """The same items, none of which may be None. An error is raised in its place in the order."""
    pool = ThreadPoolExecutor(1, "segtrack-read")

    def read() -> T | None:
        return next(items, None)

    def in_order() -> Iterator[T]:
        pending = deque(pool.submit(read) for _ in range(_FRAMES_APART))
        while (item := pending.popleft().result()) is not None:
            pending.append(pool.submit(read))
            yield item

    try:
        yield in_order()
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def write_behind(write: Callable[..., None]) -> Iterator[Callable[..., None]]:
    """A function that queues calls of `write`. All are made before leaving, up to the first that fails."""
    pending: deque[Future[None]] = deque()

    def write_after(previous: Future[None] | None, *arguments: Any) -> None:
        if previous:
            previous.result()
        write(*arguments)

    def queue(*arguments: Any) -> None:
        pending.append(pool.submit(write_after, pending[-1] if pending else None, *arguments))
        if len(pending) > _FRAMES_APART:
            pending.popleft().result()

    try:
        with ThreadPoolExecutor(1, "segtrack-write") as pool:
            yield queue
    finally:
        if pending:
            pending[-1].result()
