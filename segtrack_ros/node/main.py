"""The executable `tracker_node`."""

import os
import signal
import sys
import threading
import traceback

from segtrack_ros.node.memory import keep_freed_memory

# How long the work in hand may take after a signal, in seconds. Compilation cannot be interrupted.
_GRACE = 3.0


def main() -> int:
    """Signals only set a flag, on a thread that does nothing else: an exception could land anywhere."""
    stopping = threading.Event()
    codes: list[int] = []

    def stop(*_: object) -> None:
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.SIG_IGN)
        stopping.set()

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    keep_freed_memory()
    thread = threading.Thread(target=lambda: codes.append(_run(stopping)), name="executor", daemon=True)
    thread.start()
    while thread.is_alive() and not stopping.is_set():
        thread.join(0.2)
    thread.join(_GRACE)
    if thread.is_alive():
        os._exit(0)
    return codes[0] if codes else 1


def _run(stopping: threading.Event) -> int:
    # Imported here, so that a signal during these slow imports is handled too.
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.lifecycle import TransitionCallbackReturn
    from rclpy.signals import SignalHandlerOptions

    from segtrack_ros.core.errors import InputError
    from segtrack_ros.node.tracker_node import TrackerNode

    rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    try:
        node = TrackerNode()
    except InputError as error:
        rclpy.logging.get_logger("segtrack").error(f"Invalid parameter: {error}")
        rclpy.try_shutdown()
        return 1
    try:
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        if node.parameters.settings.autostart:
            for transition in (node.trigger_configure, node.trigger_activate):
                if transition() != TransitionCallbackReturn.SUCCESS:
                    return 1
        while not stopping.is_set():
            try:
                executor.spin_once(timeout_sec=None if node.active else 0.2)  # while active, its timer ends each wait
            except Exception as error:  # such as rclpy's, when a client leaves before its answer
                node.notices.report(f"Carrying on after an internal error: {error!r}", traceback.format_exc())
        return 0
    finally:
        node.stop()
        node.destroy_node()
        rclpy.try_shutdown()


if __name__ == "__main__":
    sys.exit(main())
