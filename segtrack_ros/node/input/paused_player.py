"""Resumes `ros2 bag play --start-paused` once its first frame cannot be lost."""

from typing import Any

from rclpy.node import Node

from segtrack_ros.node.input.stream import Stream
from segtrack_ros.node.rclpy_support import steady_timer

_PERIOD = 0.25  # seconds between looks, and between tries: a call that is made during discovery may be lost


class PausedPlayer:
    """Create it after the subscriptions. `left` is the stream of the left images.

    An image is lost unless each side has discovered the other's end of its topic, and no node can ask what another has
    discovered. But DDS announces a node's ends in the order of their creation. So a player that can answer a client
    knows the subscriptions made before that client, and its answer comes after the news of its own publishers.
    """

    def __init__(self, node: Node, name: str, left: Stream) -> None:
        from rosbag2_interfaces.srv import IsPaused, Resume  # a robot need not have rosbag2

        self._node, self._name, self._left = node, name, left
        self._probe = node.create_client(IsPaused, f"{name}/is_paused")
        self._resume = node.create_client(Resume, f"{name}/resume")
        self._next: Any = self._probe  # the client whose answer is awaited
        self._timer = steady_timer(node, _PERIOD, self._ask)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        self._node.destroy_client(self._probe)
        self._node.destroy_client(self._resume)

    def _ask(self) -> None:
        client = self._next
        if self._left.publishers and client.service_is_ready():
            client.call_async(client.srv_type.Request()).add_done_callback(lambda _: self._on_answer(client))

    def _on_answer(self, client: Any) -> None:
        if client is self._probe:
            self._next = self._resume
        elif not self._timer.is_canceled():
            self._timer.cancel()
            self._node.get_logger().info(f"Resumed {self._name}")
