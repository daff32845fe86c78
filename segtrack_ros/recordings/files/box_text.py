"""A box as people type it."""

import math
import re

from segtrack_ros.core.errors import InputError


def parse_box(text: str) -> tuple[float, float, float, float]:
    """X,Y,W,H. Spaces or tabs may stand for the commas, and brackets may surround it."""
    try:
        x, y, w, h = map(float, re.split(r"\s*[,;]\s*|\s+", text.strip("()[] \t\r\n")))
    except ValueError:
        raise InputError(f"a box is four numbers, X,Y,W,H, not {text!r}") from None
    if not (math.isfinite(x + y + w + h) and min(w, h) > 0):
        raise InputError(f"a box is X,Y,W,H with positive W and H, not {text!r}")
    return x, y, w, h
