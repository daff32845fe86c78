from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from rosbags import rosbag1, rosbag2
from rosbags.typesys import Stores, get_typestore

MS = 1_000_000
START = 1_700_000_000_000 * MS


def numbered_image(number, size=(64, 48)):
    """Noise, which does not compress, with its number in the top rows."""
    image = np.random.default_rng(number).integers(0, 256, (size[1], size[0], 3), np.uint8)
    image[:16] = 4 * number % 256
    return image


class Messages:
    """Builds a camera's messages for a bag; times are milliseconds from START."""

    def __init__(self, ros1=False):
        self.ros1 = ros1
        self.store = get_typestore(Stores.ROS1_NOETIC if ros1 else Stores.ROS2_HUMBLE)

    def make(self, kind, *fields):
        return self.store.types[kind.replace("/", "/msg/")](*fields)

    def header(self, ms, frame):
        stamp = self.make("builtin_interfaces/Time", *divmod(0 if ms is None else START + round(ms * MS), 10**9))
        return self.make("std_msgs/Header", *[0] * self.ros1, stamp, frame)

    def image(self, ms, array, encoding="bgr8", frame="camera"):
        height, width = array.shape[:2]
        layout = height, width, encoding, 0, array.nbytes // height
        return self.make("sensor_msgs/Image", self.header(ms, frame), *layout, array.ravel().view(np.uint8))

    def png(self, ms, array, description="bgr8; png compressed bgr8"):
        data = np.pad(cv2.imencode(".png", array)[1].ravel(), (12 * ("Depth" in description), 0))
        return self.make("sensor_msgs/CompressedImage", self.header(ms, "camera"), description, data)

    def info(self, ms, tx=0.0, fx=100.0, frame="camera"):
        p = np.array([[fx, 0, 32, tx], [0, fx, 24, 0], [0, 0, 1, 0]], float)
        matrices = np.zeros(5), p[:, :3].ravel(), np.eye(3).ravel(), p.ravel()
        roi = self.make("sensor_msgs/RegionOfInterest", 0, 0, 0, 0, False)
        return self.make("sensor_msgs/CameraInfo", self.header(ms, frame), 48, 64, "plumb_bob", *matrices, 0, 0, roi)

    def transform(self, parent, child, x):
        shift, turn = self.make("geometry_msgs/Vector3", x, 0, 0), self.make("geometry_msgs/Quaternion", 0, 0, 0, 1)
        pose = self.make("geometry_msgs/Transform", shift, turn)
        return self.make(
            "tf2_msgs/TFMessage", [self.make("geometry_msgs/TransformStamped", self.header(0, parent), child, pose)]
        )

    def stereo(self, numbers, size=(64, 48)):
        """(topic, time of recording, message): left image n shows n, and its right image n + 30."""
        for n in numbers:
            yield "/cam/left/image_rect", 40 * n, self.image(40 * n, numbered_image(n, size))
            yield "/cam/right/image_rect", 40 * n + 1, self.image(40 * n, numbered_image(n + 30, size))
            yield "/cam/left/camera_info", 40 * n + 2, self.info(40 * n)
            yield "/cam/right/camera_info", 40 * n + 3, self.info(40 * n, tx=-10)

    def write(self, path, records, storage="MCAP", compression=None):
        if self.ros1:
            writer, serialize = rosbag1.Writer(path), self.store.serialize_ros1
            if compression:
                writer.set_compression(rosbag1.Writer.CompressionFormat[compression])
            writer.chunk_threshold = 30_000
        else:
            writer = rosbag2.Writer(path, version=8, storage_plugin=rosbag2.StoragePlugin[storage])
            serialize = self.store.serialize_cdr
            if compression:
                writer.set_compression(rosbag2.CompressionMode[compression], rosbag2.CompressionFormat.ZSTD)
        connections = {}
        with writer:
            for topic, ms, message in sorted(records, key=lambda record: record[1]):
                if topic not in connections:
                    connections[topic] = writer.add_connection(topic, message.__msgtype__, typestore=self.store)
                writer.write(connections[topic], START + round(ms * MS), serialize(message, message.__msgtype__))
        return path


@pytest.fixture(scope="session")
def ros2():
    return Messages()


@pytest.fixture(scope="session")
def ros1():
    return Messages(ros1=True)


@pytest.fixture(scope="session")
def numbered():
    """`image(n)` shows the number n, and `of(image)` reads it back, also after lossy compression."""
    return SimpleNamespace(image=numbered_image, of=lambda i: None if i is None else round(i[:8].mean() / 4))
