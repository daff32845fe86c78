"""Reads and writes a marks file: a YAML list of marks on any frames."""

import difflib
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from PIL import Image

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.limits import MAX_OBJECT_ID, MAX_OBJECTS
from segtrack_ros.core.mark import Mark
from segtrack_ros.recordings.errors import errors_about
from segtrack_ros.recordings.files.box_text import parse_box
from segtrack_ros.recordings.files.mask_files import encode_labels, read_marks
from segtrack_ros.recordings.whole_files import write_whole
from segtrack_ros.recordings.yaml_files import Loader, load_yaml, read_small_file

_KEYS = ("frame", "id", "name", "box", "mask", "points", "background_points")
_EXAMPLE = "- {frame: 0, box: [10, 20, 30, 40]}"


@dataclass(frozen=True, eq=False)
class MarkEntry:
    """One object's mark on one frame. `source` is what errors call it."""

    frame: int
    source: str
    mark: Mark
    mask_file: Path | None = None
    mask_png: bytes = b""  # in place of the mark's mask, since a file may list thousands

    def unpacked(self) -> Mark:
        if not self.mask_png:
            return self.mark
        return replace(self.mark, mask=np.array(Image.open(io.BytesIO(self.mask_png))) > 0)


class _TextLoader(Loader):
    """Leaves values as text. YAML's own rules would read frame 00120 as octal, and the name `no` as false."""

    yaml_implicit_resolvers = {  # noqa: RUF012
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in Loader.yaml_implicit_resolvers.items()
    }


def read_marks_file(path: Path) -> list[MarkEntry]:
    """In the order of their frames. Every mark has its object's id, and its name if any entry gives one."""
    content = load_yaml(read_small_file(path), path, _TextLoader)
    if not content or not isinstance(content, list):
        raise InputError(f"{path} must hold a YAML list of marks, each like `{_EXAMPLE}`")
    entries: list[MarkEntry] = []
    for number, fields in enumerate(content, 1):
        with errors_about(source := f"{path}, entry {number}"):
            entries += _entries(fields, source, path.parent)
    return sorted(_with_names(_with_ids(entries)), key=lambda entry: entry.frame)


def write_marks_file(path: Path, entries: Sequence[MarkEntry]) -> None:
    """What `read_marks_file` gave, with the masks beside it as FRAME_ID.png."""
    path.parent.mkdir(exist_ok=True)
    content = []
    for entry in entries:
        fields = {**vars(entry.mark), "frame": entry.frame}
        if entry.mask_png:
            fields["mask"] = f"{entry.frame:05d}_{entry.mark.id}.png"
            write_whole(path.with_name(fields["mask"]), entry.mask_png)
        content.append({key: fields[key] for key in _KEYS if fields[key] is not None})
    style: dict[str, Any] = {"sort_keys": False, "default_flow_style": None, "allow_unicode": True}
    write_whole(path, yaml.safe_dump(content, encoding="utf-8", **style))


def _entries(fields: Any, source: str, folder: Path) -> Iterator[MarkEntry]:
    """Several where the mask holds several objects."""
    fields = _checked(fields)
    frame = _whole(fields["frame"], "frame")
    mark = Mark(
        id=_whole(fields["id"], "id") if "id" in fields else None,
        name=_text(fields["name"], "name") if "name" in fields else None,
        box=parse_box(_joined(fields["box"])) if "box" in fields else None,
        points=_points(fields, "points"),
        background_points=_points(fields, "background_points"),
    )
    if mark.id is not None and not 1 <= mark.id <= MAX_OBJECT_ID:
        raise InputError(f"id must be 1 to {MAX_OBJECT_ID}, not {mark.id}")
    if "mask" not in fields:
        yield MarkEntry(frame, source, mark)
        return
    file = folder / _text(fields["mask"], "mask")
    for label, mask in _objects(file, mark.id).items():
        yield MarkEntry(frame, source, replace(mark, id=label), file, encode_labels(mask.view(np.uint8)))


def _checked(fields: Any) -> dict[str, Any]:
    """Without the keys that have no value."""
    if not isinstance(fields, dict):
        raise InputError(f"a mark is like `{_EXAMPLE}`, not {fields!r:.60}")
    for key in fields:
        if key not in _KEYS:
            close = difflib.get_close_matches(str(key).lower(), _KEYS, n=1)
            advice = f"did you mean {close[0]!r}?" if close else f"the keys are {', '.join(_KEYS)}"
            raise InputError(f"unknown key {key!r:.60}; {advice}")
    fields = {key: value for key, value in fields.items() if value not in (None, "", [])}
    if "frame" not in fields:
        raise InputError("frame is missing")
    if not fields.keys() & {"box", "mask", "points"}:
        raise InputError("nothing is marked: give a box, a mask or points")
    return fields


def _objects(file: Path, wanted: int | None) -> dict[int | None, Any]:
    """Masks by id. A mask's own ids count only where it has several."""
    try:
        masks: dict[int | None, Any] = {mark.id: mark.mask for mark in read_marks(file)}
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    if len(masks) == 1:
        return {wanted: masks.popitem()[1]}
    if wanted is not None and wanted not in masks:
        raise InputError(f"{file} holds the objects {', '.join(map(str, masks))}, but not {wanted}")
    return masks if wanted is None else {wanted: masks[wanted]}


def _whole(value: Any, key: str) -> int:
    if not re.fullmatch(r"[0-9]{1,12}(\.0)?", str(value).strip()):
        raise InputError(f"{key} must be a whole number with no sign, not {value!r:.60}")
    return int(float(value))


def _text(value: Any, key: str) -> str:
    if not isinstance(value, str) or not value.strip() or re.search(r"[\x00-\x1f]", value.strip()):
        raise InputError(f"{key} must be one line of text, not {value!r:.60}")
    return value.strip()


def _joined(value: Any) -> str:
    return ", ".join(map(str, value)) if isinstance(value, list) else str(value)


def _points(fields: dict[str, Any], key: str) -> list[tuple[float, float]] | None:
    if key not in fields:
        return None
    try:
        if isinstance(fields[key], list) and all(isinstance(point, list) for point in fields[key]):
            return [(float(x), float(y)) for x, y in fields[key]]
    except (TypeError, ValueError):
        pass
    raise InputError(f"{key} must be a list of x, y pairs, like [[410, 200]], not [{_joined(fields[key]):.60}]")


def _with_ids(entries: list[MarkEntry]) -> list[MarkEntry]:
    """A mark without an id is a new object, so it takes none that any entry has."""
    taken = {entry.mark.id for entry in entries}
    free = (label for label in range(1, len(entries) + 1) if label not in taken)
    entries = [replace(entry, mark=replace(entry.mark, id=entry.mark.id or next(free))) for entry in entries]
    marked_frames: dict[int | None, set[int]] = {}
    for entry in entries:
        frames = marked_frames.setdefault(entry.mark.id, set())
        if entry.frame in frames:
            raise InputError(f"{entry.source}: object {entry.mark.id} already has a mark on frame {entry.frame}")
        if len(marked_frames) > MAX_OBJECTS:
            raise InputError(f"{entry.source}: at most {MAX_OBJECTS} objects can be tracked; a correction needs its id")
        frames.add(entry.frame)
    return entries


def _with_names(entries: list[MarkEntry]) -> list[MarkEntry]:
    names: dict[int | None, str] = {}
    for entry in entries:
        label, name = entry.mark.id, entry.mark.name
        if name and names.setdefault(label, name) != name:
            raise InputError(f"{entry.source}: object {label} is named {name!r} here, but {names[label]!r} before")
    return [replace(entry, mark=replace(entry.mark, name=names.get(entry.mark.id))) for entry in entries]
