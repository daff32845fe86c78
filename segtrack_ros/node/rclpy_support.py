"""What several nodes need of rclpy: event callbacks, whose module has another name on Humble, and a timer."""

from collections.abc import Callable
from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks  # type: ignore[no-redef]

__all__ = ["PublisherEventCallbacks", "SubscriptionEventCallbacks", "steady_timer"]


def steady_timer(node: Node, seconds: float, callback: Callable[[], object]) -> Any:
    """Not on the ROS clock, which stands still without /clock and while a bag is paused."""
    return node.create_timer(seconds, callback, clock=Clock(clock_type=ClockType.STEADY_TIME))
