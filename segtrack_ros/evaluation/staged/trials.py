"""Lists the runs of each trial: what happens to a robot's camera every day, staged with exact truth."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np

from segtrack_ros.core.errors import InputError
from segtrack_ros.evaluation.clip import TIGHT, Clip, Kind, Shots
from segtrack_ros.evaluation.datasets import choose_clips
from segtrack_ros.evaluation.staged import disturbances
from segtrack_ros.evaluation.staged.source import mask_clips, read_source
from segtrack_ros.evaluation.staged.stage import Stage

_SLACK = 0.05, 0.3  # of a rough box, on each side


@dataclass(frozen=True)
class Trial:
    """Each sequence gets a run for each variant: a camera (mono, stereo or either) and a start (mask, box or rough)."""

    play: Callable[[Stage], Shots]
    frames: tuple[int, int]  # the shortest and the longest run
    variants: tuple[tuple[str, str], ...] = (("mono", "mask"), ("stereo", "mask"), ("either", "box"))


TRIALS = {
    "plain": Trial(disturbances.plain, (45, 45), (("mono", "mask"),)),
    "rough-box": Trial(disturbances.plain, (45, 45), (("mono", "rough"),) * 2),
    "exposure": Trial(disturbances.exposure, (45, 45), (("mono", "mask"),) * 4),
    "removed": Trial(
        disturbances.removed, (45, 60), tuple((c, s) for c in ("mono", "stereo") for s in ("mask", "box"))
    ),
    "covered": Trial(disturbances.covered, (80, 140)),
    "twin": Trial(disturbances.twin, (110, 150)),
    "neighbour": Trial(disturbances.neighbour, (90, 140)),
    "blank-wall": Trial(disturbances.blank_wall, (60, 110)),
    "hand": Trial(disturbances.hand, (90, 140)),
    "resized": Trial(disturbances.resized, (90, 130)),
    "turned": Trial(disturbances.turned, (90, 130)),
    "cut": Trial(disturbances.cut, (50, 80), (("mono", "mask"), ("mono", "box"))),
    "projector": Trial(disturbances.projector, (60, 100)),
    "pole": Trial(disturbances.pole, (45, 110)),
}


def trial_clips(
    folder: Path,
    names: Sequence[str] = (),
    seed: int = 0,
    every: int = 1,
    sequences: Sequence[str] = (),
    split: str | None = None,
) -> list[Clip]:
    """The runs of the named trials, or of all, on each `every`th of the chosen sequences of a mask data set.

    A run depends on the data set, the seed and its own name, but not on which others are chosen.
    """
    for name in names:
        if name not in TRIALS:
            raise InputError(f"no trial is named {name!r}; there are {', '.join(TRIALS)}")
    pool = mask_clips(folder, split)
    if len(pool) < 2:
        raise InputError(f"the trials need two sequences with masks or more, and {folder} has one")
    return [
        _run(folder, split, name, clip.name, variant, seed)
        for name in dict.fromkeys(names or TRIALS)
        for clip in choose_clips(list(pool.values()), sequences)[::every]
        for variant in range(len(TRIALS[name].variants))
    ]


def _run(folder: Path, split: str | None, name: str, source: str, variant: int, seed: int) -> Clip:
    trial, rng = TRIALS[name], np.random.default_rng([seed, variant, zlib.crc32(f"{name}/{source}".encode())])
    camera, start = trial.variants[variant]
    camera = str(rng.choice(["mono", "stereo"])) if camera == "either" else camera
    other = str(rng.choice([other for other in mask_clips(folder, split) if other != source]))
    length = int(rng.integers(*trial.frames, endpoint=True))
    slack = {"mask": None, "box": TIGHT, "rough": tuple(rng.uniform(*_SLACK, 4).tolist())}[start]
    shots = partial(_shots, trial, folder, split, (source, other), int(rng.integers(2**62)), length, camera == "stereo")
    label = f"{name}/{source}/{variant}-{camera}-{start}"
    return Clip(label, Kind.TRIAL, length, shots, slack=slack, trial=name, staged_from=source)


def _shots(
    trial: Trial, folder: Path, split: str | None, names: tuple[str, str], seed: int, length: int, is_stereo: bool
) -> Shots:
    source, other = (read_source(folder, split, name) for name in names)
    return trial.play(Stage(source, other, np.random.default_rng(seed), length, is_stereo))
