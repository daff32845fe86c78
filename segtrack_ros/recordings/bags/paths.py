"""Tells a bag from other input, and lists its files."""

from contextlib import suppress
from pathlib import Path

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.files.image_folder import image_files, natural_order
from segtrack_ros.recordings.yaml_files import read_yaml

_ENDINGS = (".mcap", ".db3", ".mcap.zstd", ".db3.zstd", ".bag")
_METADATA = "metadata.yaml"


def is_bag(path: Path) -> bool:
    if path.is_dir():
        return bool(_listed(path)) or (any(map(_is_storage, path.iterdir())) and len(image_files(path)) < 2)
    return path.exists() and (_is_storage(path) or path.name == _METADATA)


def storage_files(path: Path) -> tuple[list[Path], list[str]]:
    """A bag's files in order, and the names of those that its metadata lists but that are not there."""
    if _is_storage(path) and not path.is_dir():
        return [path], []
    folder = path if path.is_dir() else path.parent
    listed = [folder / Path(name).name for name in _listed(folder)]
    found = [file for file in listed if file.exists()] or sorted(
        filter(_is_storage, folder.iterdir()), key=natural_order
    )
    if not found:
        raise InputError(f"{folder} has no .mcap, .db3 or .bag file")
    # Playing a compressed bag leaves an unpacked copy beside each file.
    files = [file for file in found if file.with_name(f"{file.name}.zstd") not in found]
    return files, [file.name for file in listed if not file.exists()] if found[0] in listed else []


def _is_storage(path: Path) -> bool:
    return path.name.lower().endswith(_ENDINGS) and not path.name.startswith(".")


def _listed(folder: Path) -> list[str]:
    """Empty where the metadata is absent or unreadable, as it is after a recorder was killed."""
    with suppress(OSError, InputError, KeyError, TypeError):
        return list(map(str, read_yaml(folder / _METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]))
    return []
