"""Where an object should be in a frame."""

from dataclasses import dataclass, replace

from segtrack_ros.core.box import Box
from segtrack_ros.core.depth.surface import Range


@dataclass(frozen=True)
class Pose:
    anchor: Box  # moves and scales with the object, whose own coordinates refer to it
    body: Box  # holds the whole object
    range: Range | None = None
    score: float = 1.0  # the correlation filter's

    def moved_to(self, anchor: Box) -> "Pose":
        return replace(self, anchor=anchor, body=self.body.mapped(self.anchor, anchor))
