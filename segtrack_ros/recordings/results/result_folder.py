"""The folder of a run's results: what is in it, and when it may be replaced."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.results.tracks_table import HEADER

MASKS, POSTERIORS, BAG = "masks", "posteriors", "segtrack_bag"
TRACKS, OVERLAY, RUN, SELECTION = "tracks.csv", "overlay.mp4", "run.yaml", "selection.png"
_FRAME_FILES = "[0-9]*[0-9].png"
# tracks.csv goes last: it is what marks the others as a result, should removing them be cut short.
_CONTENTS = (
    f"{MASKS}/{_FRAME_FILES}",
    f"{POSTERIORS}/{_FRAME_FILES}",
    f"{BAG}/{BAG}.mcap",
    f"{BAG}/metadata.yaml",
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


def clear(folder: Path, overwrite: bool, inputs: Collection[Path] = ()) -> None:
    """Remove all of an earlier result, and nothing else."""
    for file in check_free(folder, overwrite, inputs):
        file.unlink()
    for name in (MASKS, POSTERIORS, BAG):
        with suppress(OSError):
            (folder / name).rmdir()


def _has_tracks(folder: Path) -> bool:
    with suppress(OSError), (folder / TRACKS).open("rb") as file:
        # Empty where the disk was full from the start.
        return file.read(len(HEADER)) in (HEADER.encode(), b"")
    return False
