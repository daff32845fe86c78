"""Errors that say which input they are about."""

from collections.abc import Iterator
from contextlib import contextmanager

from segtrack_ros.core.errors import InputError


@contextmanager
def errors_about(subject: object) -> Iterator[None]:
    """Put the name of a file, an entry or a sequence before the message of an InputError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{subject}: {error}") from None
