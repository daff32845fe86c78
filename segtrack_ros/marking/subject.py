"""What the window edits: a live tracker, or one frame of a recording."""

from dataclasses import dataclass
from typing import Protocol

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.result import TrackResult


@dataclass(frozen=True, eq=False)
class Snapshot:
    """A frame and the objects in it. `source` is for the subject to recognise the frame by."""

    frame: Frame
    result: TrackResult
    source: object = None


class Subject(Protocol):
    """Its methods raise InputError to refuse, with a message for the person at the window."""

    live: bool

    def newest(self) -> Snapshot:
        """The same Snapshot object until there is a newer one."""

    def submit(self, snapshot: Snapshot, mask: Array, object_id: int | None) -> int:
        """Start an object, or correct the given one, from its H x W bool mask in that snapshot. Returns the id."""

    def remove(self, object_id: int) -> None: ...
