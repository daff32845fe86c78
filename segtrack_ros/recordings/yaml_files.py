"""Reads a YAML file, with one-line errors."""

import math
import re
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from segtrack_ros.core.errors import InputError

MAX_BYTES = 1 << 20
_MAX_VALUES = 500_000  # with aliases written out; a file of MAX_BYTES without any has fewer


class Loader(yaml.SafeLoader):
    """Reads 1e-3 as a number, as ROS does, takes OpenCV's matrix tag, and refuses a key given twice."""

    def construct_document(self, node: yaml.Node) -> Any:
        if _count_values(node, {}) > _MAX_VALUES:
            raise yaml.MarkedYAMLError(problem=f"its aliases stand for more than {_MAX_VALUES} values")
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
            if key.value in seen:
                raise yaml.MarkedYAMLError(problem=f"{key.value!r} is given twice", problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def _count_values(node: yaml.Node, counted: dict[yaml.Node, float]) -> float:
    """Infinite where an alias is inside its own anchor."""
    if isinstance(node, yaml.ScalarNode):
        return 1 + len(node.value) // 100
    if node not in counted:
        counted[node] = math.inf
        parts = chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        counted[node] = 1 + sum(_count_values(part, counted) for part in parts)
    return counted[node]


Loader.add_implicit_resolver("tag:yaml.org,2002:float", re.compile(r"[-+]?\d+\.?\d*[eE][-+]?\d+$"), "-+0123456789")
Loader.add_constructor("tag:yaml.org,2002:opencv-matrix", Loader.yaml_constructors["tag:yaml.org,2002:map"])


def read_small_file(path: Path | str) -> bytes:
    with open(path, "rb") as file:
        data = file.read(MAX_BYTES + 1)
    if len(data) > MAX_BYTES:
        raise InputError(f"{path} is too large for settings, marks or a calibration: the limit is {MAX_BYTES >> 20} MB")
    return data


def read_yaml(path: Path | str) -> dict[Any, Any]:
    """The file's top-level mapping; empty for a file that holds only comments."""
    return parse_yaml(read_small_file(path), path)


def parse_yaml(data: bytes, path: Path | str) -> dict[Any, Any]:
    content = load_yaml(data, path)
    if content is not None and not isinstance(content, dict):
        raise InputError(f"{path} must hold YAML lines of the form `name: value`")
    return content or {}


def load_yaml(data: bytes, path: Path | str, loader: type[Loader] = Loader) -> Any:
    try:
        # OpenCV's first line is not valid YAML.
        return yaml.load(data.replace(b"%YAML:1.0", b"#", 1), loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        hint = "; the file has a no-break space" if "\N{NO-BREAK SPACE}".encode() in data else ""
        raise InputError(f"{path}{line}: not valid YAML: {error.problem}{hint}") from None
    except (yaml.YAMLError, ValueError, RecursionError):
        raise InputError(f"{path} is not YAML text in UTF-8 or UTF-16") from None
