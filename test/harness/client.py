"""A camera and a user of the tracker node, over DDS, for tests and benchmarks."""

import threading

import numpy as np
import rclpy
from diagnostic_msgs.msg import DiagnosticArray
from geometry_msgs.msg import PoseWithCovarianceStamped
from rclpy.executors import SingleThreadedExecutor
from rclpy.qos import QoSProfile, ReliabilityPolicy
from sensor_msgs.msg import CameraInfo, Image, PointCloud2
from std_msgs.msg import Header
from std_srvs.srv import Trigger
from visualization_msgs.msg import MarkerArray

from segtrack_ros.msg import TrackedObjectArray
from segtrack_ros.srv import InitTarget, RemoveTarget
from test.harness.process import wait_until

SECOND = 10**9
PERIOD = SECOND // 30
RELIABLE = QoSProfile(depth=200)
BEST_EFFORT = QoSProfile(depth=200, reliability=ReliabilityPolicy.BEST_EFFORT)
OUTPUTS = {
    "mask": Image,
    "labels": Image,
    "posterior": Image,
    "overlay": Image,
    "objects": TrackedObjectArray,
    "markers": MarkerArray,
    "points": PointCloud2,
    "pose": PoseWithCovarianceStamped,
}


def header(stamp):
    made = Header(frame_id="left_optical")
    made.stamp.sec, made.stamp.nanosec = divmod(int(stamp), SECOND)
    return made


def stamp_of(message):
    stamp = (message.markers[0] if isinstance(message, MarkerArray) else message).header.stamp
    return stamp.sec * SECOND + stamp.nanosec


def image(pixels, stamp=0, encoding=None, padding=0):
    """By default mono8 or bgr8. A bool mask becomes 0 and 255."""
    pixels = pixels.astype(np.uint8) * 255 if pixels.dtype == bool else pixels
    rows = np.ascontiguousarray(pixels).reshape(len(pixels), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=99) if padding else rows
    message = Image(header=header(stamp), height=pixels.shape[0], width=pixels.shape[1], step=rows.shape[1])
    message.encoding = encoding or ("mono8" if pixels.ndim == 2 else "bgr8")
    message.is_bigendian = int(pixels.dtype.byteorder == ">")
    message.data.frombytes(rows.reshape(-1))
    return message


def pixels_of(message):
    dtype, channels = {"mono8": (np.uint8, ()), "bgr8": (np.uint8, (3,)), "32FC1": (np.float32, ())}[message.encoding]
    return np.frombuffer(message.data, dtype).reshape(message.height, message.width, *channels)


def camera_infos(camera, size):
    """Left and right, of a rectified pair."""
    infos = []
    for shift in (0.0, -camera.fx * camera.baseline):
        info = CameraInfo(header=header(0), width=size[0], height=size[1], distortion_model="plumb_bob", d=[0.0] * 5)
        info.k = [camera.fx, 0.0, camera.cx, 0.0, camera.fy, camera.cy, 0.0, 0.0, 1.0]
        info.r = np.eye(3).ravel()
        info.p = [camera.fx, 0.0, camera.cx, shift, 0.0, camera.fy, camera.cy, 0.0, 0.0, 0.0, 1.0, 0.0]
        infos.append(info)
    return infos


def overlap(mask, truth):
    """J: intersection over union, and 1 where both are empty."""
    union = np.count_nonzero((mask > 0) | (truth > 0))
    return np.count_nonzero((mask > 0) & (truth > 0)) / union if union else 1.0


class Client:
    """Spins on a thread of its own. `statuses` holds the node's latest diagnostics, by the end of their names."""

    def __init__(self, namespace):
        self._context = rclpy.Context()
        rclpy.init(context=self._context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.node = rclpy.create_node(
            "client", namespace=namespace, context=self._context, start_parameter_services=False
        )
        self.statuses = {}
        self._prefix = f"{namespace.lstrip('/')}/segtrack: "
        self._publishers, self._clients = {}, {}
        self.node.create_subscription(DiagnosticArray, "/diagnostics", self._on_diagnostics, 10)
        self._executor = SingleThreadedExecutor(context=self._context)
        self._executor.add_node(self.node)
        self._closing = False
        self._thread = threading.Thread(target=self._spin, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._closing = True
        self._thread.join()
        self.node.destroy_node()
        self._context.try_shutdown()

    def listen(self, output, callback, qos=RELIABLE):
        subscription = self.node.create_subscription(OUTPUTS[output], f"segtrack/{output}", callback, qos)
        self._executor.wake()
        return subscription

    def unlisten(self, subscription):
        self.between_spins(self.node.destroy_subscription, subscription)

    def advertise(self, topic, kind, qos=RELIABLE, heard=True):
        """Replaces an earlier publisher on the topic. With `heard`, returns once the node has subscribed."""
        self.withdraw(topic)
        publisher = self._publishers[topic] = self.node.create_publisher(kind, topic, qos)
        wait_until(lambda: not heard or publisher.get_subscription_count(), f"a subscriber to {topic}")

    def withdraw(self, *topics):
        """Destroy these publishers, or all."""
        for topic in topics or list(self._publishers):
            if topic in self._publishers:
                self.between_spins(self.node.destroy_publisher, self._publishers.pop(topic))

    def publish(self, topic, message):
        if topic not in self._publishers:
            self.advertise(topic, type(message))
        self._publishers[topic].publish(message)

    def call(self, service, kind, request=None, **fields):
        if service not in self._clients:
            self._clients[service] = self.node.create_client(kind, f"segtrack/{service}")
            wait_until(self._clients[service].service_is_ready, service, timeout=600)
            self._executor.wake()
        future = self._clients[service].call_async(request or kind.Request(**fields))
        wait_until(future.done, f"an answer from {service}", timeout=600)
        return future.result()

    def init(self, **fields):
        return self.call("init", InitTarget, **fields)

    def remove(self, object_id):
        return self.call("remove", RemoveTarget, id=object_id)

    def reset(self):
        return self.call("reset", Trigger)

    def values(self, part):
        """The latest diagnostic values of "input", "tracking" or "object N"."""
        return {pair.key: pair.value for pair in self.statuses[part].values} if part in self.statuses else {}

    def between_spins(self, function, *arguments):
        """Call it on the client's thread. Destroying what the executor is about to wait on would end that thread."""
        wait_until(self._executor.create_task(function, *arguments).done, "the client's thread")

    def _on_diagnostics(self, message):
        if message.status and message.status[0].name.startswith(self._prefix):
            self.statuses = {status.name.removeprefix(self._prefix): status for status in message.status}

    def _spin(self):
        while not self._closing:
            self._executor.spin_once(timeout_sec=0.1)
