"""Settings files: plain YAML, nested or with dotted names, or a ROS 2 parameter file."""

import difflib
from collections.abc import Iterator
from fnmatch import fnmatchcase
from itertools import islice
from pathlib import Path
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.yaml_files import read_yaml

_SECTION = "ros__parameters"
_NODE = "segtrack"
_MAX_ENTRIES, _MAX_NESTING = 10_000, 16

Names = tuple[str, ...]


def read_parameters(path: Path | str) -> dict[str, Any]:
    """Values by dotted name. Of a ROS file: the wildcard sections, overridden by the tracker node's own."""
    entries = list(islice(_leaves(read_yaml(path), (), path), _MAX_ENTRIES + 1))
    if len(entries) > _MAX_ENTRIES:
        raise InputError(f"{path} has more than {_MAX_ENTRIES} entries")
    is_ros = any(_SECTION in names for names, _ in entries)
    sections: dict[str, dict[str, Any]] = {}
    for names, value in entries:
        if _SECTION not in names:
            if close := difflib.get_close_matches(_SECTION, names, n=1, cutoff=0.8):
                raise InputError(f"{path}: unknown key {close[0]!r}; did you mean {_SECTION!r}?")
            if is_ros:
                raise InputError(f"{path}: {'.'.join(names)} is outside any {_SECTION} section")
        at = names.index(_SECTION) if is_ros else -1
        section = sections.setdefault("/".join(names[: max(at, 0)]), {})
        name = ".".join(names[at + 1 :])
        if name in section:
            raise InputError(f"{path}: {name} is given twice")
        if name:
            section[name] = value
        elif value:
            raise InputError(f"{path}: {_SECTION} must hold lines of the form `name: value`, not {value!r}")
    return {name: value for node in _nodes(list(sections), path) for name, value in sections[node].items()}


def _nodes(nodes: list[str], path: Path | str) -> list[str]:
    if len(nodes) < 2:
        return nodes
    matching = [node for node in nodes if fnmatchcase(_NODE, node.rpartition("/")[2])]
    wildcards, named = ([node for node in matching if node.endswith("*") == wild] for wild in (True, False))
    if len(named) > 1 or not matching:
        raise InputError(f"{path} must have one section for the node {_NODE}; it has {', '.join(nodes)}")
    return wildcards + named


def _leaves(content: dict[Any, Any], above: Names, path: Path | str) -> Iterator[tuple[Names, Any]]:
    if len(above) > _MAX_NESTING:
        raise InputError(f"{path} is nested more than {_MAX_NESTING} levels deep")
    for key, value in content.items():
        names = (*above, str(key))
        if isinstance(value, dict) and value:
            yield from _leaves(value, names, path)
        else:
            yield names, value
