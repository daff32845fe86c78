"""Finds the sequences in a folder, by the ground-truth files that each one has."""

import difflib
from collections.abc import Sequence
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from segtrack_ros.core.arrays import Array
from segtrack_ros.core.box import Box
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_OBJECTS
from segtrack_ros.evaluation.clip import Clip, Kind, Shots, Truth
from segtrack_ros.evaluation.footage import Footage
from segtrack_ros.evaluation.truth_files import read_boxes, read_depths, read_drive_objects
from segtrack_ros.recordings.files.mask_files import read_annotation
from segtrack_ros.recordings.files.painted_labels import without_void

_DAVIS_FPS = 24.0
# OTB sequences with more images than boxes, and how many images come before the first box.
_OTB_UNLABELLED_LEAD = {"David": 299, "Diving": 0, "Football1": 0, "Freeman3": 0, "Freeman4": 0}


def find_clips(folder: Path, split: str | None = None) -> list[Clip]:
    """The clips of one sequence, of a folder of sequences, or of DAVIS's root, where `split` may choose among them."""
    if not folder.is_dir():
        raise InputError(f"{folder} is not a folder")
    if (folder / "JPEGImages").is_dir():
        clips = _davis_clips(folder, split)
    elif split:
        raise InputError(f"a split chooses among DAVIS's sequences, but {folder} has no JPEGImages folder")
    else:
        clips = _clips_in(folder) or [clip for child in _subfolders(folder) for clip in _clips_in(child)]
    if not clips:
        raise InputError(
            f"no sequence in {folder}: expected masks/*.png, groundtruth_rect.txt or objects.tsv there or in its "
            "subfolders, or DAVIS's JPEGImages and Annotations"
        )
    return clips


def choose_clips(clips: list[Clip], names: Sequence[str]) -> list[Clip]:
    """Those with the given names, or all where none is given."""
    known = [clip.name for clip in clips]
    for name in names:
        if name not in known:
            close = difflib.get_close_matches(name, known, n=3, cutoff=0)
            raise InputError(f"no sequence is named {name!r}; the closest are {', '.join(close)}")
    return [clip for clip in clips if not names or clip.name in names]


def _subfolders(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("[!.]*") if path.is_dir())


def _clips_in(folder: Path) -> list[Clip]:
    name = folder.resolve().name
    if any((folder / "masks").glob("*.png")):
        return [_mask_clip(name, Footage.found_in(folder), folder / "masks", folder / "truth.csv")]
    if (folder / "objects.tsv").is_file():
        return _drive_clips(name, Footage.found_in(folder), folder / "objects.tsv")
    files = [path for path in sorted(folder.glob("groundtruth_rect*.txt")) if path.read_bytes().strip()]
    return [_box_clip(name, Footage.found_in(folder), path, numbered=len(files) > 1) for path in files]


def _davis_clips(root: Path, split: str | None) -> list[Clip]:
    resolution = "480p" if (root / "JPEGImages/480p").is_dir() else "Full-Resolution"
    names = [path.name for path in _subfolders(root / "Annotations" / resolution)]
    if split:
        lists = [root / "ImageSets" / part / f"{split}.txt" for part in (".", resolution)]
        listing = next((path for path in lists if path.is_file()), None)
        if listing is None:
            known = [str(path.relative_to(root / "ImageSets").with_suffix("")) for path in root.glob("ImageSets/*/*")]
            raise InputError(f"{root} has no split {split!r}; it has {', '.join(sorted(known)) or 'none'}")
        entries = [Path(entry) for entry in listing.read_text("utf-8-sig", "replace").split()]
        names = sorted({entry.parent.name or entry.name for entry in entries})  # 2016 lists files, 2017 sequences
    images, masks = root / "JPEGImages" / resolution, root / "Annotations" / resolution
    merged = (split or "").startswith("2016")  # that benchmark has one object, which 2017's annotations divide
    return [_mask_clip(name, Footage(images / name, fps=_DAVIS_FPS), masks / name, merged=merged) for name in names]


def _mask_clip(name: str, footage: Footage, folder: Path, depth_file: Path | None = None, merged: bool = False) -> Clip:
    masks = sorted(folder.glob("[!.]*.png"), key=lambda path: (len(path.name), path.name))
    depths = read_depths(depth_file, len(masks)) if depth_file and depth_file.is_file() else None
    shots = partial(_mask_shots, footage, masks, depths, merged or bool(depths))
    return Clip(name, Kind.SCENE if depths else Kind.MASKS, len(masks), shots)


def _mask_shots(footage: Footage, masks: list[Path], depths: list[float | None] | None, merged: bool) -> Shots:
    for index, frame in enumerate(footage.frames(len(masks))):
        values = read_annotation(masks[index])
        if values.shape[::-1] != frame.size:
            raise InputError(f"{masks[index]} does not have its image's size, {frame.size[0]}x{frame.size[1]}")
        merged = merged or (index == 0 and not _has_several_ids(values))
        labels = None if merged else without_void(values)
        mask = (values if labels is None else labels) > 0
        yield frame, Truth(Box.of_mask(mask), mask, depths[index] if depths else None, labels=labels)


def _has_several_ids(values: Array) -> bool:
    """Larger values are the shades of one object's soft edge."""
    ids = np.unique(without_void(values)).tolist()
    return len(set(ids) - {0}) > 1 and max(ids) <= MAX_OBJECTS


def _box_clip(name: str, footage: Footage, path: Path, numbered: bool) -> Clip:
    truths = read_boxes(path)
    has_spare_images = name in _OTB_UNLABELLED_LEAD and (footage.count() or 0) > len(truths)
    lead = _OTB_UNLABELLED_LEAD[name] if has_spare_images else 0
    shots = partial(_listed_shots, footage, truths, lead, exact=not has_spare_images)
    return Clip(name + Path(path.stem).suffix * numbered, Kind.BOXES, len(truths), shots, lead)


def _drive_clips(name: str, footage: Footage, path: Path) -> list[Clip]:
    objects = read_drive_objects(path)
    count = footage.count() or 1 + max((max(truths) for truths in objects.values()), default=0)
    clips = []
    for label, truths in objects.items():
        first = min(truths)
        listed = [truths.get(index, Truth()) for index in range(first, count)]
        shots = partial(_listed_shots, footage, listed, first, exact=False)
        clips.append(Clip(f"{name}/{label}", Kind.DRIVE, len(listed), shots, first))
    return clips


def _listed_shots(footage: Footage, truths: list[Truth], first: int, exact: bool) -> Shots:
    yield from zip(islice(footage.frames(first + len(truths), exact), first, None), truths, strict=True)
