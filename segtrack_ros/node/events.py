"""rclpy's event callbacks, whose module has another name on Humble."""

try:
    from rclpy.event_handler import PublisherEventCallbacks, SubscriptionEventCallbacks
except ImportError:
    from rclpy.qos_event import PublisherEventCallbacks, SubscriptionEventCallbacks  # type: ignore[no-redef]

__all__ = ["PublisherEventCallbacks", "SubscriptionEventCallbacks"]
