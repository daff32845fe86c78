"""The tracker, and marks that may be for any frame: an old one, the newest, or one yet to come."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_IMAGE_SIDE, MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.node.input.capture import ReceivedCapture, stamp_text
from segtrack_ros.node.input.decoding import DecodedCapture
from segtrack_ros.node.marks.history import History

_SAME_FRAME = SECOND // 1000  # a stamp that went through a float is not exact
_AHEAD_OF_INPUT = SECOND  # a client may see a frame before the node does
_SAME_CLOCK = 60 * SECOND  # further from the first frame, a stamp is from another clock
_CATCH_UP_FRAMES = 45


@dataclass(frozen=True)
class Request:
    mark: Mark
    stamp: int = 0  # of the frame that it was drawn on; 0 for the newest
    picture: ReceivedCapture | None = None  # that frame, if it was sent along


@dataclass(eq=False)
class _Pending:
    """A mark that is accepted, and not yet applied."""

    id: int
    request: Request
    steps: Iterator[None] | None = None  # what applies it; None until its frame has come


class Targets:
    """`decode` raises InputError for a frame that cannot be used; `report` is told what nobody waits to hear."""

    def __init__(
        self, tracker: Tracker, decode: Callable[[ReceivedCapture], DecodedCapture], report: Callable[..., None]
    ) -> None:
        self.tracker = tracker
        self.history = History()
        self.current: DecodedCapture | None = None  # what the tracker saw last
        self.failures: dict[int, str] = {}  # by id: why a mark that was accepted came to nothing
        self.undecodable = 0
        self._pending: list[_Pending] = []  # in order of request
        self._decode, self._report = decode, report

    def __bool__(self) -> bool:
        return bool(self._pending or self.tracker.ids)

    @property
    def waiting(self) -> list[_Pending]:
        """Marks whose frame has not come."""
        return [one for one in self._pending if one.steps is None]

    @property
    def catching_up(self) -> list[_Pending]:
        return [one for one in self._pending if one.steps is not None]

    def advance(self) -> bool:
        """Step to the newest usable frame of the history. False if the tracker is there already."""
        captures = self.history.captures
        while captures and (self.current is None or captures[-1] is not self.current.capture):
            try:
                if (decoded := self._usable(captures[-1])) is None:
                    continue
                self.tracker.step(decoded.frame)
            except Exception:
                self.history.discard(captures[-1])  # or every request would meet it again
                raise
            if self.current is None:
                self._aim_at_first_frame()
            self.current = decoded
            for pending in self.waiting:
                if pending.request.stamp <= decoded.capture.stamp + _SAME_FRAME:
                    with self._noting_failure(pending):
                        list(self._prepare(pending.request, decoded)[1])
                    self._withdraw(pending.id, up_to=pending)
            return True
        return False

    def add(self, request: Request, newest_stamp: int) -> tuple[int, str]:
        """The object's id and what was done. `newest_stamp` is of the newest frame received, stepped or not."""
        ids = {*self.tracker.ids, *(one.id for one in self._pending)}
        object_id = request.mark.id or min(set(range(1, MAX_OBJECT_ID + 1)) - ids)
        pending = _Pending(object_id, replace(request, mark=replace(request.mark, id=object_id)))
        if len({object_id, *ids}) > MAX_OBJECTS:
            raise InputError(f"{MAX_OBJECTS} objects are the most that can be tracked; remove one first")
        if self.current is None:
            request.mark.check(*self._size_without_frames(request))
            outcome = "will be tracked from the first frame; no image has arrived yet"
            self._withdraw(object_id)
            self._queue(pending)
        elif self.current.capture.stamp + _SAME_FRAME < request.stamp <= newest_stamp + _AHEAD_OF_INPUT:
            request.mark.check(*self.current.frame.size)
            outcome = f"will be tracked when the frame of {stamp_text(request.stamp)} is reached"
            self._queue(pending)
        else:
            outcome = self._accept(pending, self.current)
        self.failures.pop(object_id, None)
        return object_id, f"object {object_id} {outcome}"

    def catch_up(self) -> bool:
        """Take the longest-waiting of `catching_up` one frame further. True if that was its last."""
        pending = self.catching_up[0]
        with self._noting_failure(pending):
            for _ in pending.steps or ():
                return False
        return self._withdraw(pending.id, up_to=pending)

    def remove(self, object_id: int) -> None:
        had_failed = self.failures.pop(object_id, None)
        if not (self._withdraw(object_id) or had_failed) or object_id in self.tracker.ids:
            self.tracker.remove(object_id)

    def reset(self) -> None:
        self._pending, self.failures = [], {}
        self.tracker.reset()

    def _queue(self, pending: _Pending) -> None:
        """It replaces the object's other marks but the oldest: if each gave way to the next, none need ever end."""
        oldest = next((one for one in self._pending if one.id == pending.id), None)
        kept = oldest if oldest and oldest.request.stamp <= pending.request.stamp else None
        self._pending = [*(one for one in self._pending if one.id != pending.id or one is kept), pending]

    def _withdraw(self, object_id: int, up_to: _Pending | None = None) -> bool:
        """Drop the object's pending marks, or those up to one. False if it has none."""
        end = self._pending.index(up_to) + 1 if up_to else len(self._pending)
        dropped = [one for one in self._pending[:end] if one.id == object_id]
        self._pending = [one for one in self._pending if one not in dropped]
        return bool(dropped)

    @contextmanager
    def _noting_failure(self, pending: _Pending) -> Iterator[None]:
        """For work on a mark whose request has been answered."""
        try:
            yield
        except Exception as error:
            is_refusal = isinstance(error, InputError)
            cause = f"was refused after all: {error}" if is_refusal else f"met an internal error: {error!r}"
            self.failures[pending.id] = f"The mark for object {pending.id} {cause}"
            self._report(self.failures[pending.id], "" if is_refusal else traceback.format_exc())

    def _accept(self, pending: _Pending, current: DecodedCapture) -> str:
        """What takes long is only checked before the answer: outlining a box or strokes, and catching up."""
        request = pending.request
        capture, steps = self._prepare(request, current)
        is_behind = capture is not current.capture and capture is not request.picture
        if is_behind or request.mark.mask is None:
            self._queue(_Pending(pending.id, replace(request, stamp=capture.stamp), steps))
        else:
            list(steps)
            self._withdraw(pending.id)
        if is_behind:
            age = (current.capture.stamp - capture.stamp) / SECOND
            return f"is tracked from the frame of {stamp_text(capture.stamp)}, and is catching up {age:.2f} s"
        if capture is current.capture:
            return f"is tracked from the newest frame, of {stamp_text(capture.stamp)}"
        return "was learned on the image that was sent, and is being searched for"

    def _prepare(self, request: Request, current: DecodedCapture) -> tuple[ReceivedCapture, Iterator[None]]:
        """Find the mark's frame and check the mark. Going through the steps applies it."""
        capture = self._capture_of(request, current.capture)
        drawn_on = self._decoded(capture)
        mark = drawn_on.rectified(request.mark)
        mark.check(*drawn_on.frame.size)
        later = map(self._usable, self.history.after(capture.stamp, _CATCH_UP_FRAMES))
        since = None if capture is request.picture else (decoded.frame for decoded in later if decoded is not None)
        return capture, self.tracker.add_gradually(mark, drawn_on.frame, since)

    def _capture_of(self, request: Request, newest: ReceivedCapture) -> ReceivedCapture:
        if request.stamp == 0:
            return request.picture or newest
        nearest = self.history.nearest(request.stamp) if self.history.captures else newest
        distance = abs(nearest.stamp - request.stamp)
        if distance <= _SAME_FRAME:
            return nearest
        if request.picture is not None:
            return request.picture
        if request.stamp <= newest.stamp and distance <= self.history.reach:
            return nearest
        oldest = (self.history.captures or [newest])[0]
        where = "newer than" if request.stamp > newest.stamp else "older than"
        raise InputError(
            f"the stamp {stamp_text(request.stamp)} is "
            f"{'in a gap between' if oldest.stamp < request.stamp < newest.stamp else where} the frames held, "
            f"{stamp_text(oldest.stamp)} to {stamp_text(newest.stamp)}: "
            "send the image that it was drawn on along, or stamp 0 for the newest frame"
        )

    def _aim_at_first_frame(self) -> None:
        """Marks that came before any frame are for the first, unless they name another or bring their own."""
        first = self.history.captures[0].stamp
        for pending in self._pending:
            request = pending.request
            if request.stamp and abs(request.stamp - first) <= _SAME_CLOCK:
                continue
            pending.request = replace(request, stamp=0 if request.picture else first)
            if request.stamp and not request.picture:
                self._report(
                    f"The mark for object {pending.id} has the stamp {stamp_text(request.stamp)}, which is not on the "
                    f"camera's clock. It is applied to the first frame, of {stamp_text(first)}"
                )

    def _size_without_frames(self, request: Request) -> tuple[int, int]:
        if request.picture is not None:
            return self._decode(request.picture).frame.size
        mark = request.mark
        images = (image for image in (mark.mask, mark.object_strokes, mark.background_strokes) if image is not None)
        return next(((image.shape[1], image.shape[0]) for image in images), (MAX_IMAGE_SIDE, MAX_IMAGE_SIDE))

    def _usable(self, capture: ReceivedCapture) -> DecodedCapture | None:
        try:
            return self._decoded(capture)
        except InputError as error:
            self.history.discard(capture)
            self.undecodable += 1
            self._report(f"Dropped a left image: {error}")
            return None

    def _decoded(self, capture: ReceivedCapture) -> DecodedCapture:
        return self.current if self.current and self.current.capture is capture else self._decode(capture)
