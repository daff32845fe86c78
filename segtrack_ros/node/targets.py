"""The tracker, and marks that may be for any frame: an old one, the newest, or one yet to come."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_IMAGE_SIDE, MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.node.capture import Capture, stamp_text
from segtrack_ros.node.decoding import View
from segtrack_ros.node.history import History
from segtrack_ros.recordings.capture import SECOND

_SAME_FRAME = SECOND // 1000  # a stamp that went through a float is not exact
_NEAR_FRAME = SECOND // 10
_AHEAD_OF_INPUT = SECOND  # a client may see a frame before the node does
_AHEAD_OF_FIRST_FRAME = 60 * SECOND  # further ahead, the stamp is from another clock
_CATCH_UP_FRAMES = 45


@dataclass(frozen=True)
class Request:
    mark: Mark
    stamp: int = 0  # of the frame that it was drawn on; 0 for the newest
    picture: Capture | None = None  # that frame, if it was sent along


class Targets:
    """`decode` raises InputError for a frame that cannot be used; `report` is told what nobody waits to hear."""

    def __init__(self, tracker: Tracker, decode: Callable[[Capture], View], report: Callable[[str], None]) -> None:
        self.tracker = tracker
        self.history = History()
        self.current: View | None = None  # what the tracker saw last
        self.waiting: dict[int, Request] = {}  # by id: marks whose frame has not come, or that have yet to catch up
        self.refusal = ""  # why the last of those was refused when it did
        self.undecodable = 0
        self._decode, self._report = decode, report

    def __bool__(self) -> bool:
        return bool(self.waiting or self.tracker.ids)

    def advance(self) -> bool:
        """Step to the newest usable frame of the history. False if the tracker is there already."""
        captures = self.history.captures
        while captures and (self.current is None or captures[-1] is not self.current.capture):
            view = self._usable(captures[-1])
            if view is not None:
                self.tracker.step(view.frame)
                if self.current is None:
                    self._aim_at_first_frame()
                self.current = view
                self.apply_due()
                return True
        return False

    def add(self, request: Request, newest_stamp: int) -> tuple[int, str]:
        """The object's id and what was done. `newest_stamp` is of the newest frame received, stepped or not."""
        object_id = request.mark.id or self._free_id()
        request = replace(request, mark=replace(request.mark, id=object_id))
        if len({object_id, *self.waiting, *self.tracker.ids}) > MAX_OBJECTS:
            raise InputError(f"{MAX_OBJECTS} objects are the most that can be tracked; remove one first")
        if self.current is None:
            request.mark.check(*self._size_without_frames(request))
            outcome = "will be tracked from the first frame; no image has arrived yet"
            self.waiting[object_id] = request
        elif self.current.capture.stamp + _SAME_FRAME < request.stamp <= newest_stamp + _AHEAD_OF_INPUT:
            request.mark.check(*self.current.frame.size)
            outcome = f"will be tracked when the frame of {stamp_text(request.stamp)} is reached"
            self.waiting[object_id] = request
        else:
            outcome = self._accept(object_id, request, self.current)
        self.refusal = ""
        return object_id, f"object {object_id} {outcome}"

    @property
    def due(self) -> dict[int, Request]:
        """The waiting marks whose frame has come."""
        newest = self.current.capture.stamp + _SAME_FRAME if self.current else -1
        return {object_id: request for object_id, request in self.waiting.items() if request.stamp <= newest}

    def apply_due(self) -> None:
        for object_id, request in self.due.items():
            assert self.current is not None
            try:
                self._apply(request, self.current)
            except InputError as error:
                self.refusal = f"The mark for object {object_id} was refused when its frame came: {error}"
                self._report(self.refusal)
            finally:
                del self.waiting[object_id]  # only now, so that the diagnostics never see no target

    def remove(self, object_id: int) -> None:
        if self.waiting.pop(object_id, None) is None or object_id in self.tracker.ids:
            self.tracker.remove(object_id)

    def reset(self) -> None:
        self.waiting.clear()
        self.refusal = ""
        self.tracker.reset()

    def _free_id(self) -> int:
        return min(set(range(1, MAX_OBJECT_ID + 1)) - {*self.waiting, *self.tracker.ids})

    def _size_without_frames(self, request: Request) -> tuple[int, int]:
        if request.picture is not None:
            return self._decode(request.picture).frame.size
        mark = request.mark
        images = (image for image in (mark.mask, mark.object_strokes, mark.background_strokes) if image is not None)
        return next(((image.shape[1], image.shape[0]) for image in images), (MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))

    def _usable(self, capture: Capture) -> View | None:
        try:
            return self._decode(capture)
        except InputError as error:
            self.history.discard(capture)
            self.undecodable += 1
            self._report(f"Dropped a left image: {error}")
            return None

    def _aim_at_first_frame(self) -> None:
        """Marks that came before any frame are for the first, unless they name one soon after or bring their own."""
        first = self.history.captures[0].stamp
        for object_id, request in self.waiting.items():
            if not first <= request.stamp <= first + _AHEAD_OF_FIRST_FRAME:
                self.waiting[object_id] = replace(request, stamp=0 if request.picture else first)

    def _accept(self, object_id: int, request: Request, current: View) -> str:
        """A mark on an older frame is only checked, and left `due`: catching up would keep the caller waiting."""
        capture = self._frame_of(request, current.capture)
        if capture is not current.capture and capture is not request.picture:
            drawn_on = self._decode(capture)
            drawn_on.rectified(request.mark).check(*drawn_on.frame.size)
            self.waiting[object_id] = request
            age = (current.capture.stamp - capture.stamp) / SECOND
            return f"is tracked from the frame of {stamp_text(capture.stamp)}, and is catching up {age:.2f} s"
        self._apply(request, current)
        self.waiting.pop(object_id, None)
        if capture is current.capture:
            return f"is tracked from the newest frame, of {stamp_text(capture.stamp)}"
        return "was learned on the image that was sent, and is being searched for"

    def _apply(self, request: Request, current: View) -> None:
        capture = self._frame_of(request, current.capture)
        drawn_on = current if capture is current.capture else self._decode(capture)
        mark = drawn_on.rectified(request.mark)
        if drawn_on is current:
            self.tracker.add(mark)
        elif capture is request.picture:
            self.tracker.add(mark, drawn_on=drawn_on.frame)
        else:
            later = self.history.after(capture.stamp, _CATCH_UP_FRAMES)[:-1]
            since = [view.frame for view in map(self._usable, later) if view is not None]
            self.tracker.add(mark, drawn_on=drawn_on.frame, since=[*since, current.frame])

    def _frame_of(self, request: Request, newest: Capture) -> Capture:
        if request.stamp == 0:
            return request.picture or newest
        held = self.history.captures or [newest]
        nearest = self.history.nearest(request.stamp) if self.history.captures else newest
        if abs(nearest.stamp - request.stamp) <= _SAME_FRAME:
            return nearest
        if request.picture is not None:
            return request.picture
        if held[0].stamp - _NEAR_FRAME <= request.stamp <= newest.stamp:
            return nearest
        raise InputError(
            f"the stamp {stamp_text(request.stamp)} is {'newer' if request.stamp > newest.stamp else 'older'} than "
            f"the frames held, {stamp_text(held[0].stamp)} to {stamp_text(newest.stamp)}: "
            "send the image that it was drawn on along, or stamp 0 for the newest frame"
        )
