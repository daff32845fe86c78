"""From launch arguments to what is started, checked before anything is."""

import math
import os
import posixpath
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from segtrack_ros.core.errors import InputError
from segtrack_ros.launching.arguments import Arguments
from segtrack_ros.launching.camera_topics import given_topics, implied_parameters, remappings
from segtrack_ros.launching.player import PLAYER, player_command
from segtrack_ros.recordings.yaml_files import read_yaml

TRACKER, BRIDGE = "segtrack", "segtrack_bridge"


@dataclass
class Plan:
    """The tracker's parameters are `defaults`, then `params_file`, then `parameters`; the later wins."""

    remappings: list[tuple[str, str]]
    defaults: dict[str, Any]
    params_file: Path | None
    parameters: dict[str, Any]
    clock: dict[str, bool]  # for every node
    bridge: dict[str, str] | None  # its parameters
    rviz_layout: Path | None
    advice: str = ""  # on starting the camera's driver
    player: tuple[str, ...] = ()


def plan_robot(arguments: Arguments, config: Path, namespace: str) -> Plan:
    """`namespace` is the nodes' absolute one."""
    topics, advice = given_topics(arguments, config / "cameras")
    plan = _plan(arguments, config, namespace, topics)
    plan.advice = advice
    if arguments.text("use_sim_time"):
        plan.clock["use_sim_time"] = arguments.flag("use_sim_time")
    return plan


def plan_bag(arguments: Arguments, config: Path, namespace: str) -> Plan:
    with _environment_kept():
        from segtrack_ros.launching.bag_camera import find_camera  # slow to import

    bag, rate, loop = arguments.path("bag"), arguments.number("rate", 1.0), arguments.flag("loop")
    if bag is None:
        raise InputError("give the bag to play as bag:=PATH")
    if not 0 < rate < math.inf:
        raise InputError(f"rate must be positive, not {rate:g}")
    given, _ = given_topics(arguments, config / "cameras")
    camera = find_camera(bag, given, wants_depth=arguments.text("depth_source") != "none")
    plan = _plan(arguments, config, namespace, camera.topics)
    # In a loop, a tracker that is slower than the bag would fall ever further behind.
    plan.defaults = {"depth_source": "none", "every_frame": not loop} | plan.defaults
    plan.clock["use_sim_time"] = True
    plan.defaults["initial_stamp"] = f"{camera.first_stamp:.6f}"
    (plan.parameters if plan.bridge is None else plan.bridge)["paused_player"] = PLAYER
    plan.player = player_command(bag, {*camera.topics.values(), *camera.transforms}, namespace, rate, loop)
    return plan


@contextmanager
def _environment_kept() -> Iterator[None]:
    """On import, pip's OpenCV points Qt and the linker at its own folders, and RViz could then not start."""
    before = dict(os.environ)
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(before)


def _plan(arguments: Arguments, config: Path, namespace: str, topics: dict[str, str]) -> Plan:
    params_file, fixed_frame = arguments.path("params_file"), arguments.text("fixed_frame")
    if params_file is not None:
        _check_addressed(params_file, [posixpath.join(namespace, name) for name in (TRACKER, BRIDGE)])
    bridge = {"fixed_frame": fixed_frame} if fixed_frame else {}
    layout = arguments.path("rviz_config")
    return Plan(
        remappings=remappings(topics),
        defaults=implied_parameters(topics),
        params_file=params_file,
        parameters=arguments.parameters(),
        clock={},
        bridge=bridge if arguments.flag("bridge", default=bool(fixed_frame)) else None,
        rviz_layout=(layout or config / "segtrack.rviz") if arguments.flag("rviz", default=bool(layout)) else None,
    )


def _check_addressed(path: Path, nodes: list[str]) -> None:
    """ROS silently ignores a parameter file that names the node without its namespace."""
    names = list(_node_names(read_yaml(path), "/"))
    patterns = [re.escape(name).replace(r"/\*\*", r"(/\w+)*").replace(r"\*", r"\w+") for name in names]
    if not any(re.fullmatch(pattern, node) for pattern in patterns for node in nodes):
        found = f"is for {', '.join(names)}" if names else "has no `ros__parameters:`"
        raise InputError(f"{path} {found}, but the node is {nodes[0]}: start it with `/**:` and `ros__parameters:`")


def _node_names(tree: dict[Any, Any], above: str) -> Iterator[str]:
    for key, below in tree.items():
        if key == "ros__parameters":
            yield above
        elif isinstance(below, dict):
            yield from _node_names(below, posixpath.join(above, str(key).strip("/")))
