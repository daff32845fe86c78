"""One tracker through many passes of a scene: do its memory, its time and its accuracy hold? Needs Linux.

python benchmarks/endurance.py [--frames 100000] [--size 640 480]

The object is marked once. In each pass it goes behind a pillar, a second object is added and removed, the camera
restarts at half the size and shows black, frozen and noise frames, and then the stamps go back as in a looping bag.
The exit status is 1 if a result is not finite, memory or time grow by 5%, or J falls by 0.03.
"""

import time
from dataclasses import dataclass

import cv2
import numpy as np
from common import config_of, parser_for, process_megabytes, run, show
from tqdm import trange

from segtrack_ros.core.frame import Frame
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import State
from segtrack_ros.demo.scene import Scene
from segtrack_ros.evaluation.followers import Contender, ready_tracker
from segtrack_ros.evaluation.measures import jaccard

SCENE_FRAMES, RESTART_FRAMES = 150, 50
SETTLING_FRAMES = 10  # after the loop's jump, left out of J in every pass
MAX_GROWTH, MAX_J_LOSS = 0.05, 0.03


@dataclass
class Pass:
    j: float
    ms: float
    cpu_ms: float
    megabytes: float
    lost: int
    not_finite: int


def restart_frames(last):
    small = cv2.resize(last.left, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    noise = np.random.default_rng(0).integers(0, 256, small.shape, np.uint8)
    images = [small, np.zeros_like(small), np.full_like(small, 255), noise, np.ascontiguousarray(small[::-1])]
    return [
        Frame(images[index * len(images) // RESTART_FRAMES], stamp=last.stamp + 1 + index / 30)
        for index in range(RESTART_FRAMES)
    ]


def is_finite(result):
    values = [patch.posterior for patch in result.patches]
    for tracked in result.objects:
        values += [tracked.confidence, tracked.extent]
        if position := tracked.position:
            values += [value for value in vars(position).values() if value is not None]
    return all(np.isfinite(value).all() for value in values)


def one_pass(tracker, frames, truths):
    width, height = frames[0].size
    js, times, cpu, lost, not_finite = [], [], 0.0, 0, 0
    for index, frame in enumerate(frames):
        started = time.process_time()
        result = tracker.step(frame, [] if tracker.ids else [Mark(mask=truths[0], id=1)])
        cpu += time.process_time() - started
        times.append(result.ms)
        lost += result.objects[0].state is State.LOST
        not_finite += not is_finite(result)
        if SETTLING_FRAMES <= index < len(truths) and 2 * truths[index].sum() >= truths[0].sum():
            js.append(jaccard(result.labels == 1, truths[index]))
        if index in (20, 120):
            tracker.add(Mark(box=(0.1 * width, 0.05 * height, 0.15 * width, 0.15 * height), id=2))
        if index in (30, 130):
            tracker.remove(2)
    return Pass(np.mean(js), np.mean(times), 1000 * cpu / len(frames), process_megabytes("VmRSS"), lost, not_finite)


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--frames", type=int, default=100_000, help="rounded to whole passes, and at least three")
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("WIDTH", "HEIGHT"))
    args = parser.parse_args()
    scene = Scene(*args.size, frames=SCENE_FRAMES, pillar_width=1.5)
    frames, truths = zip(*((shot.frame, shot.labels > 0) for shot in scene), strict=True)
    frames = [*frames, *restart_frames(frames[-1])]
    scene_megabytes = process_megabytes("VmRSS")  # taken off, lest the stored frames dilute the growth
    tracker = ready_tracker(Contender("segtrack", config_of(args)))
    count = max(round(args.frames / len(frames)), 3)
    passes = [one_pass(tracker, frames, truths) for _ in trange(count, unit="pass", disable=None)]

    tenth = max(count // 10, 1)
    early, late = passes[tenth : 2 * tenth], passes[-tenth:]
    rows, holds = [], True
    for name, field, base in (("ms", "ms", 0), ("CPU ms", "cpu_ms", 0), ("MB", "megabytes", scene_megabytes)):
        before, after = (float(np.median([getattr(each, field) for each in part])) - base for part in (early, late))
        rows.append([name, before, after, f"{after / before - 1:+.1%}"])
        holds &= after / before - 1 < MAX_GROWTH
    first, last = float(passes[0].j), float(passes[-1].j)
    rows.append(["J, first and last pass", first, last, f"{last - first:+.3f}"])
    show(f"{count * len(frames)} frames in {count} passes", ["", "second tenth", "last tenth", "change"], rows)
    lost, not_finite = sum(each.lost for each in passes), sum(each.not_finite for each in passes)
    print(f"\n{2 * count} additions and as many removals, {lost} frames lost, {not_finite} results not finite")
    print(f"J of the worst pass: {min(each.j for each in passes):.3f}")
    return int(not holds or not_finite > 0 or last < first - MAX_J_LOSS)


if __name__ == "__main__":
    run(main)
