"""The executable `bridge_node`."""

import signal
import sys
import threading


def main() -> int:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    # Imported here, so that a signal during these slow imports is handled too.
    import rclpy
    from rclpy.exceptions import NameValidationException, ParameterException
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    from segtrack_ros.core.errors import InputError

    try:
        from segtrack_ros.node.bridge.bridge_node import BridgeNode
    except ModuleNotFoundError as error:
        print(f"bridge_node: needs the ROS packages vision_msgs and tf2_ros_py: {error}", file=sys.stderr)
        return 1

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        executor = SingleThreadedExecutor()
        node = BridgeNode()
        executor.add_node(node)
        while not stopping.is_set():
            executor.spin_once()  # its timer ends each wait
        return 0
    except (InputError, ParameterException, NameValidationException) as error:
        print(f"bridge_node: {error}", file=sys.stderr)
        return 1
    finally:
        rclpy.try_shutdown()


if __name__ == "__main__":
    sys.exit(main())
