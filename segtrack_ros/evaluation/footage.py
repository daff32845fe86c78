"""Where a sequence keeps its images."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.recordings.files.sequences import open_sequence
from segtrack_ros.recordings.recording import open_recording

_LEFT_NAMES = ("left", "video", "frames", "img")


@dataclass(frozen=True)
class Footage:
    """Folders of images or videos, and the calibration files of both cameras."""

    left: Path
    right: Path | None = None
    calibration: tuple[Path, Path] | None = None
    fps: float | None = None

    @classmethod
    def found_in(cls, folder: Path) -> "Footage":
        left = next(filter(None, (_images_named(folder, name) for name in _LEFT_NAMES)), None)
        if left is None:
            raise InputError(f"{folder} has ground truth, but no folder or video named {', '.join(_LEFT_NAMES)}")
        right, calibration = _images_named(folder, "right"), (folder / "left.yaml", folder / "right.yaml")
        return cls(left, right, calibration if right and all(path.is_file() for path in calibration) else None)

    def count(self) -> int | None:
        return open_sequence(self.left).count

    def frames(self, count: int, exact: bool = True) -> Iterator[Frame]:
        """The first `count` frames. Having fewer is an error, and so is having more if `exact`."""
        seen = 0
        with open_recording(self.left, right=self.right, calib=self.calibration, fps=self.fps) as recording:
            for seen, frame in enumerate(recording.frames(), 1):
                if seen > count:
                    if exact:
                        raise InputError(f"{self.left} has more frames than the {count} of its ground truth")
                    return
                yield frame
        if seen < count:
            raise InputError(f"{self.left} has {seen} frames, but its ground truth has {count}")


def _images_named(folder: Path, name: str) -> Path | None:
    videos = (path for path in sorted(folder.glob(f"{name}.*")) if path.suffix != ".yaml")
    return folder / name if (folder / name).is_dir() else next(videos, None)
