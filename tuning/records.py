"""Runs the tracker on one clip, and records what it weighed beside the truth."""

from dataclasses import dataclass, field, replace
from functools import cache
from unittest.mock import patch

import cv2
import numpy as np

from segtrack_ros import Tracker, TrackerConfig
from segtrack_ros.core.fitted import FITTED
from segtrack_ros.core.presence import policy
from segtrack_ros.core.segmentation import fusion, segmenter
from segtrack_ros.core.tracks.examination import Examination
from segtrack_ros.deep import load_network

FUSION = (
    "superpixel",
    "flow",
    "votes",
    "motion",
    "backdrop",
    "keyframe",
    "silhouette",
    "palette",
    "novelty",
    "depth",
    "bias",
)
PIXELS_EVERY, PIXELS = 5, 300  # frames; and samples from each such frame
DECIDED, DECIDED_SHARE = 3.0, 0.05  # log-odds beyond which a right pixel is sampled this much less often
ASTRAY = 8  # wrong frames in a row, after which a track has learned the wrong thing and says nothing of the right one
ON_BOX, OFF_BOX = 0.3, 0.1  # the anchor's overlap with a true box; between the two, nothing is known


@dataclass
class Record:
    """`verdicts`: signs, whether found by a search, whether on the object, and J (NaN without a true mask).

    `pixels`: blocks of rows, each with the terms of FUSION, the label and a weight.
    `results`: for each frame after the first, the truth's `is_scored` and `is_in_view`, J, whether wrong, confidence.
    """

    source: str
    verdicts: list = field(default_factory=list)
    pixels: list = field(default_factory=list)
    results: list = field(default_factory=list)


network = cache(load_network)


def record(clip, preset, numbers, changes=None, interruption=0):
    """`numbers` take the place of the shipped ones. Each `interruption`th frame, the object has to be found again."""
    config = TrackerConfig.preset(preset).updated({**numbers["fusion"], "threads": 1, **(changes or {})})
    tracker, found = Tracker(config, network() if config.needs_network else None), Record(clip.source)
    rng, seek, judge, pixel_logits = np.random.default_rng(0), Examination.seek, policy.judge, fusion.pixel_logits
    verdicts, fused, wrong = [], [], 0

    def judging(*arguments):
        verdicts.append(judge(*arguments))
        return verdicts[-1]

    def seeking(*arguments):
        verdict = seek(*arguments)
        verdicts[:] = [verdict] if verdict else []  # with its rotation
        return verdict

    def fusing(*arguments):
        fused.append(arguments)
        return pixel_logits(*arguments)

    with (
        patch.dict(FITTED, {preset: numbers}),
        patch.object(policy, "judge", judging),
        patch.object(Examination, "seek", seeking),
        patch.object(segmenter, "pixel_logits", fusing),
    ):
        for index, (frame, marks, truth) in enumerate(clip.steps()):
            if interruption and index % interruption == interruption - 1 and tracker.result.mask.any():
                tracker._targets[1].lose()
            result = tracker.step(frame, marks)
            assert "failed" not in result.objects[0].position_problem
            for verdict, arguments in zip(verdicts, fused, strict=True):
                is_right, overlap = _compare(verdict, truth)
                wrong = (
                    0 if is_right is not False else wrong + verdict.is_accepted * (ASTRAY if verdict.is_found else 1)
                )
                if is_right is not None and (verdict.is_found or wrong < ASTRAY):
                    found.verdicts.append((verdict.signs, verdict.is_found, is_right, overlap))
                if (
                    is_right
                    and truth.mask is not None
                    and verdict.is_accepted
                    and not verdict.is_found
                    and index % PIXELS_EVERY == 0
                ):
                    found.pixels.append(_pixels(verdict.candidate.seen, arguments, truth.mask, rng))
            verdicts.clear(), fused.clear()
            if index:
                found.results.append(_result(result, truth))
    return found


def _compare(verdict, truth):
    candidate, seen = verdict.candidate, verdict.candidate.seen
    if verdict.rotation is not None and truth.mask is not None:
        turned = cv2.warpAffine(
            truth.mask.view(np.uint8), verdict.rotation, truth.mask.shape[::-1], flags=cv2.INTER_NEAREST
        )
        truth = replace(truth, mask=turned > 0)
    if truth.mask is None:
        overlap = candidate.pose.anchor.overlap(truth.box) if truth.box else 0.0
        return None if OFF_BOX <= overlap <= ON_BOX else overlap > ON_BOX, np.nan
    area, common = np.count_nonzero(seen.mask), np.count_nonzero(seen.mask & _cropped(seen, truth.mask))
    whole = np.count_nonzero(truth.mask) / seen.window.pixel_area
    return bool(2 * common > area), min(common / max(area + whole - common, 1), 1.0)


def _cropped(seen, mask):
    return seen.window.crop(mask.view(np.uint8) * np.uint8(255)) > 127


def _pixels(seen, arguments, mask, rng):
    """Weights add up to the window's area over the object's, as an error's share of J does."""
    *given, settings = arguments
    labels = _cropped(seen, mask).ravel()
    chances = np.where(seen.logits.ravel() * (2.0 * labels - 1) > DECIDED, DECIDED_SHARE, 1.0)
    chosen = np.searchsorted(chances.cumsum(), (np.arange(PIXELS) + rng.random()) * chances.sum() / PIXELS)
    none = dict.fromkeys((*FUSION, "mismatch", "others"), 0.0)
    terms = [fusion.own_logits(*given, type(settings)(**none | {name: 1.0})).ravel()[chosen] for name in FUSION]
    weights = chances.sum() / PIXELS / chances[chosen] / max(labels.sum(), 0.05 * labels.size)
    return np.column_stack([*terms, labels[chosen], weights]).astype(np.float32)


def _result(result, truth):
    tracked = result.objects[0]
    is_tracking = tracked.state.value == "tracking"
    if truth.mask is None:
        overlap = tracked.extent.overlap(truth.box) if truth.box else 0.0
        return True, truth.box is not None, overlap, is_tracking and overlap < OFF_BOX, tracked.confidence
    area, whole = np.count_nonzero(result.labels), np.count_nonzero(truth.mask)
    common = np.count_nonzero(result.labels[truth.mask])
    overlap = common / (area + whole - common) if area + whole else 1.0
    return truth.is_scored, truth.is_in_view, overlap, is_tracking and 2 * common <= area, tracked.confidence
