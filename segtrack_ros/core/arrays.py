"""The array type. Docstrings give each array's shape and element type, with H x W for an image."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def sigmoid(logits: Any) -> Any:
    """Of an array or a number."""
    return 0.5 + 0.5 * np.tanh(0.5 * logits)
