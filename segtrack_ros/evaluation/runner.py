"""Runs contenders over clips, in one pass from the first frame's ground truth."""

import multiprocessing
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from itertools import islice

from tqdm import tqdm

from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.clip import Clip
from segtrack_ros.evaluation.followers import CSRT, Contender, Times
from segtrack_ros.evaluation.observation import Observation
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.scoring import Scores, score

# Contenders take turns on this many pixels of decoded frames, so that a change in the machine's load hits all alike.
_TURN_PIXELS = 20_000_000
_NOT_FOR_CSRT = ("ECE", "_tight", "_fixed", "positioned", "depth_right")  # it has no posterior, outline or depth


@dataclass(frozen=True)
class Run:
    """One contender on one clip."""

    label: str
    clip: str
    scores: Scores
    times: Times


def evaluate(
    clips: Sequence[Clip],
    contenders: Sequence[Contender],
    protocol: Protocol | None = None,
    others: Sequence[Clip] | None = None,
    jobs: int = 1,
) -> list[Run]:
    """Each clip is followed by its counterpart in `others`, if given. Several `jobs` distort the wall times."""
    protocol = protocol or Protocol()
    given = [protocol.applied(clip, others[index] if others else None) for index, clip in enumerate(clips)]
    run_clip = partial(_run_clip, contenders, protocol)
    runs = []
    with tqdm(total=len(contenders) * sum(clip.length for clip in given), unit="frame", disable=None) as bar:
        if jobs == 1:
            return [run for clip in given for run in run_clip(clip, bar.update)]
        with ProcessPoolExecutor(min(jobs, len(given)), multiprocessing.get_context("spawn")) as pool:
            for clip_runs in pool.map(run_clip, given):
                runs += clip_runs
                bar.update(sum(len(run.times.wall) for run in clip_runs))
    return runs


def _run_clip(
    contenders: Sequence[Contender], protocol: Protocol, clip: Clip, advance: Callable[[int], object] = int
) -> list[Run]:
    shots = clip.steps(protocol.start)
    frame, [mark], truth = next(shots)
    box = truth.box
    assert box is not None
    followers = [contender.follower() for contender in contenders]
    observed = []
    for follower in followers:
        with follower.turn():
            try:
                observed.append([Observation.of(follower.start(frame, mark, box), truth)])
            except InputError as error:
                raise InputError(f"{clip.name}: {error}") from None
        advance(1)
    while batch := list(islice(shots, 1 + _TURN_PIXELS // (frame.size[0] * frame.size[1]))):
        for follower, observations in zip(followers, observed, strict=True):
            with follower.turn():
                observations += [Observation.of(follower.step(frame), truth) for frame, _, truth in batch]
            advance(len(batch))
    runs = []
    for contender, follower, observations in zip(contenders, followers, observed, strict=True):
        scores = score(clip.kind, observations)
        if contender.label == CSRT:
            scores = {name: value for name, value in scores.items() if not name.endswith(_NOT_FOR_CSRT)}
        runs.append(Run(contender.label, clip.name, scores, follower.times))
    return runs
