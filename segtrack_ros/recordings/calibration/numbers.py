"""The numbers of a calibration file, checked."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from segtrack_ros.camera.calibration import Numbers
from segtrack_ros.core.errors import InputError

DISTORTION_LENGTHS = (0, 4, 5, 8, 12, 14)


def numbers(content: Mapping[Any, Any], key: str, *lengths: int) -> Numbers:
    """From one number, nested lists, or a matrix with its `data`."""
    if key not in content:
        raise InputError(f"{key} is missing")
    entry = content[key]
    try:
        values = tuple(np.array(entry["data"] if isinstance(entry, dict) else entry, float).ravel().tolist())
    except (KeyError, TypeError, ValueError):
        wanted = "have `data`, a list of numbers" if isinstance(entry, dict) else f"hold numbers, not {entry!r:.60}"
        raise InputError(f"{key} must {wanted}") from None
    if len(values) not in lengths:
        raise InputError(f"{key} has {len(values)} numbers instead of {' or '.join(map(str, lengths))}")
    if not all(map(math.isfinite, values)):
        raise InputError(f"{key} holds a number that is not finite")
    return values


def pixels(value: object, key: str) -> int:
    if not re.fullmatch(r"[0-9]{1,6}(\.0*)?", str(value)):
        raise InputError(f"{key} must be a whole number of pixels, not {value!r:.60}")
    return int(float(str(value)))


def size(content: Mapping[Any, Any], key: str) -> tuple[int, int]:
    width, height = (pixels(side, key) for side in numbers(content, key, 2))
    return width, height
