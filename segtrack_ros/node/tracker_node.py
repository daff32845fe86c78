"""The node `segtrack`: its lifecycle, and the wiring of its parts.

subscriptions -> Inputs (pairing) -> Worker (its own thread: decoding, Targets, the tracker) -> Outputs
"""

import difflib
import logging
import traceback
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.lifecycle import LifecycleNode, TransitionCallbackReturn
from rclpy.parameter import Parameter

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.deep import load_network
from segtrack_ros.node.health.diagnostics import Diagnostics
from segtrack_ros.node.health.notices import NoticeHandler, Notices
from segtrack_ros.node.input.decoding import CaptureDecoder
from segtrack_ros.node.input.inputs import TICK, Inputs
from segtrack_ros.node.marks.requests import initial_marks
from segtrack_ros.node.marks.services import Services
from segtrack_ros.node.marks.targets import Request, Targets
from segtrack_ros.node.memory import settle_after_loading
from segtrack_ros.node.outputs import Outputs
from segtrack_ros.node.parameters import Parameters
from segtrack_ros.node.paused_player import PausedPlayer
from segtrack_ros.node.rclpy_support import steady_timer
from segtrack_ros.node.worker import Worker


class TrackerNode(LifecycleNode):
    """Configuring compiles the tracker. Objects outlive deactivation, but not cleanup."""

    def __init__(self, **options: Any) -> None:
        super().__init__("segtrack", **options)
        about = "Reports the topic of the left images, for tools that mark objects. To change the topic, remap it."
        self.declare_parameter("left_topic", "", ParameterDescriptor(description=about), ignore_override=True)
        self.parameters = Parameters(self)
        for name in self.parameters.unknown:
            close = difflib.get_close_matches(name, self.parameters.names, n=1)
            self.get_logger().warning(
                f"Unknown parameter {name!r}" + (f"; did you mean {close[0]!r}?" if close else "")
            )
        self.notices = Notices(lambda text: self.get_logger().warning(text))
        self._configured: tuple[Targets, Outputs] | None = None
        self._worker: Worker | None = None
        self._target_services: Services | None = None
        self._active_parts = ExitStack()

    @property
    def active(self) -> bool:
        return self._worker is not None

    def on_configure(self, state: Any) -> TransitionCallbackReturn:
        try:
            targets = self._prepared_targets()
        except Exception as error:  # rclpy would swallow it
            cause = error if isinstance(error, InputError | OSError) else traceback.format_exc()
            self.get_logger().error(f"Cannot configure: {cause}")
            return TransitionCallbackReturn.FAILURE
        self.parameters.locked = True
        self._configured = targets, Outputs(self, depth=200 if self.parameters.settings.every_frame else 5)
        self._target_services = self._target_services or Services(self, lambda: self._worker)
        return super().on_configure(state)

    def on_activate(self, state: Any) -> TransitionCallbackReturn:
        assert self._configured is not None
        outcome, clock, parts = super().on_activate(state), self.get_clock(), self._active_parts
        log, handler = logging.getLogger("segtrack_ros"), NoticeHandler(self.notices)
        log.addHandler(handler)
        parts.callback(log.removeHandler, handler)
        self._worker = Worker(*self._configured, self.parameters, self.notices, lambda: clock.now().nanoseconds)
        parts.callback(self._worker.close)
        inputs = Inputs(self, self.parameters, self.notices, self._worker.deliver)
        parts.callback(inputs.close)
        diagnostics = Diagnostics(self, inputs, self._worker, self.notices)
        parts.callback(diagnostics.close)

        @cache
        def resume_once(player: str) -> None:
            parts.callback(PausedPlayer(self, player).close)

        def tick() -> None:
            inputs.tick()
            diagnostics.tick()
            if self.parameters.settings.paused_player:
                resume_once(self.parameters.settings.paused_player)

        parts.callback(self.destroy_timer, steady_timer(self, TICK, tick))
        topics = [subscription.stream.topic for subscription in inputs.subscriptions.values()]
        self.set_parameters([Parameter("left_topic", value=inputs.subscriptions["left"].stream.topic)])
        self.get_logger().info(f"Ready. Listening to {', '.join(topics)}")
        return outcome

    def on_deactivate(self, state: Any) -> TransitionCallbackReturn:
        self.stop()
        return super().on_deactivate(state)

    def on_cleanup(self, state: Any) -> TransitionCallbackReturn:
        self.stop()
        if self._configured is not None:
            self._configured[1].close()
        self._configured, self.parameters.locked = None, False
        self.notices.clear()
        return TransitionCallbackReturn.SUCCESS

    on_shutdown = on_error = on_cleanup

    def stop(self) -> None:
        """Stop listening, and wait for the tracking thread to end."""
        self._worker = None
        self._active_parts.close()

    def _prepared_targets(self) -> Targets:
        settings, config, network = self.parameters.settings, self.parameters.config, None
        marks = initial_marks(settings)
        if config.needs_network:
            folder = Path(settings.weights_folder).expanduser() if settings.weights_folder else None
            network = load_network(folder, settings.provider, config.threads)
        tracker = Tracker(config=config, network=network)
        decoder = CaptureDecoder(lambda: self.parameters.settings, self.notices.report)
        targets = Targets(tracker, decoder.decode, self.notices.report)
        for mark in marks:
            targets.add(Request(mark, round(settings.initial_stamp * SECOND)), newest_stamp=0)
        self.get_logger().info("Loading the tracker. The first start compiles it, which takes a while")
        tracker.warm_up()
        settle_after_loading()
        return targets
