"""A subscription whose quality of service follows its publishers'."""

from collections.abc import Callable
from typing import Any

from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

from segtrack_ros.node.input.stream import Stream
from segtrack_ros.node.rclpy_support import SubscriptionEventCallbacks

_POLICIES = {"reliable": ReliabilityPolicy.RELIABLE, "best_effort": ReliabilityPolicy.BEST_EFFORT}


class FollowingSubscription:
    """A reliable subscriber gets nothing from a best-effort camera, and a best-effort one loses large images.

    So this is reliable unless a publisher is not. With `latching`, it also gets what was published before it came.
    """

    def __init__(
        self, node: Node, kind: type, topic: str, callback: Callable[[Any], None], depth: int, latching: bool = False
    ) -> None:
        # rclpy remaps every name that it is given, so it must never see the resolved one.
        self._topic, self.stream = topic, Stream(node.resolve_topic_name(topic))
        self._node, self._kind, self._callback, self._depth, self._latching = node, kind, callback, depth, latching
        self._policies = (ReliabilityPolicy.RELIABLE, DurabilityPolicy.VOLATILE)
        self._subscription: Any = None

    def follow(self, reliability: str) -> None:
        """Look at the publishers, and subscribe anew if they call for it."""
        publishers = self._node.get_publishers_info_by_topic(self._topic)
        fitting = [one for one in publishers if one.topic_type.endswith(f"/{self._kind.__name__}")]
        offers = [one.qos_profile for one in fitting]
        best_effort = any(offer.reliability == ReliabilityPolicy.BEST_EFFORT for offer in offers)
        latched = self._latching and all(offer.durability == DurabilityPolicy.TRANSIENT_LOCAL for offer in offers)
        policies = self._policies
        if offers:
            policies = (
                ReliabilityPolicy.BEST_EFFORT if best_effort else ReliabilityPolicy.RELIABLE,
                DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
            )
        policies = (_POLICIES.get(reliability, policies[0]), policies[1])

        self.stream.publishers = len(publishers)
        self.stream.reliability = policies[0].name.lower()
        self.stream.obstacle = ""
        if publishers and not fitting:
            self.stream.obstacle = f"it carries {publishers[0].topic_type}, not {self._kind.__name__}"
        elif best_effort and policies[0] == ReliabilityPolicy.RELIABLE:
            self.stream.obstacle = "its publisher is best-effort, but the parameter reliability is 'reliable'"
        if self._subscription is None or policies != self._policies:
            self._policies = policies
            self._subscribe()

    def close(self) -> None:
        if self._subscription is not None:
            self._node.destroy_subscription(self._subscription)
            self._subscription = None

    def _subscribe(self) -> None:
        self.close()
        qos = QoSProfile(depth=self._depth, reliability=self._policies[0], durability=self._policies[1])
        # The default callbacks would warn of mismatches that `follow` is about to mend.
        silent = SubscriptionEventCallbacks(use_default_callbacks=False)
        self._subscription = self._node.create_subscription(
            self._kind, self._topic, self._callback, qos, event_callbacks=silent
        )
