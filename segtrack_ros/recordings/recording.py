"""Any recording as one stream of numbered frames."""

from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from segtrack_ros.camera.calibration import camera_for
from segtrack_ros.camera.capture import SECOND, Calibrations, Capture, RecordedFrame, Topics
from segtrack_ros.camera.pixels import BitDepth
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.recordings.bags.paths import is_bag
from segtrack_ros.recordings.files.calibration_files import read_calibration, read_stereo_calibration
from segtrack_ros.recordings.files.image_folder import ImageFolder
from segtrack_ros.recordings.notes import Notes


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
    calibrations: Calibrations | None = None  # in place of a bag's own
    baseline: float = 0.0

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
            raise InputError(f"there is no frame {start}: {self.path} has {number + 1} frames, numbered from 0")

    def _read(self, number: int, capture: Capture, strict: bool) -> RecordedFrame:
        frame = Frame(capture.left(), stamp=capture.stamp / SECOND)
        calibrations = self.calibrations or capture.calibrations
        camera, problem = camera_for(*calibrations, frame.size, self.baseline, self.partner == "right")
        frame = replace(frame, camera=camera)
        if capture.partner:
            try:
                image = capture.partner()
                frame = replace(frame, depth=image) if self.partner == "depth" else replace(frame, right=image)
            except InputError as error:
                if strict:
                    raise
                kind = f"frames tracked from the left image alone, as the {self.partner} one is unreadable"
                self.notes.fault(kind, f"frame {number}: {error}")
        logged = capture.stamp if capture.logged is None else capture.logged
        return RecordedFrame(number, frame, capture.stamp, logged, capture.frame_id, calibrations, problem)


@contextmanager
def open_recording(
    path: Path | str,
    right: Path | str | None = None,
    calib: Sequence[Path | str] | None = None,
    fps: float | None = None,
    *,
    depth: Path | str | None = None,
    topics: Topics | None = None,
    baseline: float = 0.0,
) -> Iterator[Recording]:
    """Open a folder of images, a video or a bag.

    right, depth: the right camera's recording, or a folder of depth images registered to the left.
    calib: the left camera's calibration file, or both cameras' in either order.
    fps: the rate of a folder; for a video, it replaces the file's own stamps.
    """
    path, topics = Path(path), topics or Topics()
    right_path, depth_path = (Path(other) if other and not topics.mono else None for other in (right, depth))
    for given in (path, right_path, depth_path):
        if given and not given.exists():
            raise InputError(f"{given}: no such file or folder")
    if right_path and is_bag(right_path) != is_bag(path):
        raise InputError(f"{path} and {right_path} cannot be paired, as only one of them is a bag")
    calibrations = _read_calibrations(calib) if calib else None
    with ExitStack() as resources:
        if not is_bag(path):
            if topics.left or topics.right or topics.depth:
                raise InputError(f"{path} is not a bag, so it has no topics")
            recording = _from_files(path, right_path, depth_path, fps)
        elif depth_path:
            raise InputError(f"{path} is a bag: name its depth image with --depth-topic")
        else:
            recording = _from_bag(path, right_path, topics, fps, resources)
        yield replace(recording, calibrations=calibrations, baseline=baseline)


def _read_calibrations(files: Sequence[Path | str]) -> Calibrations:
    return read_stereo_calibration(*files) if len(files) == 2 else (read_calibration(files[0]), None)


def _from_files(path: Path, right: Path | None, depth: Path | None, fps: float | None) -> Recording:
    # Imported here, as rosbags is below: each kind of input waits only for its own library.
    from segtrack_ros.recordings.files.pairs import paired
    from segtrack_ros.recordings.files.sequences import open_sequence

    notes, bit_depth = Notes(), BitDepth()
    left = open_sequence(path, fps, notes, bit_depth)
    if right:
        if right.samefile(path):
            raise InputError(f"{path} is given as both the left and the right camera")
        captures, partner = paired(left, open_sequence(right, fps, notes, bit_depth), notes), "right"
    elif depth:
        if not depth.is_dir():
            raise InputError(f"{depth} must be a folder of depth images")
        captures, partner = paired(left, ImageFolder(depth, fps, notes, bit_depth, is_depth=True), notes), "depth"
    else:
        captures, partner = left.captures(), None
    return Recording(path, captures, left.count, left.fps, partner, notes)


def _from_bag(path: Path, right: Path | None, topics: Topics, fps: float | None, resources: ExitStack) -> Recording:
    from segtrack_ros.recordings.bags.captures import BagCaptures
    from segtrack_ros.recordings.bags.sources import choose_sources

    notes = Notes()
    sources = choose_sources(path, right, topics, notes, resources)
    captures = BagCaptures(sources.left, sources.partner, sources.partner_is_depth, notes)
    if fps:
        notes.warn("--fps does not apply to a bag, whose images have stamps")
    partner = None if sources.partner is None else "depth" if sources.partner_is_depth else "right"
    names = [source.topic for source in (sources.left, sources.partner) if source]
    return Recording(path, captures, sources.left.bag.counts[sources.left.topic], captures.fps, partner, notes, names)
