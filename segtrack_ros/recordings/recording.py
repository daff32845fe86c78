"""Any recording as one stream of numbered frames."""

from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from segtrack_ros.camera.calibration import CalibrationSource
from segtrack_ros.camera.capture import DEFAULT_FRAME_ID, SECOND, Capture
from segtrack_ros.camera.preparation import FramePreparer, PreparedFrame
from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.recordings.bags.paths import is_bag
from segtrack_ros.recordings.bags.wanted_topics import WantedTopics
from segtrack_ros.recordings.calibration.files import read_calibration
from segtrack_ros.recordings.files.image_folder import ImageFolder
from segtrack_ros.recordings.notes import Notes

AS_RECORDED = CameraSettings(rectify="no")


@dataclass(frozen=True, eq=False, kw_only=True)
class RecordedFrame(PreparedFrame):
    number: int  # 0-based, among the recording's left images
    stamp: int  # nanoseconds
    logged: int
    frame_id: str = DEFAULT_FRAME_ID

    @classmethod
    def of(cls, number: int, frame: Frame) -> "RecordedFrame":
        """For a frame that comes from no file."""
        stamp = round(frame.stamp * SECOND)
        return cls(frame.left, frame, number=number, stamp=stamp, logged=stamp)


@dataclass
class Recording:
    """Can be read once. `count` is None where the file does not state it."""

    path: Path
    captures: Iterable[Capture]
    count: int | None
    fps: float
    partner: str | None  # what comes with the left image: "right" or "depth", as Frame names them
    notes: Notes
    topics: list[str] = field(default_factory=list)  # those read from a bag, the left first
    calibration: CalibrationSource | None = None  # in place of a bag's own
    settings: CameraSettings = AS_RECORDED
    exact_count: Callable[[], int | None] | None = None  # slower, for files whose own count may be wrong or absent

    def __post_init__(self) -> None:
        if self.partner or self.settings.depth_source not in ("side_by_side", "none"):
            self.settings = replace(self.settings, depth_source="depth" if self.partner == "depth" else "stereo")
        self._preparer = FramePreparer(self.notes.warn, self.calibration)

    def check_has_frame(self, number: int) -> None:
        """Raises InputError where it is known, without decoding, that the recording ends before that frame."""
        count = self.count
        if self.exact_count and number >= (count or 0):
            count = self.exact_count()
        if count is not None and number >= count:
            raise self._no_frame(number, count)

    def _no_frame(self, number: int, count: int) -> InputError:
        return InputError(f"there is no frame {number}: {self.path} has {count} frames, numbered from 0")

    def frames(self) -> Iterator[Frame]:
        """Every frame; an unreadable one is an error."""
        return (self._read(number, capture, strict=True).frame for number, capture in enumerate(self.captures))

    def recorded_frames(self, start: int = 0, end: int | None = None) -> Generator[RecordedFrame, None, None]:
        """Frames `start` to `end`. The first must be sound; later unreadable ones are left out, as faults."""
        number = -1
        for number, capture in enumerate(islice(self.captures, None if end is None else end + 1)):
            if number < start:
                continue
            try:
                yield self._read(number, capture, strict=number == start)
            except InputError as error:
                if number == start:
                    raise InputError(f"frame {number}: {error}") from None
                self.notes.fault("unreadable frames left out", f"frame {number}: {error}")
        if number < start:
            raise self._no_frame(start, number + 1)

    def _read(self, number: int, capture: Capture, strict: bool) -> RecordedFrame:
        prepared = self._preparer.prepare(capture, self.settings)
        if prepared.partner_error:
            if strict:
                raise InputError(prepared.partner_error)
            kind = f"frames tracked from the left image alone, as the {self.partner} one is unusable"
            self.notes.fault(kind, f"frame {number}: {prepared.partner_error}")
        logged = capture.stamp if capture.logged is None else capture.logged
        return RecordedFrame(
            **vars(prepared),
            number=number,
            stamp=capture.stamp,
            logged=logged,
            frame_id=capture.frame_id or DEFAULT_FRAME_ID,
        )


@contextmanager
def open_recording(
    path: Path | str,
    right: Path | str | None = None,
    calib: Sequence[Path | str] | None = None,
    fps: float | None = None,
    *,
    depth: Path | str | None = None,
    topics: WantedTopics | None = None,
    settings: CameraSettings = AS_RECORDED,
) -> Iterator[Recording]:
    """Open a folder of images, a video or a bag.

    right, depth: the right camera's recording, or a folder of depth images registered to the left.
    calib: one calibration file, or two in either order.
    fps: the rate of a folder; for a video, it replaces the file's own stamps.
    """
    path, topics = Path(path), topics or WantedTopics()
    right_path, depth_path = (Path(other) if other and not topics.mono else None for other in (right, depth))
    for given in (path, right_path, depth_path):
        if given and not given.exists():
            raise InputError(f"{given}: no such file or folder")
    if right_path and is_bag(right_path) != is_bag(path):
        raise InputError(f"{path} and {right_path} cannot be paired, as only one of them is a bag")
    calibration = read_calibration(*calib) if calib else None
    with ExitStack() as resources:
        if not is_bag(path):
            if topics.left or topics.right or topics.depth:
                raise InputError(f"{path} is not a bag, so it has no topics")
            recording = _from_files(path, right_path, depth_path, fps)
        elif depth_path:
            raise InputError(f"{path} is a bag: name its depth image with --depth-topic")
        else:
            recording = _from_bag(path, right_path, topics, fps, resources)
        yield replace(recording, calibration=calibration, settings=settings)


def _from_files(path: Path, right: Path | None, depth: Path | None, fps: float | None) -> Recording:
    # Imported here, as rosbags is below: each kind of input waits only for its own library.
    from segtrack_ros.recordings.files.pairs import paired
    from segtrack_ros.recordings.files.sequences import open_sequence

    notes = Notes()
    left = open_sequence(path, fps, notes)
    if right:
        if right.samefile(path):
            raise InputError(f"{path} is given as both the left and the right camera")
        captures, partner = paired(left, open_sequence(right, fps, notes), notes), "right"
    elif depth:
        if not depth.is_dir():
            raise InputError(f"{depth} must be a folder of depth images")
        captures, partner = paired(left, ImageFolder(depth, fps, notes), notes), "depth"
    else:
        captures, partner = left.captures(), None
    return Recording(path, captures, left.count, left.fps, partner, notes, exact_count=left.exact_count)


def _from_bag(
    path: Path, right: Path | None, topics: WantedTopics, fps: float | None, resources: ExitStack
) -> Recording:
    from segtrack_ros.recordings.bags.captures import BagCaptures
    from segtrack_ros.recordings.bags.sources import choose_sources

    notes = Notes()
    sources = choose_sources(path, right, topics, notes, resources)
    captures = BagCaptures(sources, notes)
    if fps:
        notes.warn("--fps does not apply to a bag, whose images have stamps")
    partner = None if sources.partner is None else "depth" if sources.partner_is_depth else "right"
    names = [source.topic for source in (sources.left, sources.partner) if source]
    return Recording(path, captures, sources.left.bag.counts[sources.left.topic], captures.fps, partner, notes, names)
