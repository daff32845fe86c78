"""Independent work side by side, and the time that each stage takes."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, TypeVar

T = TypeVar("T")


class Workers:
    """Results never depend on the number of threads: only work that shares nothing is handed over."""

    def __init__(self, threads: int) -> None:
        self._pool = ThreadPoolExecutor(threads - 1, "segtrack") if threads > 1 else None
        self.stage_ms: dict[str, float] = {}

    def start(self, stage: str, function: Callable[..., T], *arguments: Any) -> Callable[[], T]:
        """Begin a call; the returned function gives its result. It runs there if no thread has taken it by then."""

        def run() -> T:
            with self.stage(stage):
                return function(*arguments)

        future: Future[T] | None = self._pool.submit(run) if self._pool else None
        return lambda: run() if future is None or future.cancel() else future.result()

    def map(self, function: Callable[[Any], T], items: list[Any]) -> list[T]:
        """Other threads take items from the front while this one takes them from the back."""
        pending = [self.start("other objects", function, item) for item in items[:-1]]
        results = [function(item) for item in items[-1:]] + [result() for result in reversed(pending)]
        return results[::-1]

    @contextmanager
    def stage(self, name: str) -> Iterator[None]:
        began = time.perf_counter()
        yield
        self.stage_ms[name] = self.stage_ms.get(name, 0.0) + 1e3 * (time.perf_counter() - began)
