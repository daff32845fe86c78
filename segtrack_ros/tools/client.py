"""Talking to a running tracker node from another process."""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import rclpy
from ament_index_python.packages import get_package_share_directory
from rcl_interfaces.msg import ParameterValue
from rcl_interfaces.srv import GetParameters
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import remove_ros_args
from rclpy.validate_topic_name import validate_topic_name

from segtrack_ros.core.errors import InputError
from segtrack_ros.core.mark import Mark
from segtrack_ros.launching.transport import profile_environment
from segtrack_ros.node.outputs import MESSAGES
from segtrack_ros.srv import InitTarget, RemoveTarget

INTERRUPTED = 130  # the exit status after Ctrl-C

_SILENT_WAIT = 3.0  # seconds


class Client:
    """`tracker` is that node's name. Waits last up to `timeout` seconds; they and refusals raise InputError."""

    def __init__(self, node: Node, tracker: str, timeout: float) -> None:
        self.node, self.tracker, self.timeout = node, tracker, timeout
        self.executor = SingleThreadedExecutor()
        self.executor.add_node(node)
        self._services: dict[str, Any] = {}

    def init(self, mark: Mark, image: Any = None) -> tuple[int, str]:
        """The id and the node's message. `image` is the Image that the mark was drawn on; without it, the newest."""
        request = InitTarget.Request(id=mark.id or 0)
        if image is not None:
            request.image, request.stamp = image, image.header.stamp
        if mark.box is not None:
            request.box.x, request.box.y, request.box.w, request.box.h = map(float, mark.box)
        for field in "mask", "object_strokes", "background_strokes":
            if (painted := getattr(mark, field)) is not None:
                setattr(request, field, MESSAGES.image(request.image.header, (painted != 0).astype(np.uint8)))
        reply = _accepted(self._call(InitTarget, "init", request))
        return reply.id, reply.message

    def remove(self, object_id: int) -> None:
        _accepted(self._call(RemoveTarget, "remove", RemoveTarget.Request(id=object_id)))

    def parameter(self, name: str) -> ParameterValue:
        """All of its fields are empty where the node has no such parameter."""
        values = self._call(GetParameters, "get_parameters", GetParameters.Request(names=[name])).values
        return values[0] if values else ParameterValue()

    def subscribed_topics(self, kind: type) -> list[str]:
        """Those of one message type to which the tracker listens."""
        namespace, _, name = self.node.resolve_service_name(self.tracker).rpartition("/")
        self.wait_for(lambda: (name, namespace or "/") in self.node.get_node_names_and_namespaces(), self.tracker)
        topics = self.node.get_subscriber_names_and_types_by_node(name, namespace or "/")
        return [topic for topic, types in topics if types[0].endswith(f"/{kind.__name__}")]

    def wait_for(self, condition: Callable[[], object], what: str) -> None:
        """Handle messages until the condition holds."""
        deadline = time.monotonic() + self.timeout
        while not condition():
            if time.monotonic() > deadline:
                raise InputError(f"gave up after {self.timeout:g} s of waiting for {what}")
            self.executor.spin_once(timeout_sec=0.05)

    def wait_until_ready(self) -> None:
        """The node offers its services once it has compiled its kernels."""
        self._service(InitTarget, "init")

    def _call(self, kind: type, name: str, request: Any) -> Any:
        future = self._service(kind, name).call_async(request)
        self.wait_for(future.done, f"a reply from {self.tracker}/{name}")
        return future.result()

    def _service(self, kind: type, name: str) -> Any:
        if name not in self._services:
            self._services[name] = self.node.create_client(kind, f"{self.tracker}/{name}")
        service = self._services[name]
        what = f"the service {self.node.resolve_service_name(service.srv_name)}"
        notice_at = time.monotonic() + _SILENT_WAIT
        self.wait_for(lambda: service.service_is_ready() or time.monotonic() > notice_at, what)
        if not service.service_is_ready():
            print(f"Waiting for {what}. If the tracker has another name, give it with --node.", file=sys.stderr)
            self.wait_for(service.service_is_ready, what)
        return service


def _accepted(reply: Any) -> Any:
    if not reply.success:
        raise InputError(reply.message)
    return reply


def use_large_image_profile() -> None:
    """For this process and its children. With Fast DDS's defaults a request with an image can take many seconds."""
    os.environ.update(profile_environment(Path(get_package_share_directory("segtrack_ros")) / "config", os.environ))


@contextmanager
def connected(name: str, tracker: str, timeout: float, sends_images: bool = True) -> Iterator[Client]:
    """A client on a node of the given name, which takes the command line's --ros-args."""
    if sends_images:
        use_large_image_profile()
    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    node = rclpy.create_node(name, start_parameter_services=False)
    try:
        yield Client(node, tracker, timeout)
    finally:
        node.destroy_node()
        rclpy.try_shutdown()


def run_tool(
    name: str,
    parser: argparse.ArgumentParser,
    job: Callable[[Client, argparse.Namespace], None],
    sends_images: bool = True,
) -> int:
    """Run a command-line tool that talks to the tracker. Returns its exit status; an error is one line."""
    parser.add_argument("--node", type=_node_name, default="segtrack", help="the tracker's name (default: segtrack)")
    parser.add_argument(
        "--timeout", type=_seconds, default=120.0, metavar="SECONDS", help="how long to wait for it (default: 120)"
    )
    args = parser.parse_args(remove_ros_args()[1:])
    try:
        with connected(f"segtrack_{name}", args.node, args.timeout, sends_images) as client:
            job(client, args)
    except (InputError, OSError) as error:
        print(f"{name}: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return INTERRUPTED
    return 0


def _node_name(text: str) -> str:
    try:
        validate_topic_name(text)
    except rclpy.exceptions.NameValidationException as error:
        raise argparse.ArgumentTypeError(f"{text!r} is not a ROS name") from error
    return text


def _seconds(text: str) -> float:
    if not float(text) > 0:
        raise argparse.ArgumentTypeError(f"must be positive, not {text}")
    return float(text)
