"""Runs contenders over clips, in one pass from the first frame's ground truth."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from itertools import islice

from tqdm import tqdm

from segtrack_ros.core.mark import Mark
from segtrack_ros.core.result import TrackResult
from segtrack_ros.evaluation.clip import Clip, Kind, Truth
from segtrack_ros.evaluation.followers import CSRT, Contender, Times
from segtrack_ros.evaluation.outcome import Outcome
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.scoring import Samples, Scores, sample, score
from segtrack_ros.recordings.errors import errors_about

# Contenders take turns on this many pixels of decoded frames, so that a change in the machine's load hits all alike.
_TURN_PIXELS = 20_000_000
_NOT_FOR_CSRT = ("ECE", "_tight", "_fixed", "positioned", "depth_right")  # it has no posterior, outline or depth


@dataclass(frozen=True)
class Run:
    """One contender on one object of one clip. The runs of a clip's objects share their `times`."""

    label: str
    clip: str
    scores: Scores
    times: Times
    samples: Samples = field(default_factory=dict)
    trial: str = ""
    object_id: int | None = None  # where the clip has several

    @property
    def name(self) -> str:
        return self.clip if self.object_id is None else f"{self.clip}/{self.object_id}"


def evaluate(
    clips: Sequence[Clip],
    contenders: Sequence[Contender],
    protocol: Protocol | None = None,
    others: Sequence[Clip] | None = None,
    jobs: int = 1,
) -> list[Run]:
    """Each clip is followed by its counterpart in `others`, if given. Several `jobs` distort the wall times."""
    protocol = protocol or Protocol()
    given = protocol.applied_to_all(clips, others)
    run_clip = partial(_run_clip, contenders, protocol)
    runs = []
    with tqdm(total=len(contenders) * sum(clip.length for clip in given), unit="frame", disable=None) as bar:
        if jobs == 1:
            return [run for clip in given for run in run_clip(clip, bar.update)]
        with ProcessPoolExecutor(min(jobs, len(given)), multiprocessing.get_context("spawn")) as pool:
            for clip, clip_runs in zip(given, pool.map(run_clip, given), strict=True):
                runs += clip_runs
                bar.update(len(contenders) * clip.length)
    return runs


def _run_clip(
    contenders: Sequence[Contender], protocol: Protocol, clip: Clip, advance: Callable[[int], object] = int
) -> list[Run]:
    steps = clip.steps(protocol.start)
    frame, marks, truth = next(steps)
    boxes = {label: one.box for label, one in truth.by_id().items() if one.box}

    def compare(result: TrackResult, truth: Truth) -> list[Outcome]:
        return [Outcome.of(result, truth, label, in_detail=clip.kind is not Kind.TRIAL) for label in boxes]

    followers = [contender.follower() for contender in contenders]
    records = []  # by follower, frame and object
    for follower in followers:
        with follower.turn(), errors_about(clip.name):
            records.append([compare(follower.start(frame, marks, boxes), truth)])
        advance(1)
    while batch := list(islice(steps, 1 + _TURN_PIXELS // (frame.size[0] * frame.size[1]))):
        for follower, record in zip(followers, records, strict=True):
            with follower.turn():
                record += [compare(follower.step(frame), truth) for frame, _, truth in batch]
            advance(len(batch))
    return [
        _scored(contender.label, clip, mark, [row[index] for row in record], follower.times, len(marks) > 1)
        for contender, follower, record in zip(contenders, followers, records, strict=True)
        for index, mark in enumerate(marks)
    ]


def _scored(label: str, clip: Clip, mark: Mark, outcomes: list[Outcome], times: Times, is_one_of_several: bool) -> Run:
    scores, samples = score(clip.kind, outcomes), sample(clip.kind, outcomes)
    if label == CSRT:
        scores = {name: value for name, value in scores.items() if not name.endswith(_NOT_FOR_CSRT)}
    elif clip.kind is Kind.TRIAL and (mark.box or mark.mask is not None):
        samples["J_from_box" if mark.box else "J_from_mask"] = samples["J_in_view"]
    return Run(label, clip.name, scores, times, samples, clip.trial, mark.id if is_one_of_several else None)
