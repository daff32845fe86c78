"""Reads the tables of ground truth."""

import csv
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.clip import Truth

_DRIVE_TYPES = ("Car", "Cyclist")
_MIN_START_HEIGHT = 25


def read_boxes(path: Path) -> list[Truth]:
    """OTB's lines of 1-based x, y, w, h, as 0-based boxes. NaN says that the object is absent; no area, unlabelled."""
    truths = []
    for number, line in enumerate(_lines(path), 1):
        with _at_line(path, number, "four numbers x, y, w, h"):
            x, y, w, h = map(float, line.replace(",", " ").split())
        if not math.isfinite(x + y + w + h):
            truths.append(Truth(is_in_view=False))
        else:
            truths.append(Truth(Box(x - 1, y - 1, w, h)) if w > 0 and h > 0 else Truth(is_scored=False))
    return truths


def read_depths(path: Path, frames: int) -> list[float | None]:
    """The column pos_z of a table with one row a frame."""
    depths = []
    for number, row in enumerate(csv.DictReader(_lines(path)), 2):
        with _at_line(path, number, "a column pos_z in metres"):
            depths.append(float(row["pos_z"]) if row["pos_z"] else None)
    if len(depths) != frames:
        raise InputError(f"{path} has {len(depths)} rows for {frames} masks")
    return depths


def read_drive_objects(path: Path) -> dict[str, dict[int, Truth]]:
    """Each car's and cyclist's truth by frame, from the first in which it is unoccluded and 25 pixels tall."""
    objects: dict[str, dict[int, Truth]] = {}
    for number, row in enumerate(csv.DictReader(_lines(path), delimiter="\t"), 2):
        with _at_line(path, number, "the columns frame, id, type, occlusion, x0, y0, x1, y1 and Z"):
            x0, y0, x1, y1, depth = (float(row[column]) for column in ("x0", "y0", "x1", "y1", "Z"))
            label = f"{row['type'].lower()}{row['id']}"
            can_start = row["type"] in _DRIVE_TYPES and int(row["occlusion"]) == 0 and y1 - y0 >= _MIN_START_HEIGHT
            if can_start or label in objects:
                objects.setdefault(label, {})[int(row["frame"])] = Truth(Box(x0, y0, x1 - x0, y1 - y0), depth=depth)
    return {label: truths for label, truths in objects.items() if len(truths) > 1}


def _lines(path: Path) -> list[str]:
    return path.read_text("utf-8-sig", "replace").rstrip().splitlines()


@contextmanager
def _at_line(path: Path, number: int, expected: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError):
        raise InputError(f"{path}, line {number}: expected {expected}") from None
