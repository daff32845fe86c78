"""Imports run one way."""

import ast
from itertools import chain

# From the bottom up. A part may import itself, the generated messages, and the parts on earlier lines.
LAYERS = [
    ("core",),
    ("camera", "drawing", "deep"),
    ("messages", "node_settings", "marking"),
    ("recordings",),
    ("evaluation", "node"),
    ("demo", "launching"),
    ("tools",),
    ("cli",),
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts} | {"msg": -1, "srv": -1}


def imports(repository):
    """Pairs of a file's path in the package and a module of the package that it imports, both as tuples of names."""
    package = repository / "segtrack_ros"
    for file in set(package.rglob("*.py")) - {package / "__init__.py"}:
        for node in ast.walk(ast.parse(file.read_text())):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("segtrack_ros."):
                yield file.relative_to(package).with_suffix("").parts, tuple(node.module.split(".")[1:])


def test_no_import_runs_upward(repository):
    pairs = {(source[0], target[0]) for source, target in imports(repository)}
    assert set(chain(*pairs)) <= LEVEL.keys(), "give each new part its place in LAYERS"
    assert {
        (source, target) for source, target in pairs if source != target and LEVEL[source] <= LEVEL[target]
    } == set()


def test_the_command_line_needs_no_node_and_the_node_no_recording(repository):
    for source, target in imports(repository):
        assert source[0] != "cli" or target[0] not in ("node", "tools", "launching"), source
        assert source[0] != "node" or target[0] != "recordings" or target[1] in ("files", "calibration"), source


def test_no_import_runs_upward_within_the_tracker(repository):
    """The core's own modules are at the bottom, but for the tracker itself."""
    stages = "fitted - light motion depth placement dictionary cues segmentation memory presence outline tracks tracker"
    level = {stage: index for index, stage in enumerate(stages.split())}
    assert {path.parent.name for path in repository.glob("segtrack_ros/core/*/__init__.py")} <= level.keys()
    for source, target in imports(repository):
        if source[0] == target[0] == "core" and len(target) > 1:
            assert level.get(source[1], level["-"]) >= level.get(target[1], level["-"]), (source, target)
