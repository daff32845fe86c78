"""Settings of the process's allocator and garbage collector, for an even frame time in little memory."""

import ctypes
import gc

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # from malloc.h


def keep_freed_memory() -> None:
    """Otherwise glibc hands each image's buffers back to the kernel, and faults them in again for the next."""
    _glibc("mallopt", _M_MMAP_THRESHOLD, 32 << 20)
    _glibc("mallopt", _M_TRIM_THRESHOLD, 64 << 20)


def settle_after_loading() -> None:
    """Give back what loading the kernels left free, and keep their objects out of the collector's sight.

    A full collection that goes through them takes two frames' time.
    """
    gc.unfreeze()  # what an earlier configuration left behind
    gc.collect()
    gc.freeze()
    _glibc("malloc_trim", 0)


def _glibc(name: str, *arguments: int) -> None:
    if function := getattr(ctypes.CDLL(None), name, None):
        function(*arguments)
