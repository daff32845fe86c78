"""Fits segtrack_ros/core/outline/weights.py: python -m tuning.fit_outline DATA/masks

Marks are drawn at random, from a fixed seed, on five frames of each sequence: true boxes, boxes with uneven slack of up
to about 0.3 a side, loops and single strokes. Frames are shrunk at random, and some are grey. Each counts with and
without the next image, and each object is also pasted, still, on another sequence's frame.

The weights of the first guess, of the rounds and of the expected overlap are logistic regressions. A coordinate search
for J finds the cut's three, for each kind of mark. The printed figures are for fresh marks, at the working size, and
cross-validated over sequences but for the cut. It takes about four minutes and several gigabytes.
"""

import argparse
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from scipy.special import expit

from segtrack_ros.core.box import Box
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner, weights
from segtrack_ros.core.outline.canvas import Canvas, working_picture
from segtrack_ros.core.outline.cut import cut
from segtrack_ros.core.outline.layout import Bounds, Layout
from segtrack_ros.core.outline.linear import weighed
from segtrack_ros.core.outline.motion import Motion, RegionMotion
from segtrack_ros.core.outline.overlap import overlap_cues
from segtrack_ros.core.outline.partition import Partition
from segtrack_ros.core.outline.regions import SIDE
from segtrack_ros.core.outline.self_training import ROUNDS, SelfTraining
from segtrack_ros.evaluation.measures import jaccard
from segtrack_ros.evaluation.strokes import generated_strokes
from segtrack_ros.recordings.files.mask_files import read_annotation
from segtrack_ros.recordings.files.sequences import open_sequence

FOLDS = 5
FRAMES = 5  # of each sequence
SLACKS = {"true box": (0, 0), "slack to 0.13": (0.02, 0.13), "slack to 0.24": (0.13, 0.24)}  # a box's mean, a side
RIDGE = 0.3
CUT_START = {"bias": 0.8, "colour": 0.4, "border": 3.0}
CUT_STEPS = {"bias": 0.2, "colour": 0.1, "border": 1.0}
THINNING = 4  # every so many regions enter a regression


@dataclass(frozen=True)
class Shot:
    sequence: int
    image: np.ndarray
    later: np.ndarray | None
    truth: np.ndarray

    @property
    def fold(self):
        return self.sequence % FOLDS


@dataclass(frozen=True)
class Sample:
    """One partition of a marked shot. `truth` and `weight` are of its open regions."""

    fold: int
    kind: Bounds
    training: SelfTraining
    motion: RegionMotion | None
    truth: np.ndarray
    weight: np.ndarray


@dataclass(frozen=True)
class Outcome:
    """What all partitions say of a marked shot, with weights that were fitted without its sequence."""

    fold: int
    kind: Bounds
    name: str
    canvas: Canvas
    log_odds: np.ndarray
    truth: np.ndarray

    def found(self, for_cut):
        return cut(self.canvas, self.log_odds.mean(axis=0), for_cut)


def read_shots(data):
    for sequence, video in enumerate(sorted(data.glob("*/video.mp4"))):
        masks, images = sorted((video.parent / "masks").iterdir()), list(open_sequence(video).images())
        for index in np.linspace(0, len(masks) - 2, FRAMES).astype(int):
            truth = read_annotation(masks[index]) > 0
            if truth.sum() > 400:
                yield Shot(sequence, images[index], images[index + 1], truth)


def shrunk(image, scale):
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def varied(shot, rng):
    """As from another camera."""
    scale = min(max(rng.uniform(0.35, 1.3), np.sqrt(400 / shot.truth.sum())), 1)
    images = [shrunk(image, scale) for image in (shot.image, shot.later)]
    if rng.random() < 0.1:
        images = [cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) for image in images]
    return Shot(shot.sequence, *images, shrunk(shot.truth.astype(np.float32), scale) > 0.5)


def pasted(shot, shots, rng):
    """The object on a frame of another sequence of its fold, clear of that one's object if it can be."""
    others = [other for other in shots if other.fold == shot.fold and other.sequence != shot.sequence] or [shot]
    other, around = others[rng.integers(len(others))], Box.of_mask(shot.truth).slices()
    scale = min(rng.uniform(0.25, 0.55) * min(other.truth.shape) / max(shot.truth[around].shape), 1)
    cut_out, shape = shrunk(shot.image[around], scale), shrunk(shot.truth[around].astype(np.float32), scale)
    corners = rng.integers(np.subtract(other.truth.shape, shape.shape), size=(8, 2))
    places = [Box(x, y, *shape.shape[::-1]).slices() for y, x in corners]
    place = min(places, key=lambda place: other.truth[place].sum())
    layer, cover = other.image.copy(), np.zeros(other.truth.shape, np.float32)
    layer[place], cover[place] = cut_out, shape
    soft = cv2.GaussianBlur(cover, (0, 0), 0.7)
    return Shot(shot.sequence, cv2.blendLinear(layer, other.image, soft, 1 - soft), None, cover > 0.5)


def drawn_box(truth, slack, rng):
    """Each side has its own share of the slack, and may cut a little off."""
    x, y, w, h = Box.of_mask(truth)
    left, top, right, bottom = (slack * rng.uniform(0.4, 1.6, 4) + rng.normal(0, 0.02 * (slack > 0), 4)) * (w, h, w, h)
    return Mark(box=Box(x - left, y - top, w + left + right, h + top + bottom))


def marked(shots, everywhere, rng):
    """A name, a shot and a mark, for each way of marking each shot."""
    for original in shots:
        for name, slacks in SLACKS.items():
            shot = varied(original, rng)
            yield name, shot, drawn_box(shot.truth, rng.uniform(*slacks), rng)
        shot = pasted(original, everywhere, rng)
        yield "pasted, any slack", shot, drawn_box(shot.truth, max(rng.uniform(-0.05, 0.24), 0), rng)
        shot = varied(original, rng)
        strokes = generated_strokes(shot.truth)
        wider = np.ones((1 + int(rng.uniform(0, 0.4) * np.sqrt(shot.truth.sum())),) * 2, np.uint8)
        loop = generated_strokes(cv2.dilate(shot.truth.view(np.uint8), wider)).background_strokes
        yield "stroke and loop", shot, Mark(object_strokes=strokes.object_strokes, background_strokes=loop)
        yield "stroke alone", shot, Mark(object_strokes=strokes.object_strokes)


def samples_of(shot, mark, rng):
    layout = Layout.of(mark, *shot.truth.shape[::-1])
    canvas = Canvas.of(shot.image, None, layout)
    partition = Partition(canvas, rng.integers(SIDE, size=2))
    truth, training = layout.resampled(shot.truth[layout.window].astype(np.float32)), SelfTraining(partition)
    # An error costs J in proportion to the object's area, but a thin object is not to outweigh the rest.
    weight = partition.regions.areas[partition.open] / np.sqrt(truth.sum() * canvas.allowed.sum())
    motions = [None]
    if shot.later is not None:
        motion = Motion.between(canvas.picture, working_picture(shot.later, layout), canvas.allowed)
        motions.append(RegionMotion(motion, partition))
    return [Sample(shot.fold, layout.kind, training, each, partition.mean(truth), weight) for each in motions]


def regression(cues, truths, importances, folds):
    """Weights for each fold, fitted without it, and last those fitted to all. The arguments have one entry a case."""
    names = list(dict.fromkeys(name for each in cues for name in each))
    tables = [
        np.column_stack([np.broadcast_to(each.get(name, 0), len(truth))[::THINNING] for name in names])
        for each, truth in zip(cues, truths, strict=True)
    ]
    fold, table = np.repeat(folds, [len(each) for each in tables]), np.vstack(tables)
    truth, importance = (np.concatenate([each[::THINNING] for each in column]) for column in (truths, importances))
    fitted, solution = [], np.zeros(len(names))
    for left_out in range(FOLDS + 1):
        weight = THINNING * importance * (fold != left_out)
        for _ in range(30):  # Newton's method
            belief = expit(table @ solution)
            curvature = (table.T * (weight * belief * (1 - belief))) @ table + RIDGE * np.eye(len(names))
            step = np.linalg.solve(curvature, table.T @ (weight * (truth - belief)) - RIDGE * solution)
            solution = solution + step
            if np.abs(step).max() < 1e-3:
                break
        fitted.append(dict(zip(names, solution.round(3).tolist(), strict=True)))
    return fitted


def fit_regions(samples):
    """The first guess's weights and the rounds'. Those learn from the beliefs that they themselves lead to."""

    def fitted(cues):
        cases = samples * (len(cues) // len(samples))
        return regression(cues, *zip(*((case.truth, case.weight, case.fold) for case in cases), strict=True))

    cues, seen = [sample.training.guess_cues(sample.motion) for sample in samples], []
    for_guess = latest = fitted(cues)
    for _ in range(ROUNDS):
        cues = [
            sample.training.round_cues(weighed(before, latest[sample.fold]), sample.motion)
            for sample, before in zip(samples, cues, strict=True)
        ]
        seen += cues
        latest = fitted(seen)
    return for_guess, latest


def search(score, start, steps):
    """One pass along each coordinate, for as long as the score rises by a thousandth."""
    best, best_score = start, score(start)
    for name in start:
        for step in (steps[name], -steps[name]):
            before = best
            while (new := score(trial := best | {name: round(best[name] + step, 3)})) > best_score + 1e-3:
                best, best_score = trial, new
            if best is not before:
                break
    return best


def outcomes_of(name, shot, mark, for_regions):
    outliner = Outliner(shot.image, mark)
    layout = outliner.layout
    truth = layout.resampled(shot.truth[layout.window].astype(np.float32)) > 0.5
    chosen = [each[shot.fold] for each in for_regions[layout.kind]]
    images = {"one image": None} | ({} if shot.later is None else {"two images": shot.later})
    for count, later in images.items():
        yield Outcome(
            shot.fold, layout.kind, f"{name}, {count}", outliner.canvas, outliner.log_odds(later, *chosen), truth
        )


def fit_cut(outcomes):
    outcomes = outcomes[:: 1 + len(outcomes) // 150]

    def score(for_cut):
        return np.mean([jaccard(outcome.found(for_cut), outcome.truth) for outcome in outcomes])

    return search(score, CUT_START, CUT_STEPS)


def fit_overlap(outcomes, for_cut):
    """Also prints the cross-validated figures."""
    masks = [outcome.found(for_cut[outcome.kind.value]) for outcome in outcomes]
    overlaps = np.array([jaccard(mask, outcome.truth) for mask, outcome in zip(masks, outcomes, strict=True)])
    cues = [overlap_cues(each.log_odds, mask) for each, mask in zip(outcomes, masks, strict=True)]
    folds, names = [outcome.fold for outcome in outcomes], np.array([outcome.name for outcome in outcomes])
    fitted = regression(cues, overlaps[:, None], np.ones((len(cues), 1)), folds)
    expected = np.array([expit(weighed(each, fitted[fold])) for each, fold in zip(cues, folds, strict=True)])
    print("| Mark | J | Expected | Under 0.5 |\n|---|---|---|---|")
    for name in dict.fromkeys(names):
        true, guessed = overlaps[names == name], expected[names == name]
        print(f"| {name} | {true.mean():.3f} | {guessed.mean():.3f} | {np.mean(true < 0.5):.0%} |")
    print(f"Expected overlap and J: correlation {np.corrcoef(expected, overlaps)[0, 1]:.2f},", end=" ")
    print(f"mean difference {np.abs(expected - overlaps).mean():.3f}.")
    print(f"Of masks under J 0.5, {np.mean(expected[overlaps < 0.5] >= 0.8):.0%} expect 0.8 or more.")
    return fitted[-1]


def source(value, indent=""):
    """Python for nested dictionaries, laid out as ruff does."""
    if not isinstance(value, dict):
        return repr(value)
    inner = indent + "    "
    return "{\n" + "".join(f'{inner}"{key}": {source(each, inner)},\n' for key, each in value.items()) + indent + "}"


def write_weights(for_regions, for_cut, for_overlap):
    guess, rounds = ({kind.value: each[stage][-1] for kind, each in for_regions.items()} for stage in (0, 1))
    tables = {"GUESS": guess, "ROUNDS": rounds, "CUT": for_cut, "OVERLAP": for_overlap}
    heading = '"""How much each cue counts, in log-odds. Written by tuning/fit_outline.py from DAVIS 2016 train."""\n'
    Path(weights.__file__).write_text(
        heading + "".join(f"\n{name} = {source(each)}\n" for name, each in tables.items())
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path, help="a folder of sequences, each with video.mp4 and masks/")
    cv2.setNumThreads(1)
    shots, rng = list(read_shots(parser.parse_args().data)), np.random.default_rng(0)
    samples = [sample for _, shot, mark in marked(shots, shots, rng) for sample in samples_of(shot, mark, rng)]
    for_regions = {kind: fit_regions([sample for sample in samples if sample.kind is kind]) for kind in Bounds}
    del samples
    fresh = marked(shots[::2], shots, np.random.default_rng(1))
    outcomes = [outcome for case in fresh for outcome in outcomes_of(*case, for_regions)]
    for_cut = {kind.value: fit_cut([each for each in outcomes if each.kind is kind]) for kind in Bounds}
    write_weights(for_regions, for_cut, fit_overlap(outcomes, for_cut))


if __name__ == "__main__":
    main()
