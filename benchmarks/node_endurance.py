"""The node for a long time: a looping bag with a full occlusion, camera restarts, and init and remove calls.

    scripts/ros-env python benchmarks/node_endurance.py [--seconds 1800]

One object is marked once and followed throughout. It exits with 1 if a target is missed.
"""

import argparse
import math
import sys
import time
from collections import Counter
from typing import NamedTuple

import numpy as np

from benchmarks.node_camera import SceneCamera, paced
from segtrack_ros.launching.transport import confine_to_this_machine
from segtrack_ros.msg import Box
from test.harness.client import BEST_EFFORT, PERIOD, RELIABLE, SECOND, Client, image, overlap, pixels_of, stamp_of
from test.harness.process import NodeProcess, cpu_seconds, use_large_image_profile

FRAMES = 150
START = 1000 * SECOND
DISTURBANCES = ("none", "init and remove", "right camera dies", "camera restarts")


class Pass(NamedTuple):
    j: float
    cpu_ms: float  # a processed frame
    megabytes: float


class Watcher:
    """Scores the first object, and counts its states and the numbers that are not finite."""

    def __init__(self, client, camera):
        self.scores, self.events = {}, Counter()
        self._truth = camera.truth
        client.listen("labels", self._on_labels)
        client.listen("objects", self._on_objects)
        client.listen("posterior", lambda message: self._check(pixels_of(message).sum()))

    def _on_labels(self, message):
        index = (stamp_of(message) - START) // PERIOD
        self.scores[index] = overlap(pixels_of(message) == 1, self._truth[index])

    def _on_objects(self, message):
        for one in message.objects:
            self.events[f"frames {one.state}"] += one.id == 1
            vectors = (getattr(vector, axis) for vector in (one.position, one.size, one.velocity) for axis in "xyz")
            self._check(one.confidence + one.extent.x + one.extent.w + sum(one.position_covariance) + sum(vectors))

    def _check(self, number):
        self.events["not finite"] += not math.isfinite(number)


def play_pass(client, camera, disturbance, events):
    for index in paced(30, FRAMES / 30):
        if disturbance == "camera restarts" and index in (20, 120):
            camera.start(client, BEST_EFFORT if index == 20 else RELIABLE)
            events["camera restarts"] += 1
        right = disturbance != "right camera dies" or not (10 < index < 40 or index > 110)
        camera.send(client, index, START + index * PERIOD, right)
        if disturbance == "init and remove" and index % 20 == 5:
            reply = client.init(box=Box(x=20.0 + index, y=20.0, w=80.0, h=60.0))
            events["init calls"] += 1
            events["refused calls"] += not reply.success
        if disturbance == "init and remove" and index % 20 == 9:
            events["remove calls"] += 1
            events["refused calls"] += not client.remove(reply.id).success
    events["bag loops"] += 1


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float, default=1800, help="at least 80 are run (default: 1800)")
    seconds = parser.parse_args().seconds
    confine_to_this_machine()
    use_large_image_profile()
    camera, calm = SceneCamera(640, 480, FRAMES, pillar_width=1.5), []
    with NodeProcess("/endurance") as process, Client(process.ready().namespace) as client:
        watcher = Watcher(client, camera)
        camera.start(client)
        assert client.init(mask=image(camera.truth[0])).success
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline or len(calm) < 4:
            for disturbance in DISTURBANCES:
                watcher.scores, cpu = {}, cpu_seconds(process.pid)
                play_pass(client, camera, disturbance, watcher.events)
                if disturbance == "none":
                    scores = list(watcher.scores.values())
                    cpu_ms = 1000 * (cpu_seconds(process.pid) - cpu) / len(scores)
                    calm.append(Pass(float(np.mean(scores)), cpu_ms, process.megabytes()))
                    print("J {:.3f}, {:.1f} ms of CPU a frame, {:.0f} MB".format(*calm[-1]), flush=True)
        code = process.stop()

    # The first quarter is warm-up. The second is compared with the last.
    quarter = len(calm) // 4
    early, late = (Pass(*np.median(part, axis=0)) for part in (calm[quarter : 2 * quarter], calm[-quarter:]))
    memory, cpu = late.megabytes / early.megabytes - 1, late.cpu_ms / early.cpu_ms - 1
    faults = process.log.count("Traceback") + watcher.events["not finite"] + watcher.events["refused calls"]
    checks = {
        f"memory grew by {memory:+.1%} (under 5%)": memory < 0.05,
        f"time a frame grew by {cpu:+.1%} (under 5%)": cpu < 0.05,
        f"J was {calm[0].j:.3f} at first and {calm[-1].j:.3f} at last (within 0.03)": calm[-1].j > calm[0].j - 0.03,
        f"{faults} exceptions, NaNs or refusals; exit code {code}": not faults and not code,
    }
    print(", ".join(f"{count} {name}" for name, count in watcher.events.items()))
    for text, met in checks.items():
        print("met:   " if met else "MISSED:", text)
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
