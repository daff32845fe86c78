"""The closing summary of a run."""

from collections import Counter, defaultdict
from pathlib import Path

from segtrack_ros.core.result import State, TrackResult


class Summary:
    def __init__(self, expects_position: bool) -> None:
        self.frames = 0
        self._expects_position = expects_position
        self._tracker_ms = 0.0
        self._states: defaultdict[int, Counter[State]] = defaultdict(Counter)
        self._unplaced: Counter[int] = Counter()
        self._first_problems: dict[int, str] = {}

    def add(self, result: TrackResult) -> None:
        self.frames += 1
        self._tracker_ms += result.ms
        for tracked in result.objects:
            self._states[tracked.id][tracked.state] += 1
            if self._expects_position and tracked.state is State.TRACKING and tracked.position is None:
                self._unplaced[tracked.id] += 1
                self._first_problems.setdefault(tracked.id, tracked.position_problem)

    def lines(self, folder: Path, seconds: float) -> list[str]:
        each = (
            f"{1000 * seconds / self.frames:.1f} ms a frame, the tracker's own {self._tracker_ms / self.frames:.1f} ms"
        )
        lines = [f"{self.frames} frame{'s' * (self.frames != 1)} written to {folder} in {seconds:.1f} s ({each})"]
        for label, states in sorted(self._states.items()):
            line = f"object {label}: {states[State.TRACKING]} tracked, {states[State.OCCLUDED]} occluded, "
            line += f"{states[State.LOST]} lost"
            if self._unplaced[label]:
                line += f"; no position in {self._unplaced[label]} tracked (first: {self._first_problems[label]})"
            lines.append(line)
        return lines
