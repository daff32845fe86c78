"""Things that went wrong just now, for the log and the diagnostics."""

import logging
import re
import threading
import time
from collections.abc import Callable

_SHOWN_FOR = 5.0  # seconds


class Throttle:
    """Lets a text through once in `period` seconds. Texts that differ only in their numbers count as the same."""

    def __init__(self, period: float) -> None:
        self._period = period
        self._passed: dict[str, float] = {}

    def passes(self, text: str, now: float) -> bool:
        self._passed = {kind: when for kind, when in self._passed.items() if now - when < self._period}
        kind = re.sub(r"[-+]?\d[\d.]*", "", text)
        if kind in self._passed:
            return False
        self._passed[kind] = now
        return True


class Notices:
    """Logs each kind of trouble at most once in a few seconds, and remembers it for as long. Thread-safe."""

    def __init__(self, log: Callable[[str], object]) -> None:
        self._log = log
        self._throttle = Throttle(_SHOWN_FOR)
        self._recent: list[tuple[float, str]] = []
        self._lock = threading.Lock()

    def report(self, text: str, details: str = "") -> None:
        """The details go to the log alone."""
        with self._lock:
            now = time.monotonic()
            if self._throttle.passes(text, now):
                self._recent.append((now, text))
                self._log(f"{text}\n{details}".rstrip())

    def clear(self) -> None:
        with self._lock:
            self._throttle, self._recent = Throttle(_SHOWN_FOR), []

    def recent(self) -> list[str]:
        with self._lock:
            now = time.monotonic()
            self._recent = [(when, text) for when, text in self._recent if now - when < _SHOWN_FOR]
            return [text for _, text in self._recent]


class NoticeHandler(logging.Handler):
    """Makes notices of Python's log records, which is how the tracker tells of an object that failed."""

    def __init__(self, notices: Notices) -> None:
        super().__init__(logging.WARNING)
        self._notices = notices

    def emit(self, record: logging.LogRecord) -> None:
        text, _, details = self.format(record).partition("\n")
        self._notices.report(text, details)
