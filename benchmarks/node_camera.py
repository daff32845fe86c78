"""A stereo camera that shows the demo scene, for the node's benchmarks."""

import time

from sensor_msgs.msg import CameraInfo, Image

from segtrack_ros.demo.scene import Scene
from test.harness.client import RELIABLE, camera_infos, header, image

TOPICS = ("left/image_rect", "right/image_rect", "left/camera_info", "right/camera_info")


class SceneCamera:
    """Its messages are made beforehand, so that it takes little of the processor from the node."""

    def __init__(self, width, height, frames, **scene):
        self.truth, self._messages = [], []
        for shot in Scene(width, height, frames=frames, **scene):
            self.truth.append(shot.labels)
            infos = camera_infos(shot.frame.camera, shot.frame.size)
            self._messages.append((image(shot.frame.left), image(shot.frame.right), *infos))

    def start(self, client, qos=RELIABLE):
        for topic, kind in zip(TOPICS, (Image, Image, CameraInfo, CameraInfo), strict=True):
            client.advertise(topic, kind, qos)

    def send(self, client, index, stamp, right=True):
        stamped = header(stamp)
        for topic, message in zip(TOPICS, self._messages[index], strict=True):
            if right or not topic.startswith("right"):
                message.header = stamped
                client.publish(topic, message)

    def to_and_fro(self, number):
        """The index of the frame to show, so that the scene never jumps."""
        last = len(self.truth) - 1
        return last - abs(number % (2 * last) - last)


def paced(rate, seconds):
    """Yields 0, 1, 2... at this rate, or as near to it as the caller allows."""
    due = time.monotonic()
    for number in range(round(rate * seconds)):
        time.sleep(max(due - time.monotonic(), 0))
        due = max(due, time.monotonic() - 1 / rate) + 1 / rate
        yield number
