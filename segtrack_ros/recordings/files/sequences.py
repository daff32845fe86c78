"""Opens a folder of images or a video."""

from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.files.image_folder import SUFFIXES, ImageFolder
from segtrack_ros.recordings.files.video_file import VideoFile
from segtrack_ros.recordings.notes import Notes

Sequence = ImageFolder | VideoFile


def open_sequence(path: Path | str, fps: float | None = None, notes: Notes | None = None) -> Sequence:
    """Has `count` (None if unknown), `fps`, and `images()`, which streams BGR or grey uint8 arrays."""
    path = Path(path)
    if path.is_dir():
        return ImageFolder(path, fps, notes or Notes())
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.suffix.lower() in SUFFIXES:
        raise InputError(f"{path} is a single image; give the folder that holds the frames")
    return VideoFile(path, fps)
