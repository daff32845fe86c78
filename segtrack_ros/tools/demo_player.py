"""`make demo`: plays the built-in scene into the real node over DDS, and scores what comes back."""

import argparse
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

from sensor_msgs.msg import CameraInfo, Image
from tqdm import tqdm

from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.capture import DEFAULT_FRAME_ID, SECOND
from segtrack_ros.camera.image_message import nanoseconds
from segtrack_ros.core.errors import InputError
from segtrack_ros.core.frame import Frame
from segtrack_ros.demo.scene import Scene
from segtrack_ros.demo.score import Score
from segtrack_ros.launching.transport import confine_to_this_machine
from segtrack_ros.node.input.decoding import image_decoder
from segtrack_ros.node.outputs import MESSAGES
from segtrack_ros.recordings.results.video_writer import VideoWriter
from segtrack_ros.tools.client import Client, connected, use_large_image_profile

_TIMEOUT = 900.0  # seconds; the node's first start compiles its kernels
_OUTPUTS = "labels", "overlay"


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m segtrack_ros.tools.demo_player", description=__doc__)
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the folder for node_overlay.mp4")
    parser.add_argument("--frames", type=int, default=150, metavar="N", help="the length, at 30 Hz (default: 150)")
    args = parser.parse_args()
    if args.frames < 3:
        parser.error("--frames must be 3 or more")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    confine_to_this_machine()  # so that the scene never reaches a robot on the network
    use_large_image_profile()
    video = args.out / "node_overlay.mp4"
    try:
        args.out.mkdir(parents=True, exist_ok=True)
        with _node_process() as process, connected("segtrack_demo", "segtrack", _TIMEOUT) as client:
            client.node.create_timer(0.5, partial(_check_running, process))
            score = _Player(client, Scene(frames=args.frames)).play(video)
    except (InputError, OSError) as error:
        print(f"demo: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    print(score.lines("from publishing a 640x480 pair to receiving its labels"))
    print(f"watch {video}")
    return 0


class _Player:
    """A camera that takes its next pair when the node has answered the last, so that a slow machine skips none."""

    def __init__(self, client: Client, scene: Scene) -> None:
        self._client, self._scene, self._decoder = client, scene, image_decoder()
        self._stamp = time.time_ns()
        self._answers: dict[str, Any] = {}
        self._publishers = {
            (side, kind): client.node.create_publisher(kind, f"{side}/{topic}", 5)
            for side in ("left", "right")
            for kind, topic in ((CameraInfo, "camera_info"), (Image, "image_rect"))
        }
        for name in _OUTPUTS:
            client.node.create_subscription(Image, f"segtrack/{name}", partial(self._answers.__setitem__, name), 5)

    def play(self, video: Path) -> Score:
        client, first, score = self._client, self._scene[0], Score()
        print("starting the node; its first start compiles the tracker", flush=True)
        client.wait_for(self._is_heard, "the node to subscribe")
        client.wait_for(partial(self._greet, first.frame), "the node's outputs")
        for mark in first.marks:
            client.init(mark)
        with VideoWriter(video, self._scene.fps) as writer:
            for shot in tqdm(self._scene, unit="frame", disable=None, leave=False):
                started = self._publish(shot.frame)
                labels = self._answer("labels")
                seconds = time.perf_counter() - started
                writer.write(self._decoder.picture(self._answer("overlay")))
                score.add(shot, self._decoder.picture(labels), seconds)
        return score

    def _is_heard(self) -> bool:
        return all(publisher.get_subscription_count() for publisher in self._publishers.values())

    def _greet(self, frame: Frame) -> bool:
        """Show a frame until both outputs come: the node computes them only once it has discovered a listener."""
        self._publish(frame)
        deadline = time.monotonic() + 1
        self._client.wait_for(lambda: all(map(self._has, _OUTPUTS)) or time.monotonic() > deadline, "an answer")
        return len(self._answers) == len(_OUTPUTS)

    def _publish(self, frame: Frame) -> float:
        """Returns the time at which the messages were ready."""
        camera = self._scene.camera
        self._stamp += round(SECOND / self._scene.fps)
        header = MESSAGES.header(self._stamp, DEFAULT_FRAME_ID)
        messages = {}
        for side, baseline in ("left", 0.0), ("right", camera.baseline or 0.0):
            lens = Calibration.pinhole(*frame.size, camera.fx, camera.fy, camera.cx, camera.cy, baseline)
            messages[side, CameraInfo] = MESSAGES.camera_info(header, lens)
            messages[side, Image] = MESSAGES.image(header, getattr(frame, side))
        started = time.perf_counter()
        for key, message in messages.items():
            self._publishers[key].publish(message)
        return started

    def _has(self, name: str) -> bool:
        return name in self._answers and nanoseconds(self._answers[name].header.stamp) == self._stamp

    def _answer(self, name: str) -> Any:
        self._client.wait_for(partial(self._has, name), f"the node's {name}")
        return self._answers[name]


@contextmanager
def _node_process() -> Iterator[subprocess.Popen[bytes]]:
    """On a busy machine the right image may be late, so the node is told to wait for it."""
    options = "--ros-args", "-p", "sync_timeout:=10.0"
    with subprocess.Popen([sys.executable, "-m", "segtrack_ros.node.main", *options]) as process:
        try:
            yield process
        finally:
            process.terminate()
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)
            process.kill()


def _check_running(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is not None:
        raise InputError(f"the node ended early, with status {process.returncode}")


if __name__ == "__main__":
    sys.exit(main())
