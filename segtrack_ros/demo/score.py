"""How well a run followed the scene."""

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.demo.scene import Shot
from segtrack_ros.evaluation.measures import jaccard


class Score:
    """Takes three frames or more, in order. As in DAVIS, the first and the last do not count."""

    def __init__(self) -> None:
        self._overlaps: list[float] = []
        self._seconds: list[float] = []
        self._ids: list[int] = []

    def add(self, shot: Shot, labels: Array, seconds: float) -> None:
        self._ids = self._ids or list(shot.positions)
        self._overlaps.append(float(np.mean([jaccard(labels == one, shot.labels == one) for one in self._ids])))
        self._seconds.append(seconds)

    def lines(self, timed: str) -> str:
        """`timed` says what the seconds were spent on."""
        return (
            f"J against the scene's truth: {np.mean(self._overlaps[1:-1]):.3f} over {len(self._overlaps)} frames\n"
            f"frame rate: {1 / np.mean(self._seconds[1:-1]):.1f} a second ({timed})"
        )
