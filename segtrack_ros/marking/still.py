"""Marking objects on one frame of a recording."""

from functools import partial

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State, TrackedObject, TrackResult
from segtrack_ros.core.tracker import preview
from segtrack_ros.marking.display import open_window
from segtrack_ros.marking.editor import Editor
from segtrack_ros.marking.subject import Snapshot


def select_marks(frame: Frame, config: TrackerConfig) -> list[Mark]:
    """Let a person mark objects in a window. Returns full, disjoint masks with ids, or none if they cancel."""
    still = Still(frame)
    editor = Editor(still, partial(preview, config=config))
    open_window(editor, instead="--box X,Y,W,H, --mask FILE or --strokes FILE").run()
    return still.marks if editor.finished else []


class Still:
    """Collects masks. Where they overlap, the later one has the pixels."""

    live = False

    def __init__(self, frame: Frame) -> None:
        self._frame = frame
        self._show({})

    @property
    def marks(self) -> list[Mark]:
        return [Mark(mask=mask, id=object_id) for object_id, mask in sorted(self._masks.items())]

    def newest(self) -> Snapshot:
        return self._snapshot

    def submit(self, snapshot: Snapshot, mask: Array, object_id: int | None) -> int:
        if object_id is None and len(self._masks) == MAX_OBJECTS:
            raise InputError(f"at most {MAX_OBJECTS} objects can be tracked")
        object_id = object_id or min(set(range(1, MAX_OBJECTS + 1)) - set(self._masks))
        Mark(mask=mask).check(*self._frame.size)
        others = {other: pixels & ~mask for other, pixels in self._masks.items() if other != object_id}
        for other, pixels in others.items():
            try:
                Mark(mask=pixels).check(*self._frame.size)
            except InputError as error:
                raise InputError(f"this mask covers object {other}; choose that object to correct it") from error
        self._show({**others, object_id: mask})
        return object_id

    def remove(self, object_id: int) -> None:
        self._show({other: mask for other, mask in self._masks.items() if other != object_id})

    def _show(self, masks: dict[int, Array]) -> None:
        labels = np.zeros(self._frame.left.shape[:2], np.uint8)
        objects = []
        for object_id, mask in sorted(masks.items()):
            labels[mask] = object_id
            if box := Box.of_mask(mask):
                objects.append(TrackedObject(object_id, State.TRACKING, 1.0, box, box))
        self._masks = masks
        self._snapshot = Snapshot(self._frame, TrackResult(self._frame.stamp, labels, tuple(objects), 0.0))
