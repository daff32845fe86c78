"""Waits until `ros2 bag play --start-paused` can be resumed without losing its first messages.

A message is lost unless each side has discovered the other's end of its topic, and no node can ask what another has
discovered. But DDS announces a node's ends in the order of their creation. So a player that can answer a client knows
the subscriptions made before that client, and its answer comes after the news of its own publishers.
"""

from typing import Any

from rcl_interfaces.srv import SetParameters
from rclpy.node import Node
from rclpy.parameter import Parameter

from segtrack_ros.node.rclpy_support import steady_timer

_PERIOD = 0.25  # seconds between tries: a call that is made during discovery may be lost


class PausedPlayer:
    """Create it after the subscriptions. It resumes the player, or with `next_node` leaves that to that node."""

    def __init__(self, node: Node, player: str, next_node: str = "") -> None:
        from rosbag2_interfaces.srv import IsPaused, Resume  # a robot need not have rosbag2

        probe = node.create_client(IsPaused, f"{player}/is_paused"), IsPaused.Request()
        if next_node:
            request = SetParameters.Request(parameters=[Parameter("paused_player", value=player).to_parameter_msg()])
            last = node.create_client(SetParameters, f"{next_node}/set_parameters"), request
        else:
            last = node.create_client(Resume, f"{player}/resume"), Resume.Request()
        self._node, self._clients, self._unanswered = node, (probe[0], last[0]), [probe, last]
        self._timer = steady_timer(node, _PERIOD, self._call)

    def close(self) -> None:
        self._node.destroy_timer(self._timer)
        for client in self._clients:
            self._node.destroy_client(client)

    def _call(self) -> None:
        client, request = self._unanswered[0]
        if client.service_is_ready():
            client.call_async(request).add_done_callback(lambda _: self._on_answer(client))

    def _on_answer(self, client: Any) -> None:
        self._unanswered = [call for call in self._unanswered if call[0] is not client]
        if not self._unanswered:
            self._timer.cancel()
