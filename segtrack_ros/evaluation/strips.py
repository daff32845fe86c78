"""Pictures of the runs that went worst."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.result import TrackResult
from segtrack_ros.drawing.overlay import draw_box, draw_caption, draw_overlay
from segtrack_ros.evaluation.clip import Clip, Truth
from segtrack_ros.evaluation.followers import Contender, ready_tracker
from segtrack_ros.evaluation.runner import Run
from segtrack_ros.recordings.whole_files import write_whole

_ROWS, _COLUMNS, _TILE_WIDTH = 2, 4, 480
_WHITE = 255, 255, 255
_GOOD, _BAD = ("J", "J_in_view", "found", "inside"), ("wrong", "off_object")


def worst_clips(runs: Sequence[Run], count: int) -> set[str]:
    """The names of the `count` worst, in each trial if they are staged. A clip counts as its worst object."""
    names: dict[str, dict[str, None]] = defaultdict(dict)
    for run in sorted(runs, key=_merit):
        names[run.trial][run.clip] = None
    return {name for ranked in names.values() for name in list(ranked)[:count]}


def _merit(run: Run) -> float:
    good = next((run.scores[name] for name in _GOOD if name in run.scores), 1.0)
    return good - sum(run.scores.get(name, 0) for name in _BAD)


def write_strip(folder: Path, clip: Clip, contender: Contender, start: str | None) -> None:
    """Track the clip again, which gives the same result, and show evenly spaced frames with the truth in white."""
    tracker, tiles = ready_tracker(contender), {}
    shown = np.linspace(0, clip.length - 1, _ROWS * _COLUMNS).round().astype(int).tolist()
    for index, (frame, marks, truth) in enumerate(clip.steps(start)):
        result = tracker.step(frame, marks)
        if index in shown:
            tiles[index] = _tile(frame.left, result, truth, index)
    strip = np.vstack([np.hstack([tiles[index] for index in row]) for row in np.reshape(shown, (_ROWS, _COLUMNS))])
    write_whole(folder / f"{clip.name.replace('/', '.')}.png", cv2.imencode(".png", strip)[1].tobytes())


def _tile(image: Array, result: TrackResult, truth: Truth, index: int) -> Array:
    canvas = draw_overlay(image, result)
    if truth.mask is not None:
        contours = cv2.findContours(truth.mask.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)[0]
        cv2.drawContours(canvas, contours, -1, _WHITE)
    elif truth.box:
        draw_box(canvas, truth.box, _WHITE)
    height, width = canvas.shape[:2]
    draw_caption(canvas, f"step {index}", (0, height), _WHITE)
    return cv2.resize(canvas, (_TILE_WIDTH, max(height * _TILE_WIDTH // width, 1)), interpolation=cv2.INTER_AREA)
