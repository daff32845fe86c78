"""A plan as launch actions."""

import inspect
import os
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    GroupAction,
    IncludeLaunchDescription,
    LogInfo,
    OpaqueFunction,
    RegisterEventHandler,
)
from launch.event_handlers import OnProcessIO
from launch.events import Shutdown
from launch.utilities import normalize_to_list_of_substitutions, perform_substitutions
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue
from launch_ros.utilities import make_namespace_absolute, prefix_namespace

from segtrack_ros.launching.arguments import NEVER_INHERITED, Arguments
from segtrack_ros.launching.plan import BRIDGE, TRACKER, Plan
from segtrack_ros.launching.transport import profile_environment

Planner = Callable[[Arguments, Path, str], Plan]

_READY = b"Ready. Listening"


def describe(arguments: dict[str, str], planner: Planner) -> LaunchDescription:
    """In a group, so that the empty defaults do not reach a launch file that is included after this one."""
    declared = [DeclareLaunchArgument(name, default_value="", description=text) for name, text in arguments.items()]
    return LaunchDescription([GroupAction([*declared, OpaqueFunction(function=_actions, args=[planner])])])


def _actions(context: Any, planner: Planner) -> list[Any]:
    texts = context.launch_configurations | dict.fromkeys(NEVER_INHERITED - _passed_names(context), "")
    config = Path(get_package_share_directory("segtrack_ros"), "config")
    namespace = make_namespace_absolute(prefix_namespace(texts.get("ros_namespace"), texts["namespace"] or None) or "/")
    plan = planner(Arguments(texts), config, namespace)
    node = partial(Node, namespace=namespace, output="screen")
    sends_images = {"additional_env": profile_environment(config, os.environ)}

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
    tracker = own_node(TRACKER, "tracker_node", plan.parameters, **wiring, **sends_images)
    actions = [LogInfo(msg=plan.advice), tracker] if plan.advice else [tracker]
    if plan.bridge is not None:
        actions.append(own_node(BRIDGE, "bridge_node", plan.bridge, on_exit=partial(_end, "the bridge")))
    if plan.player:
        end = partial(_end, "the player")
        player = ExecuteProcess(cmd=list(plan.player), on_exit=end, output="screen", **sends_images)
        actions.insert(0, _when_ready(tracker, [player]))
    if plan.rviz_layout is not None:
        frame = f"{namespace}/{TRACKER}/view".lstrip("/")
        actions.append(node(executable=sys.executable, arguments=["-m", "segtrack_ros.tools.view_frame", frame]))
        layout = ["-d", str(plan.rviz_layout), "-f", frame]
        clock = [plan.clock] if plan.clock else None
        actions.append(node(package="rviz2", executable="rviz2", arguments=layout, parameters=clock))
    return actions


def _passed_names(context: Any) -> frozenset[str]:
    """The arguments that were given to this very file. `ros2 launch` includes it too, with its command line's.

    Launch keeps those and every other file's in one mapping, so only the action that includes this file can tell.
    """
    callers = (value for frame in inspect.stack(0) for value in list(frame.frame.f_locals.values()))
    include: Any = next((value for value in callers if isinstance(value, IncludeLaunchDescription)), None)
    if include is None:
        return NEVER_INHERITED
    names = (normalize_to_list_of_substitutions(name) for name, _ in include.launch_arguments)
    return frozenset(perform_substitutions(context, name) for name in names)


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
