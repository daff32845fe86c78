"""Rates, latencies and idle cost of the node, with its camera in another process. Run it on an idle machine.

scripts/ros-env python benchmarks/node_speed.py [--seconds 20] [CASE...]
"""

import argparse
import multiprocessing
import time
from contextlib import contextmanager

import numpy as np
import rclpy
from sensor_msgs.msg import CameraInfo, Image

from benchmarks.node_camera import TOPICS, SceneCamera, paced
from segtrack_ros.core.box import Box
from segtrack_ros.launching.transport import confine_to_this_machine
from segtrack_ros.msg import Box as BoxMessage
from test.harness.client import BEST_EFFORT, RELIABLE, Client, image, overlap, pixels_of, stamp_of
from test.harness.process import (
    NodeProcess,
    cpu_seconds,
    use_large_image_profile,
    wait_until,
)

VGA, HD = (640, 480), (1280, 720)


class Session:
    """A camera, and the times at which each frame was sent and its mask received."""

    def __init__(self, process, client, camera):
        self.process, self.client, self.camera = process, client, camera
        self.sent, self.received = {}, {}  # by stamp
        self.last_mask, self.index, self._number = None, 0, 0

    def listen(self):
        self.client.listen("mask", self._on_mask)
        self.client.listen("posterior", lambda _: None)
        self.client.listen("objects", lambda _: None)

    def track(self):
        self.listen()
        assert self.client.init(mask=image(self.camera.truth[0])).success
        self.play(30, 2)

    def play(self, rate, seconds, right=True):
        """Returns the stamps."""
        stamps = []
        for _ in paced(rate, seconds):
            stamps.append(time.time_ns())
            self.index, self._number = self.camera.to_and_fro(self._number), self._number + 1
            self.sent[stamps[-1]] = time.monotonic()
            self.camera.send(self.client, self.index, stamps[-1], right)
        return stamps

    def latencies(self, stamps):
        """Milliseconds, of the frames that were answered."""
        wait_until(lambda: stamps[-1] in self.received, "the last mask")
        return np.array(
            [1000 * (self.received[stamp] - self.sent[stamp]) for stamp in stamps if stamp in self.received]
        )

    def settled_count(self, key):
        time.sleep(1.5)  # diagnostics come once a second
        return int(self.client.values("input")[key])

    def _on_mask(self, message):
        self.received.setdefault(stamp_of(message), time.monotonic())
        self.last_mask = message


@contextmanager
def session(size, qos=RELIABLE):
    camera = SceneCamera(*size, frames=45, pillar_width=0)
    with NodeProcess("/bench") as process, Client(process.ready().namespace) as client:
        camera.start(client, qos)
        yield Session(process, client, camera)


def spread(milliseconds):
    return "median {:.1f} ms, 95th percentile {:.1f} ms, most {:.1f} ms".format(
        *np.percentile(milliseconds, [50, 95, 100])
    )


def latency(seconds):
    for size, qos, name in ((VGA, RELIABLE, "reliable"), (HD, RELIABLE, "reliable"), (HD, BEST_EFFORT, "best effort")):
        with session(size, qos) as run:
            run.track()
            before, cpu = run.settled_count("paired"), cpu_seconds(run.process.pid)
            stamps = run.play(30, seconds)
            load, times = (cpu_seconds(run.process.pid) - cpu) / seconds, run.latencies(stamps)
            arrived = (run.settled_count("paired") - before) / len(stamps)
            inside = run.client.values("tracking")
            print(f"{size[0]}x{size[1]} stereo at 30 Hz, {name}; mask, posterior and objects subscribed")
            print(f"  pairs arrived {arrived:.1%}, processed {len(times) / len(stamps):.1%} (targets 99%)")
            print(f"  pair sent to mask received: {spread(times)} (target: 95th under 33.3)")
            print(f"  decoding, tracking and publishing {inside['processing time (ms)']} ms; {load:.0%} of a core")
            rest = run.process.megabytes() - float(inside["history (MB)"])
            print(f"  memory {rest:.0f} MB (target 400), and {inside['history (MB)']} MB of history")
            print(f"  J of the last mask {overlap(pixels_of(run.last_mask), run.camera.truth[run.index]):.2f}")


def only_subscribe():
    """The peer for the idle cost: an rclpy node that takes the same messages and does nothing."""
    rclpy.init()
    node = rclpy.create_node("peer", namespace="/bench")
    for topic in TOPICS:
        node.create_subscription(CameraInfo if "info" in topic else Image, topic, lambda _: None, 10)
    rclpy.spin(node)


def idle(seconds):
    def load(run, pid):
        run.play(30, 6)  # until the history is full
        before = cpu_seconds(pid)
        run.play(30, seconds)
        return (cpu_seconds(pid) - before) / seconds

    with session(VGA) as run:
        alone = load(run, run.process.pid)
        run.listen()
        listened = load(run, run.process.pid)
        run.process.stop()
        peer = multiprocessing.get_context("spawn").Process(target=only_subscribe)
        peer.start()
        floor = load(run, peer.pid)
        peer.kill()
    print("No target, 640x480 stereo and CameraInfo at 30 Hz")
    print(f"  {alone:.1%} of a core (target 10%): {alone / floor:.2f} times a node that only subscribes ({floor:.1%})")
    print(f"  {listened:.1%} with mask, posterior and objects subscribed")


def init(seconds):
    print("~/init at 1280x720 (target 200 ms)")
    with session(HD) as run:
        run.listen()
        times = {"mask": [], "box": [], "mask 3 s old": []}
        for _ in range(max(round(seconds / 4), 2)):
            old_stamp, old_truth = run.play(30, 0.2)[-1], run.camera.truth[run.index]
            run.play(30, 3)
            truth = run.camera.truth[run.index]
            box = BoxMessage(**{name: float(value) for name, value in Box.of_mask(truth)._asdict().items()})
            requests = {"mask": image(truth)}, {"box": box}, {"mask": image(old_truth, old_stamp)}
            for name, fields in zip(times, requests, strict=True):
                started = time.monotonic()
                reply = run.client.init(**fields)
                times[name].append(1000 * (time.monotonic() - started))
                assert reply.success and run.client.reset().success, reply.message
        for name, milliseconds in times.items():
            print(f"  {name}: {spread(milliseconds)}")


def catch_up(seconds):
    print("One object at 640x480 and 30 Hz, while a second is added from a mask 3 s old")
    with session(VGA) as run:
        run.track()
        counts, times, delays = {}, [], []
        run.client.listen("objects", lambda message: counts.setdefault(len(message.objects), time.monotonic()))
        for _ in range(max(round(seconds / 4), 2)):
            old_stamp, old_truth = run.play(30, 0.2)[-1], run.camera.truth[run.index]
            run.play(30, 3)
            reply, answered = run.client.init(mask=image(old_truth, old_stamp)), time.monotonic()
            counts.clear()
            times += list(run.latencies(run.play(30, 2)))
            delays.append(1000 * (counts[2] - answered))
            assert run.client.remove(reply.id).success
        print(f"  processed {len(times) / (60 * len(delays)):.1%}; pair sent to mask received: {spread(times)}")
        print(f"  from the answer until the second is published: {spread(delays)}")


def overload(seconds):
    with session(VGA) as run:
        run.track()
        rate = 5000 / float(run.client.values("tracking")["processing time (ms)"])
        started, stamps, answers = time.monotonic(), [], []
        while time.monotonic() - started < seconds:
            stamps += run.play(rate, 0.5)
            asked = time.monotonic()
            run.client.remove(99)
            answers.append(1000 * (time.monotonic() - asked))
        print(f"Overload at 640x480: {rate:.0f} Hz wanted, {len(stamps) / (time.monotonic() - started):.0f} Hz sent")
        times = run.latencies(stamps)
        print(f"  processed {len(times) / len(stamps):.0%}; pair sent to mask received: {spread(times)}")
        print(f"  a service's answer: {spread(answers)}")


def fallback(_seconds):
    with session(VGA) as run:
        run.track()
        stamps = run.play(30, 2, right=False)
        times = run.latencies(stamps)
        first = min(run.received[stamp] for stamp in stamps if stamp in run.received) - run.sent[stamps[0]]
        print(
            f"The right camera dies: the next mask after {1000 * first:.0f} ms (target 500), then {spread(times[1:])}"
        )


def start(_seconds):
    camera = SceneCamera(*VGA, frames=2, pillar_width=0)
    box = ",".join(map(str, Box.of_mask(camera.truth[0])))
    with Client("/bench") as client:
        masks = []
        client.listen("mask", masks.append)
        started = time.monotonic()
        with NodeProcess("/bench", initial_box=box):
            camera.start(client)
            for _ in paced(30, 60):
                if masks:
                    break
                camera.send(client, 0, time.time_ns())
            print(f"Process start to first mask: {time.monotonic() - started:.2f} s (target 3)")


def main():
    cases = {case.__name__: case for case in (latency, idle, init, catch_up, overload, fallback, start)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("cases", nargs="*", metavar="CASE", help=f"any of {', '.join(cases)} (default: all)")
    parser.add_argument("--seconds", type=float, default=20, help="of each measurement (default: 20)")
    arguments = parser.parse_args()
    if unknown := set(arguments.cases) - set(cases):
        parser.error(f"no such case: {', '.join(unknown)}")
    confine_to_this_machine()
    use_large_image_profile()
    with NodeProcess("/bench") as process:
        process.ready()  # compiled code is cached from here on
    for name in arguments.cases or cases:
        cases[name](arguments.seconds)


if __name__ == "__main__":
    main()
