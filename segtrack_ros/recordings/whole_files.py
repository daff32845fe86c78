"""Writes that leave either all of the data or none of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put the file's name into a failed write's error, which otherwise says only "No space left on device"."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None


def write_whole(path: Path, data: bytes | memoryview) -> None:
    """The file appears only once it is complete."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with naming(path):
            partial.write_bytes(data)
            partial.replace(path)
    except BaseException:
        partial.unlink(missing_ok=True)
        raise
