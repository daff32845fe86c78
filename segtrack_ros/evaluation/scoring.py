"""One pass's outcomes, turned into the measures that its kind of ground truth allows."""

import math
from collections.abc import Iterable

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.result import State
from segtrack_ros.evaluation.clip import Kind
from segtrack_ros.evaluation.measures import auc, calibration_error, pascal
from segtrack_ros.evaluation.outcome import Outcome

Scores = dict[str, float]
Samples = dict[str, list[float]]  # for each measure, its value in each frame that qualifies
_Optional = dict[str, float | None]  # None where no frame qualifies

_RETURN_FRAMES = 5
_FOUND_J = 0.5
_GATE = 0.8  # the confidence that a consumer asks for
_BAD_J, _GOOD_J = 0.5, 0.8
_ON_OBJECT = 0.1  # the least overlap of boxes that counts
_FAILED_FRAMES = 10
_DEPTH_SHARE, _DEPTH_METRES = 0.1, 2.5


def score(kind: Kind, outcomes: list[Outcome]) -> Scores:
    """A measure for which no frame qualifies is left out."""
    measure = {Kind.MASKS: _masks, Kind.BOXES: _boxes, Kind.SCENE: _scene, Kind.DRIVE: _drive, Kind.TRIAL: _trial}
    scores = measure[kind]([seen for seen in outcomes if not seen.is_foreign])
    scores["lost_in_other"] = _mean(seen.state is State.LOST for seen in outcomes if seen.is_foreign)
    return {name: float(value) for name, value in scores.items() if value is not None}


def sample(kind: Kind, outcomes: list[Outcome]) -> Samples:
    """The measures that are pooled over the frames of all runs, since one run may have few that qualify."""
    frames = [seen for seen in outcomes if not seen.is_foreign and seen.is_scored]
    if kind is Kind.TRIAL:
        return _trial_samples(frames) | _confidence_samples(frames)
    return _confidence_samples(frames[1:-1]) if kind is Kind.MASKS else {}


def _confidence_samples(frames: list[Outcome]) -> Samples:
    """Confidence promises an overlap with the object, so here J is 0 wherever the truth is empty."""
    pairs = [(seen.confidence, seen.j if seen.true_pixels else 0.0) for seen in frames]
    return {
        "bad_among_passed": [j < _BAD_J for confidence, j in pairs if confidence >= _GATE],
        "good_that_pass": [confidence >= _GATE for confidence, j in pairs if j >= _GOOD_J],
        "confidence_error": [abs(confidence - j) for confidence, j in pairs],
    }


def _trial_samples(frames: list[Outcome]) -> Samples:
    return {"J_in_view": [seen.j for seen in frames if seen.is_in_view], "wrong": [seen.is_wrong for seen in frames]}


def _trial(frames: list[Outcome]) -> _Optional:
    samples = _trial_samples([seen for seen in frames if seen.is_scored])
    return {name: _mean(values) for name, values in samples.items()} | {
        "failed": sum(samples["wrong"]) >= _FAILED_FRAMES
    }


def _masks(frames: list[Outcome]) -> _Optional:
    inner = frames[1:-1]
    tables = [seen.reliability for seen in inner if seen.reliability is not None and seen.true_pixels]
    return {
        "J": _mean(seen.j for seen in inner),
        "F": _mean(seen.f for seen in inner),
        "ECE": calibration_error(np.sum(tables, axis=0)) if tables else None,
        "AUC": auc([seen.extent.overlap(seen.true_box) for seen in frames if seen.true_box]),
    }


def _boxes(frames: list[Outcome]) -> _Optional:
    """Scores the extent, the mask's tight box, and a box of the first size on the mask's centroid.

    An empty mask has no overlap, and its distance is that of the last mask.
    """
    labelled = [(seen, seen.true_box) for seen in frames if seen.true_box]
    truths = [truth for _, truth in labelled]
    overlaps, distances = _compare([seen.extent for seen, _ in labelled], truths)
    scores: _Optional = {
        "AUC": auc(overlaps),
        "PASCAL": pascal(overlaps),
        "distance": _mean(distances),
        "overlap": _mean(overlaps),
        "relative": _mean(d / math.hypot(truth.w, truth.h) for d, truth in zip(distances, truths, strict=True)),
    }
    claimed = [(seen.state is State.TRACKING) * overlap for (seen, _), overlap in zip(labelled, overlaps, strict=True)]
    scores["found"] = _mean(overlap >= _ON_OBJECT for overlap in claimed)
    scores["found_well"] = _mean(overlap >= 0.5 for overlap in claimed)
    scores["off_object"] = _mean(_is_off_object(seen) for seen in frames if seen.is_scored)
    tight = [seen.bbox for seen, _ in labelled]
    fixed = [seen.centroid and Box.around(*seen.centroid, truths[0].w, truths[0].h) for seen, _ in labelled]
    for name, boxes in (("tight", tight), ("fixed", fixed)):
        overlaps, distances = _compare(boxes, truths)
        scores |= {f"PASCAL_{name}": pascal(overlaps), f"distance_{name}": _mean(distances)}
    return scores


def _is_off_object(seen: Outcome) -> bool:
    return seen.state is State.TRACKING and (not seen.true_box or seen.extent.overlap(seen.true_box) < _ON_OBJECT)


def _compare(boxes: Iterable[Box | None], truths: list[Box]) -> tuple[list[float], list[float]]:
    overlaps, distances, last = [], [], truths[0]
    for box, truth in zip(boxes, truths, strict=True):
        last = box or last
        overlaps.append(box.overlap(truth) if box else 0.0)
        distances.append(math.dist(last.centre, truth.centre))
    return overlaps, distances


def _scene(frames: list[Outcome]) -> _Optional:
    """J and depth count where the object is at least half visible, less the first frames after each return."""
    half_visible = [2 * seen.true_pixels >= frames[0].true_pixels for seen in frames]
    returns, was_hidden = [], False
    for index, seen in enumerate(frames):
        if was_hidden and half_visible[index]:
            returns.append(index)
        was_hidden = (was_hidden or not seen.true_pixels) and not half_visible[index]
    excused = {0, *(index + later for index in returns for later in range(_RETURN_FRAMES))}
    scored = [seen for index, seen in enumerate(frames) if half_visible[index] and index not in excused]
    errors = [abs(seen.depth / seen.true_depth - 1) for seen in scored if seen.depth and seen.true_depth]
    return {
        "J": _mean(seen.j for seen in scored),
        "F": _mean(seen.f for seen in scored),
        "hidden": _mean(not seen.bbox and seen.state is not State.TRACKING for seen in frames if not seen.true_pixels),
        "delay": max((_frames_until_found(frames[index:]) for index in returns), default=None),
        "depth_error": float(np.median(errors)) if errors else None,
        "positioned": _mean(seen.depth is not None for seen in scored),
    }


def _frames_until_found(frames: list[Outcome]) -> int:
    """All of them, if it never is."""
    return next((index for index, seen in enumerate(frames) if seen.bbox and seen.j > _FOUND_J), len(frames))


def _drive(frames: list[Outcome]) -> _Optional:
    labelled = [(seen, seen.true_box) for seen in frames if seen.true_box]
    tracked = [seen for seen, _ in labelled if seen.state is State.TRACKING]
    gone = frames[1 + max(index for index, seen in enumerate(frames) if seen.true_box) :]
    return {
        "inside": _mean(seen.bbox is not None and _contains(truth, *seen.bbox.centre) for seen, truth in labelled),
        "tracked": len(tracked) / len(labelled),
        "depth_right": _mean(map(_is_depth_right, tracked)),
        "positioned": _mean(seen.depth is not None for seen in tracked),
        "ends_lost": gone[-1].state is State.LOST if gone else None,
        "strayed": _mean(seen.state is State.TRACKING for seen in gone),
    }


def _contains(box: Box, x: float, y: float) -> bool:
    return box.x <= x <= box.x + box.w and box.y <= y <= box.y + box.h


def _is_depth_right(seen: Outcome) -> bool:
    if seen.depth is None or seen.true_depth is None:
        return False
    return abs(seen.depth - seen.true_depth) <= max(_DEPTH_SHARE * seen.true_depth, _DEPTH_METRES)


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return float(np.mean(listed)) if listed else None
