"""The tracker, and marks that may be for any frame: an old one, the newest, or one yet to come."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_IMAGE_SIDE, MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.node.input.capture import Capture, stamp_text
from segtrack_ros.node.input.decoding import View
from segtrack_ros.node.marks.history import History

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
        self.waiting: dict[int, Request] = {}  # by id: marks whose frame has not come
        self.catching_up: dict[int, Iterator[None]] = {}  # by id: marks that are accepted, and not yet up to date
        self.refusal = ""  # why a waiting mark was refused when its frame came
        self.undecodable = 0
        self._decode, self._report = decode, report

    def __bool__(self) -> bool:
        return bool(self.waiting or self.catching_up or self.tracker.ids)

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
                self._apply_due(view)
                return True
        return False

    def add(self, request: Request, newest_stamp: int) -> tuple[int, str]:
        """The object's id and what was done. `newest_stamp` is of the newest frame received, stepped or not."""
        object_id = request.mark.id or min(set(range(1, MAX_OBJECT_ID + 1)) - self._ids)
        request = replace(request, mark=replace(request.mark, id=object_id))
        if len({object_id, *self._ids}) > MAX_OBJECTS:
            raise InputError(f"{MAX_OBJECTS} objects are the most that can be tracked; remove one first")
        if self.current is None:
            request.mark.check(*self._size_without_frames(request))
            outcome = "will be tracked from the first frame; no image has arrived yet"
            self.waiting[object_id] = request
        elif self.current.capture.stamp + _SAME_FRAME < request.stamp <= newest_stamp + _AHEAD_OF_INPUT:
            request.mark.check(*self.current.frame.size)
            outcome = f"will be tracked when the frame of {stamp_text(request.stamp)} is reached"
            self.catching_up.pop(object_id, None)
            self.waiting[object_id] = request
        else:
            outcome = self._accept(object_id, request, self.current)
        self.refusal = ""
        return object_id, f"object {object_id} {outcome}"

    def catch_up(self) -> bool:
        """Take the longest-waiting of `catching_up` one frame further. True if that was its last."""
        object_id, steps = next(iter(self.catching_up.items()))
        is_done = True
        try:
            is_done = next(steps, True) is True
        finally:
            if is_done:
                del self.catching_up[object_id]
        return is_done

    def remove(self, object_id: int) -> None:
        if not self._withdraw(object_id) or object_id in self.tracker.ids:
            self.tracker.remove(object_id)

    def reset(self) -> None:
        self.waiting.clear()
        self.catching_up.clear()
        self.refusal = ""
        self.tracker.reset()

    @property
    def _ids(self) -> set[int]:
        return {*self.waiting, *self.catching_up, *self.tracker.ids}

    def _withdraw(self, object_id: int) -> bool:
        """Drop the object's mark that is not applied yet. False if it has none."""
        return bool(self.waiting.pop(object_id, None) or self.catching_up.pop(object_id, None))

    def _apply_due(self, current: View) -> None:
        for object_id, request in list(self.waiting.items()):
            if request.stamp <= current.capture.stamp + _SAME_FRAME:
                try:
                    list(self._steps(request, self._view(self._capture_of(request, current.capture))))
                except InputError as error:
                    self.refusal = f"The mark for object {object_id} was refused when its frame came: {error}"
                    self._report(self.refusal)
                finally:
                    del self.waiting[object_id]  # only now, so that the diagnostics never see no target

    def _size_without_frames(self, request: Request) -> tuple[int, int]:
        if request.picture is not None:
            return self._decode(request.picture).frame.size
        mark = request.mark
        images = (image for image in (mark.mask, mark.object_strokes, mark.background_strokes) if image is not None)
        return next(((image.shape[1], image.shape[0]) for image in images), (MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))

    def _usable(self, capture: Capture) -> View | None:
        try:
            return self._view(capture)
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
        """What takes long is only checked before the answer: outlining a box or strokes, and catching up."""
        drawn_on = self._view(self._capture_of(request, current.capture))
        capture, steps = drawn_on.capture, self._steps(request, drawn_on)
        is_behind = capture is not current.capture and capture is not request.picture
        if is_behind or request.mark.mask is None:
            self._withdraw(object_id)
            self.catching_up[object_id] = steps
        else:
            list(steps)
            self._withdraw(object_id)
        if is_behind:
            age = (current.capture.stamp - capture.stamp) / SECOND
            return f"is tracked from the frame of {stamp_text(capture.stamp)}, and is catching up {age:.2f} s"
        if capture is current.capture:
            return f"is tracked from the newest frame, of {stamp_text(capture.stamp)}"
        return "was learned on the image that was sent, and is being searched for"

    def _steps(self, request: Request, drawn_on: View) -> Iterator[None]:
        """Check the mark now. Going through the result applies it."""
        mark = drawn_on.rectified(request.mark)
        mark.check(*drawn_on.frame.size)
        later = map(self._usable, self.history.after(drawn_on.capture.stamp, _CATCH_UP_FRAMES))
        since = None if drawn_on.capture is request.picture else (view.frame for view in later if view is not None)
        return self.tracker.add_gradually(mark, drawn_on.frame, since)

    def _view(self, capture: Capture) -> View:
        return self.current if self.current and self.current.capture is capture else self._decode(capture)

    def _capture_of(self, request: Request, newest: Capture) -> Capture:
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
