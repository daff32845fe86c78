"""The array type. Docstrings give each array's shape and element type, with H x W for an image."""

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
