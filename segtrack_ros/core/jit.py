"""The decorator for every Numba kernel."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fast-math but the assumptions that NaN and infinity never occur: NaN marks unknown values.
_FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}

# Indexing with an unsigned number skips the check for negative ones, which lets a loop be vectorised.
unsigned = cast(Callable[[Any], int], np.uint64)


def kernel(function: Function) -> Function:
    """Compile on first call, cache on disk, and release the GIL while running.

    The cache notices changes in the kernel's own file only, so keep the kernels and constants it uses there.
    """
    compiled = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    with suppress(RuntimeError):  # no folder is writable: compile on every start
        compiled.enable_caching()
    return cast(Function, compiled)
