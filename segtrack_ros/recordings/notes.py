"""What went amiss while reading, kept for the closing summary."""

from dataclasses import dataclass


@dataclass
class _Note:
    first: str
    count: int = 0


class Notes:
    """Keeps each kind of note once, with its first example and a count, so that memory stays bounded."""

    def __init__(self) -> None:
        self._notes: dict[str, _Note] = {}
        self.has_faults = False

    def warn(self, kind: str, example: str = "") -> None:
        self._notes.setdefault(kind, _Note(example)).count += 1

    def fault(self, kind: str, example: str) -> None:
        """Part of the recording could not be read, so the result is incomplete."""
        self.has_faults = True
        self.warn(kind, example)

    def lines(self) -> list[str]:
        return [
            f"{kind}: {note.count} (first: {note.first})" if note.first else kind for kind, note in self._notes.items()
        ]
