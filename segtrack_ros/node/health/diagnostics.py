"""/diagnostics, and the log lines that go with it."""

import statistics
import time
from collections.abc import Mapping

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.node import Node

from segtrack_ros.camera.capture import SECOND
from segtrack_ros.core.result import State, TrackedObject
from segtrack_ros.node.health.notices import Notices, Throttle
from segtrack_ros.node.health.progress import Timing
from segtrack_ros.node.health.status import InputFacts, input_problems, missing_info, stamp_offset
from segtrack_ros.node.input.capture import MEGABYTE
from segtrack_ros.node.input.inputs import Inputs
from segtrack_ros.node.rclpy_support import PublisherEventCallbacks
from segtrack_ros.node.worker import Worker

_PERIOD = 1.0
_PARTNERS = ("right", "depth", "disparity")
_IMAGE_TYPES = ("/Image", "/CompressedImage", "/DisparityImage")


class Diagnostics:
    def __init__(self, node: Node, inputs: Inputs, worker: Worker, notices: Notices) -> None:
        self._node, self._inputs, self._worker, self._notices = node, inputs, worker, notices
        self._streams = {name: subscription.stream for name, subscription in inputs.subscriptions.items()}
        self._partner = next((self._streams[name] for name in _PARTNERS if name in self._streams), None)
        silent = PublisherEventCallbacks(use_default_callbacks=False)
        self._publisher = node.create_publisher(DiagnosticArray, "/diagnostics", 10, event_callbacks=silent)
        self._warnings, self._hints = Throttle(10.0), Throttle(60.0)
        self._last_time = time.monotonic()
        self._last_counts: dict[str, int] = {}
        self._was_alone = False

    def tick(self) -> None:
        """Report once a second, and at once when pairs stop or start to form."""
        now, alone = time.monotonic(), self._inputs.pairing.alone
        if now - self._last_time < _PERIOD and alone == self._was_alone:
            return
        if self._was_alone and not alone:
            self._node.get_logger().info("Pairs form again")
            self._warnings = Throttle(10.0)
        message = DiagnosticArray(status=[self._input_status(now), self._tracking_status(now)])
        message.status.extend(map(self._object_status, self._worker.progress.objects))
        message.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(message)
        self._last_time, self._was_alone = now, alone

    def close(self) -> None:
        self._node.destroy_publisher(self._publisher)

    def _input_status(self, now: float) -> DiagnosticStatus:
        left, pairing = self._streams["left"], self._inputs.pairing
        clock_missing = self._node.get_clock().now().nanoseconds == 0
        slop = self._inputs.synchroniser.slop
        problems = input_problems(
            InputFacts(
                now, left, self._partner, pairing.alone, slop, pairing.lateness, clock_missing, self._image_topics
            )
        )
        for problem in problems:
            if self._warnings.passes(problem, now):
                self._node.get_logger().warning(problem)
        problems += self._notices.recent()

        values: dict[str, object] = {}
        for name, stream in self._streams.items():
            values[f"{name} topic"] = stream.topic
            values[f"{name} reliability"] = stream.reliability
            values[f"{name} received"] = stream.count
            values[f"{name} rate (Hz)"] = self._rate(name, stream.count, now)
        if self._partner is not None:
            offset = stamp_offset(left, self._partner)
            values["paired"], values["unpaired"] = pairing.paired, pairing.unpaired
            values["stamp offset (ms)"] = "" if offset is None else offset * 1000
        values["dropped as unusable"] = self._inputs.unusable + self._worker.targets.undecodable
        return self._status("input", bool(problems), ". ".join(problems) or "Images are arriving", values)

    def _tracking_status(self, now: float) -> DiagnosticStatus:
        progress, targets = self._worker.progress, self._worker.targets
        hints = []
        if targets.waiting:
            hints.append(f"Marks that wait for their frame: {len(targets.waiting)}")
        elif not targets:
            service = self._node.resolve_service_name("~/init")
            hints.append(f"Waiting for a target: send a mask, a box or strokes to {service}")
        infos = [stream for name, stream in self._streams.items() if name.endswith("info")]
        if progress.geometry_problem:
            hints.append(f"No position: {progress.geometry_problem}. {missing_info(infos)}".removesuffix(". "))
        for hint in hints:
            if self._hints.passes(hint, now):
                self._node.get_logger().info(hint)

        values: dict[str, object] = {
            "objects": len(progress.objects),
            "processed": progress.processed,
            "processed rate (Hz)": self._rate("processed", progress.processed, now),
            "dropped for a newer frame": progress.skipped + progress.overflowed,
            "backlog": len(self._worker.inbox),
            "history (s)": progress.history_span / SECOND,
            "history (MB)": progress.history_bytes / MEGABYTE,
        }
        if timings := progress.timings.copy():
            mean = Timing(*(1000 * statistics.fmean(column) for column in zip(*timings, strict=True)))
            values["processing time (ms)"] = mean.processing
            values["latency (ms)"], values["output age (ms)"] = mean.latency, mean.age
        failures = list(targets.failures.values())
        return self._status("tracking", bool(failures), ". ".join(failures + hints) or "Tracking", values)

    def _object_status(self, tracked: TrackedObject) -> DiagnosticStatus:
        values = {
            "state": tracked.state.value,
            "confidence": tracked.confidence,
            "distance (m)": float(tracked.position.point[2]) if tracked.position else "",
            "position problem": tracked.position_problem,
        }
        return self._status(f"object {tracked.id}", tracked.state is State.LOST, tracked.state.value, values)

    def _status(self, part: str, warn: bool, text: str, values: Mapping[str, object]) -> DiagnosticStatus:
        return DiagnosticStatus(
            level=DiagnosticStatus.WARN if warn else DiagnosticStatus.OK,
            name=f"{self._node.get_fully_qualified_name().lstrip('/')}: {part}",
            message=text,
            hardware_id=self._streams["left"].topic,
            values=[
                KeyValue(key=key, value=f"{value:.2f}" if isinstance(value, float) else str(value))
                for key, value in values.items()
            ],
        )

    def _rate(self, name: str, count: int, now: float) -> float:
        before, self._last_counts[name] = self._last_counts.get(name, 0), count
        return (count - before) / (now - self._last_time)

    def _image_topics(self) -> list[str]:
        own = self._node.get_fully_qualified_name() + "/"
        return [
            topic
            for topic, types in self._node.get_topic_names_and_types()
            if types[0].endswith(_IMAGE_TYPES) and not topic.startswith(own) and self._node.count_publishers(topic)
        ]
