"""Fits the confidence, the decisions about presence and the fusion weights, and writes them into the package.

python tuning/fit.py DATA [--preset deep] [--jobs 2]

Each round records what the tracker weighed on its own runs, and fits all records so far, drawn toward the rough numbers
of start.json. The first round runs with those, and the next with the fitted ones, on other footage. `deep` begins with,
and is drawn toward, the numbers of `default`, so fit that first. A rerun with the same libraries gives the
same numbers.
"""

import argparse
import json
from dataclasses import replace
from multiprocessing import Pool
from pathlib import Path

import numpy as np
from records import FUSION, record
from regression import cross_validated

from segtrack_ros.core import fitted
from segtrack_ros.core.presence.policy import REFUSED
from segtrack_ros.evaluation.clip import TIGHT, Kind
from segtrack_ros.evaluation.datasets import find_clips
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.staged.scenes import scene_clips
from segtrack_ros.evaluation.staged.trials import trial_clips

ROUNDS = {"default": 2, "deep": 1}
EVERY_CLIP = {"default": 1, "deep": 2}  # `deep` is slower, and starts nearer its goal
TRIAL_SEED = 100  # and up, so that `segtrack eval --trials` stages other runs
EVERY_TRIAL = 13
INTERRUPTION = 37  # frames of real footage between two searches that are forced, since they are rare otherwise
# One frame's likelihood does not show how a cue keeps errors from building up, so those weights move with restraint.
FUSION_PENALTIES = (5e-2,)

# A sign may only speak on the side that its meaning gives it, which keeps a fit sensible beyond its data.
FOR = {
    *("filter", "template", "identity", "keyframe likeness", "mark likeness", "colour", "mark colour", "texture"),
    *("continuity", "posterior", "backdrop", "motion", "silhouette", "others", "views", "network", "at its depth"),
    *("keyframe texture", "keyframe outline", "keyframe votes", "near", "promising before", "right size"),
}
EITHER = {"bias", "grey", "small", "absence", "has left", "guessed"}


def clips_of(data, round):
    """Each round has all kinds of footage, and a different share of each."""
    masks = find_clips(data / "masks")
    short = Protocol(until=29)
    return [
        *masks[round % 2 :: 2],
        *(short.applied(replace(clip, slack=TIGHT)) for clip in masks[1 - round % 2 :: 2]),
        *(replace(short, grey=True).applied(clip) for clip in masks[round % 3 :: 3]),
        *(Protocol(every=3).applied(clip) for clip in masks[1 - round % 2 :: 2]),
        *Protocol(until=299 * (1 + round), every=1 + 2 * round).applied_to_all(find_clips(data / "boxes")),
        *Protocol(until=799 * (1 + round), every=1 + round).applied_to_all(find_clips(data / "long")),
        *find_clips(data / "stereo")[round % 2 :: 2],
        *scene_clips(data / "masks", data / "stereo")[round::4],
        *trial_clips(data / "masks", seed=TRIAL_SEED + round)[round::EVERY_TRIAL],
        *trial_clips(data / "masks", ["removed", "covered"], TRIAL_SEED + 2 + round)[round::7],
    ]


def run(clip, preset, numbers):
    return record(clip, preset, numbers, interruption=INTERRUPTION * (clip.kind in (Kind.MASKS, Kind.BOXES)))


def fit_signs(title, records, is_wanted, column, start):
    """The weights of the signs for one column of the wanted verdicts. A long run counts by its length's root.

    Also each row's label, and its probability when its sequence is held out.
    """
    rows = [
        (row, len(each.verdicts) ** -0.5, each.source) for each in records for row in each.verdicts if is_wanted(*row)
    ]
    verdicts, weights, sources = zip(*rows, strict=True)
    names = sorted({name for signs, *_ in verdicts for name in signs} - {"scene"})  # it tells data sets apart
    terms = np.array([[signs.get(name, 0.0) for name in names] for signs, *_ in verdicts])
    labels, weights = np.array([row[column] for row in verdicts], float), np.array(weights)
    bounds = [(None, None) if name in EITHER else (0, None) if name in FOR else (None, 0) for name in names]
    coefficients, held_out = cross_validated(
        terms, labels, weights, sources, towards=np.array([start.get(name, 0.0) for name in names]), bounds=bounds
    )
    error, by_mean = (np.average((labels - guess) ** 2, weights=weights) for guess in (held_out, labels.mean()))
    print(f"{title}: {len(labels)} rows, held-out squared error {error:.4f}, against {by_mean:.4f} for the mean")
    rounded = zip(names, coefficients.round(2).tolist(), strict=True)
    return {name: weight for name, weight in rounded if weight}, labels, held_out


def fit_fusion(records, start):
    blocks = [(block, len(each.pixels), each.source) for each in records for block in each.pixels]
    rows = np.vstack([block for block, *_ in blocks])
    counts, sources = (np.repeat([each[index] for each in blocks], len(blocks[0][0])) for index in (1, 2))
    towards = np.array([start[f"pixels.{name}"] for name in FUSION])
    bounds = [(None, None) if name == "bias" else (0, None) for name in FUSION]
    terms, labels, weights = rows[:, :-2], rows[:, -2], rows[:, -1] / counts
    sizes = np.sqrt(np.average(terms**2, axis=0, weights=weights))
    scaled, _ = cross_validated(
        terms / sizes, labels, weights, sources, FUSION_PENALTIES, towards=towards * sizes, bounds=bounds
    )
    return dict(zip((f"pixels.{name}" for name in FUSION), (scaled / sizes).round(2).tolist(), strict=True))


def fit_all(records, start):
    continued, labels, held_out = fit_signs(
        "continued", records, lambda _, found, *rest: not found, 2, start["continued"]
    )
    return {
        "fusion": fit_fusion(records, start["fusion"]),
        "continued": continued,
        "found": fit_signs("found", records, lambda _, found, *rest: found, 2, start["found"])[0],
        "overlap": fit_signs("overlap", records, lambda _, found, right, j: right and j >= 0, 3, start["overlap"])[0],
        "least": {name: round(float(np.quantile(held_out[labels > 0], share)), 4) for name, share in REFUSED.items()},
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder with masks/, boxes/, long/ and stereo/")
    parser.add_argument("--preset", choices=list(fitted.FITTED), default="default")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    numbers = start = json.loads(Path(__file__).with_name("start.json").read_bytes())[args.preset]
    if args.preset == "deep":
        numbers = fitted.FITTED["default"] | {"fusion": start["fusion"]}
        start = numbers | {head: numbers[head] | {"network": start[head]["network"]} for head in ("continued", "found")}
    records = []
    for round in range(ROUNDS[args.preset]):
        clips = sorted(clips_of(args.data, round)[:: EVERY_CLIP[args.preset]], key=lambda clip: clip.source)
        print(f"round {round + 1}: {len(clips)} runs, {sum(clip.length for clip in clips)} frames", flush=True)
        with Pool(args.jobs) as pool:
            records += pool.starmap(run, [(clip, args.preset, numbers) for clip in clips], chunksize=4)
        numbers = fit_all(records, start)
    Path(fitted.__file__).with_name(f"{args.preset}.json").write_text(json.dumps(numbers, indent=2) + "\n")


if __name__ == "__main__":
    main()
