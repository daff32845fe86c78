"""The folder of a run's results: what is in it, and when it may be replaced."""

import os
import sys
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.results.tracks_table import HEADER

MASKS, POSTERIORS, BAG = "masks", "posteriors", "segtrack_bag"
TRACKS, OVERLAY, RUN, SELECTION = "tracks.csv", "overlay.mp4", "run.yaml", "selection.png"
GIVEN_MARKS = "given_marks"
MARKS_FILE = f"{GIVEN_MARKS}/marks.yaml"
_FRAME_FILES = "[0-9]*[0-9].png"
# tracks.csv goes last: it is what marks the others as a result, should removing them be cut short.
_CONTENTS = (
    f"{MASKS}/{_FRAME_FILES}",
    f"{POSTERIORS}/{_FRAME_FILES}",
    f"{BAG}/{BAG}.mcap",
    f"{BAG}/metadata.yaml",
    f"{GIVEN_MARKS}/[0-9]*_[0-9]*.png",
    MARKS_FILE,
    OVERLAY,
    SELECTION,
    RUN,
    TRACKS,
)


def check_free(folder: Path, overwrite: bool, inputs: Collection[Path] = ()) -> list[Path]:
    """The files of an earlier result that a new one would replace. Raises InputError if it may not."""
    existing = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not existing.is_dir():
        raise InputError(f"{existing} is a file; the output must be a folder")
    if not os.access(existing, os.W_OK):
        raise InputError(f"{existing} is not writable")
    needed = {path.resolve() for path in inputs}
    earlier = [file for pattern in _CONTENTS for file in sorted(folder.glob(pattern))]
    # Repeating a run from its own selection keeps that file.
    earlier = [file for file in earlier if not (file.name == SELECTION and file.resolve() in needed)]
    if earlier and not _has_tracks(folder):
        raise InputError(f"{earlier[0]} is in the way, and is not from an earlier result; choose another folder")
    if earlier and not overwrite:
        raise InputError(f"{folder} holds an earlier result; choose another folder, or replace it with --overwrite")
    for file in earlier:
        if not needed.isdisjoint(
            (file.resolve(), file.parent.resolve()) if file.parent != folder else [file.resolve()]
        ):
            raise InputError(f"{file} is an input of this run, and would be replaced; choose another folder")
    return earlier


@contextmanager
def claimed(folder: Path, overwrite: bool, inputs: Collection[Path] = ()) -> Iterator[None]:
    """Keep other runs out of the folder, and remove all of an earlier result from it, and nothing else."""
    folder.mkdir(parents=True, exist_ok=True)
    with _locked(folder):
        for file in check_free(folder, overwrite, inputs):
            file.unlink()
        for name in (MASKS, POSTERIORS, BAG, GIVEN_MARKS):
            with suppress(OSError):
                (folder / name).rmdir()
        yield


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """The lock ends with its process, however that ends."""
    with ExitStack() as held:
        if sys.platform != "win32":
            import fcntl

            handle = os.open(folder, os.O_RDONLY)
            held.callback(os.close, handle)
            try:
                fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                raise InputError(f"another run is writing to {folder}; wait for it, or choose another folder") from None
            except OSError:  # some network file systems cannot lock a folder
                pass
        yield


def _has_tracks(folder: Path) -> bool:
    with suppress(OSError), (folder / TRACKS).open("rb") as file:
        # Empty where the disk was full from the start.
        return file.read(len(HEADER)) in (HEADER.encode(), b"")
    return False
