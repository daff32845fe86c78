"""A plan as launch actions."""

import os
import shlex
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, ExecuteProcess, OpaqueFunction, RegisterEventHandler
from launch.event_handlers import OnProcessIO
from launch.events import Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from segtrack_ros.launching.arguments import Arguments
from segtrack_ros.launching.plan import BRIDGE, TRACKER, Plan
from segtrack_ros.launching.transport import profile_environment

Planner = Callable[[Arguments, Path, str], Plan]

_READY = b"Ready. Listening"


def describe(arguments: dict[str, str], planner: Planner) -> LaunchDescription:
    declared = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in arguments.items()]
    return LaunchDescription([*declared, OpaqueFunction(function=_actions, args=[planner])])


def _actions(context: Any, planner: Planner) -> list[Any]:
    texts = context.launch_configurations
    config = Path(get_package_share_directory("segtrack_ros"), "config")
    namespace = make_namespace_absolute(prefix_namespace(texts.get("ros_namespace"), texts["namespace"] or None) or "/")
    plan = planner(Arguments(texts), config, namespace)
    process = {"additional_env": profile_environment(config, os.environ), "output": "screen"}
    node = partial(Node, namespace=namespace, **process)

    def own_node(name: str, executable: str, parameters: dict[str, Any], **more: Any) -> Any:
        files = [plan.params_file] if plan.params_file else []
        # Launch would read bare text as YAML.
        typed = {key: ParameterValue(value, value_type=type(value)) for key, value in (plan.clock | parameters).items()}
        chain = [*files, typed] if typed else files
        return node(package="segtrack_ros", executable=executable, name=name, parameters=chain, **more)

    # As `-p`, which a parameter file overrides however it names the node.
    defaults = [word for name, value in plan.defaults.items() for word in ("-p", f"{name}:={value}")]
    end = partial(_end, "the tracker", always=True)
    wiring = {"remappings": plan.remappings, "ros_arguments": defaults, "on_exit": end}
    tracker = own_node(TRACKER, "tracker_node", plan.parameters, **wiring)
    at_once, when_ready = [tracker], []
    if plan.bridge is not None:
        at_once.append(own_node(BRIDGE, "bridge_node", plan.bridge, on_exit=partial(_end, "the bridge")))
    if plan.player:
        when_ready.append(ExecuteProcess(cmd=list(plan.player), on_exit=partial(_end, "the player"), **process))
    if plan.rviz_layout is not None:
        rviz = partial(node, package="rviz2", executable="rviz2", parameters=[plan.clock] if plan.clock else None)
        layout = ["-d", str(plan.rviz_layout)]
        if plan.camera_frame:
            at_once.append(rviz(arguments=[*layout, "-f", plan.camera_frame]))
        else:
            wrapper = shlex.join([sys.executable, "-m", "segtrack_ros.launching.camera_frame"])
            when_ready.append(rviz(arguments=layout, prefix=wrapper))
    return [_when_ready(tracker, when_ready), *at_once]


def _when_ready(tracker: Any, actions: list[Any]) -> Any:
    """Start the actions once, when the tracker has compiled its kernels and listens."""

    def on_output(event: Any) -> list[Any] | None:
        if _READY not in event.text:
            return None
        due = actions.copy()
        actions.clear()
        return due

    return RegisterEventHandler(OnProcessIO(target_action=tracker, on_stdout=on_output, on_stderr=on_output))


def _end(what: str, event: Any, context: Any, always: bool = False) -> None:
    """A process that fails ends the launch, with a status that says so."""
    if context.is_shutdown:
        return
    if event.returncode != 0:
        raise RuntimeError(f"{what} failed with status {event.returncode}; its messages are above")
    if always:
        context.emit_event_sync(Shutdown(reason=f"{what} has ended"))
