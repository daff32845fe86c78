"""The marking window's behaviour, apart from its widgets."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.marking.sketch import Drag, Point, Sketch, Tool
from segtrack_ros.marking.subject import Snapshot, Subject

Preview = Callable[[Frame, Mark], Array]

_START = "Drag a box around an object, or paint a stroke on it."


class Editor:
    """Shows the subject's newest snapshot until it is frozen; drawing freezes it. Points are image pixels.

    `mask` is what confirming would send, for the object `chosen` or, where that is None, for a new one.
    """

    def __init__(self, subject: Subject, preview: Preview) -> None:
        self.subject, self._preview = subject, preview
        self.snapshot: Snapshot | None = None
        self.sketch: Sketch | None = None  # while frozen
        self.mask: Array | None = None
        self.chosen: int | None = None
        self.tool = Tool.BOX
        self.message = _START
        self.finished = False
        self._drag: Drag | None = None

    def refresh(self) -> bool:
        """Take the newest snapshot unless frozen. Returns whether there is anything new to show."""
        before = self.snapshot, self.message
        if self.sketch is None:
            try:
                self.snapshot = self.subject.newest()
            except InputError as problem:
                self.snapshot, self.message = None, str(problem)
            else:
                self.message = _START if before[0] is None else self.message
                self.chosen = self.chosen if self.chosen in self.ids else None
        return before != (self.snapshot, self.message)

    @property
    def ids(self) -> list[int]:
        return [tracked.id for tracked in self.snapshot.result.objects] if self.snapshot else []

    def toggle_freeze(self) -> None:
        if self.sketch is None:
            self._freeze()
        elif self.sketch.drags:
            self.message = "Confirm or discard the drawing first."
        else:
            self.discard()

    def press(self, point: Point, radius: int, tool: Tool | None = None) -> None:
        self._freeze()
        if self.sketch is not None and self._drag is None:
            self._drag = Drag(tool or self.tool, radius, [point])
            self.sketch.drags.append(self._drag)

    def move(self, point: Point) -> None:
        if self._drag is not None:
            self._drag.points.append(point)

    def release(self) -> None:
        drag, self._drag = self._drag, None
        if drag is None or self.sketch is None:
            return
        box = self.sketch.box
        if drag.tool is Tool.BOX and box is not None and min(box.w, box.h) < 3:  # a click keeps the earlier box
            self.sketch.drags.pop()
        self._update_mask()

    def undo(self) -> None:
        if self.sketch is not None and self.sketch.drags:
            self.sketch.drags.pop()
            self._drag = None
            self._update_mask()

    def discard(self) -> None:
        self.sketch = self.mask = self._drag = self.chosen = None
        self.message = _START
        self.refresh()

    def choose_next(self) -> None:
        """Step through the objects, and then back to a new one."""
        self.chosen = next((object_id for object_id in self.ids if object_id > (self.chosen or 0)), None)
        self._update_mask()

    def confirm(self) -> None:
        """Send the mask. On a recording, with nothing drawn, finish."""
        self.release()
        if self.snapshot is not None and self.mask is not None:
            with self._showing_refusals():
                object_id = self.subject.submit(self.snapshot, self.mask, self.chosen)
                self.discard()
                then = (
                    "is being tracked." if self.subject.live else "is marked. Confirm again to start, or mark another."
                )
                self.message = f"Object {object_id} {then}"
        elif self.sketch is None or not self.sketch.drags:
            self.finished = bool(self.ids) and not self.subject.live
            self.message = f"Nothing is drawn. {_START}"

    def remove(self) -> None:
        object_id = self.chosen
        if object_id is None:
            self.message = "Choose the object to remove first."
            return
        with self._showing_refusals():
            self.subject.remove(object_id)
            self.discard()
            self.message = f"Object {object_id} is removed."

    def _freeze(self) -> None:
        if self.sketch is None and self.snapshot is not None:
            self.sketch = Sketch(*self.snapshot.frame.size)

    def _update_mask(self) -> None:
        self.mask = None
        if self.snapshot is None or self.sketch is None or not self.sketch.drags:
            correcting = f"Paint to add to object {self.chosen} or to erase from it, or drag a new box around it."
            self.message = _START if self.chosen is None else correcting
            return
        with self._showing_refusals():
            self.mask = self._mask_from(self.snapshot, self.sketch)
            self.message = "Confirm this mask, or improve it with strokes."

    def _mask_from(self, snapshot: Snapshot, sketch: Sketch) -> Array:
        """Strokes alone retouch the chosen object's visible mask; all else is outlined afresh."""
        if self.chosen is not None and sketch.box is None and (mask := snapshot.result.labels == self.chosen).any():
            on, off = sketch.strokes()
            return (mask | on) & ~off
        mark = sketch.mark()
        mark.check(*snapshot.frame.size)
        return self._preview(snapshot.frame, mark)

    @contextmanager
    def _showing_refusals(self) -> Iterator[None]:
        try:
            yield
        except InputError as refusal:
            self.message = f"Not done: {refusal}"
