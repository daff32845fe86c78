"""Time a frame through Python, beside CSRT on the same frames, and by stage. Run it on an idle machine.

python benchmarks/speed.py DATA [--frames 20] [--cases one-camera stereo one-thread deep searching size objects]

DATA holds masks/ and boxes/, of which each sequence's first frames are used. The other cases use the built-in scene.
"""

from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from common import config_of, first_frames, left_only, parser_for, run, show

from segtrack_ros.core.box import Box
from segtrack_ros.core.config import TrackerConfig
from segtrack_ros.core.result import State
from segtrack_ros.demo.scene import Scene
from segtrack_ros.evaluation.clip import Clip, Kind, Truth
from segtrack_ros.evaluation.datasets import find_clips
from segtrack_ros.evaluation.followers import CSRT, Contender, ready_tracker
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.report import summarise
from segtrack_ros.evaluation.runner import evaluate

CASES = ("one-camera", "stereo", "one-thread", "deep", "searching", "size", "objects")


class Speed:
    """Each case adds rows of name, time, what it is compared with, that time, and their ratio."""

    def __init__(self, args):
        self.config, self.frames = config_of(args), args.frames
        self.clips = {name: find_clips(args.data / name)[: args.limit] for name in ("masks", "boxes")}
        self.rows, self.stages = [], {}

    def add(self, name, ms, peer, peer_ms):
        self.rows.append([name, float(ms), peer, float(peer_ms), float(ms / peer_ms)])

    def beside_csrt(self, where, clips, configs):
        threads = next(iter(configs.values())).threads
        contenders = [Contender(label, config) for label, config in configs.items()]
        reports = summarise(evaluate(clips, [*contenders, Contender.csrt(threads)]))
        for label in configs:
            self.add(f"{label}, {where}", reports[label].mean["ms"], CSRT, reports[CSRT].mean["ms"])
            self.stages[f"{label}, {where}"] = reports[label].stage_ms

    def on_data(self, configs):
        for name, clips in self.clips.items():
            self.beside_csrt(name, [first_frames(clip, self.frames) for clip in clips], configs)

    def stereo(self):
        clip = scene_clip(Scene(frames=5 * self.frames))
        self.beside_csrt("640x480", [clip], {"stereo": self.config})

    def searching(self):
        """The object passes behind a pillar; then the camera shows something else for a quarter of the frames."""
        scene = Scene(frames=9 * self.frames, pillar_width=1.5)
        shots = Protocol().applied(scene_clip(scene), self.clips["masks"][0]).shots()
        frames = [frame for frame, _ in shots][: 12 * self.frames]
        results = list(self.follow(left_only(frames), scene[0].marks))
        times, lost = [ms for ms, _ in results], sum(state is State.LOST for _, state in results)
        name = f"99th percentile, {lost} of {len(times)} frames lost"
        self.add(name, np.percentile(times, 99), "median", np.median(times))

    def size(self):
        """The camera's field of view is the same from top to bottom."""
        for cameras, large, small in self.pairs(Scene(1920, 1080), Scene(640, 480)):
            self.add(f"1920x1080, {cameras}", large, "640x480", small)

    def objects(self):
        """The single object is the middle one of the five."""
        for cameras, five, one in self.pairs(Scene(objects=5), Scene(objects=5), second_marks=slice(2, 3)):
            self.add(f"five objects, {cameras}", five, "one", one)

    def pairs(self, first, second, second_marks=slice(None)):
        inputs = [
            ([scene[index].frame for index in range(2 * self.frames)], scene[0].marks[chosen])
            for scene, chosen in ((first, slice(None)), (second, second_marks))
        ]
        for cameras, given in (("one camera", left_only), ("stereo", list)):
            yield cameras, *(np.mean([ms for ms, _ in self.follow(given(frames), marks)]) for frames, marks in inputs)

    def follow(self, frames, marks):
        tracker = ready_tracker(Contender("segtrack", self.config))
        tracker.step(frames[0], marks)
        return ((result.ms, result.objects[0].state) for result in map(tracker.step, frames[1:]))


def scene_clip(scene):
    shots = [(shot.frame, Truth(Box.of_mask(shot.labels), shot.labels > 0)) for shot in scene]
    return Clip("scene", Kind.MASKS, len(shots), partial(iter, shots))


def main():
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--frames", type=int, default=20, help="of each sequence; the scenes' lengths scale with it")
    parser.add_argument("--limit", type=int, help="only each data set's first sequences")
    parser.add_argument("--cases", nargs="+", choices=CASES, default=CASES)
    args = parser.parse_args()
    speed = Speed(args)
    deep = replace(TrackerConfig.preset("deep"), threads=speed.config.threads)
    configs = {"one-camera": speed.config, "deep": deep}
    if chosen := {case: config for case, config in configs.items() if case in args.cases}:
        speed.on_data(chosen)
    if "one-thread" in args.cases:
        speed.on_data({"one-thread": replace(speed.config, threads=1)})
    for case in ("stereo", "searching", "size", "objects"):
        if case in args.cases:
            getattr(speed, case)()
    show("Time a frame", ["case", "ms", "against", "its ms", "ratio"], speed.rows)
    stages = list(dict.fromkeys(stage for times in speed.stages.values() for stage in times))
    rows = [[stage, *(f"{times.get(stage, 0):.2f}" for times in speed.stages.values())] for stage in stages]
    show("By stage, ms; stages that run side by side overlap", ["stage", *speed.stages], rows)


if __name__ == "__main__":
    run(main)
