"""Where the accuracy comes from: the scores without each part, on whole sequences, staged trials and long videos.

python benchmarks/ablation.py DATA [--every-sequence 3] [--every-trial 13] [--rows ...] [--jobs 2]

DATA holds masks/ and long/. Nothing is fitted again. Where a part is left out, its signs stay at typical values.
"""

from contextlib import ExitStack
from multiprocessing import get_context
from pathlib import Path
from unittest.mock import patch

import numpy as np
from common import config_of, parser_for, run, show

from segtrack_ros.core.dictionary.model import TemplateModel
from segtrack_ros.core.placement.correlation.filter import CorrelationFilter, Match
from segtrack_ros.core.presence.look_alikes import LookAlikes
from segtrack_ros.core.segmentation import segmenter
from segtrack_ros.core.segmentation.cotraining import CoTraining
from segtrack_ros.evaluation.datasets import find_clips
from segtrack_ros.evaluation.followers import Contender
from segtrack_ros.evaluation.protocol import Protocol
from segtrack_ros.evaluation.report import summarise
from segtrack_ros.evaluation.runner import evaluate
from segtrack_ros.evaluation.staged.trials import trial_clips

TYPICAL_SCORE, TYPICAL_LIKELIHOOD = 0.9, 0.7
LONG_FRAMES = 1000


def stay(_, image, box, *rest, **options):
    return Match(box, TYPICAL_SCORE)


# Changes to the settings, and what takes the place of the parts that no setting turns off.
ROWS = {
    "nothing": ({}, []),
    "import vector machines": ({}, [(CoTraining, "joint", lambda _, logits: 0 * next(iter(logits.values())))]),
    "dictionaries": (
        {},
        [
            (TemplateModel, "similarity", lambda *_: np.array([TYPICAL_LIKELIHOOD])),
            (TemplateModel, "identity", lambda *_: TYPICAL_LIKELIHOOD),
        ],
    ),
    "correlation filter": (
        {},
        [
            (CorrelationFilter, "locate", stay),
            (CorrelationFilter, "nudge", stay),
            (CorrelationFilter, "search", lambda *_: []),
        ],
    ),
    "keyframe cues": ({"pixels.keyframe": 1e-9, "pixels.silhouette": 0.0}, []),
    "backdrop and motion cues": ({"pixels.backdrop": 1e-9, "pixels.motion": 1e-9}, []),
    "graph cut": ({"crf.spatial": 0.0, "crf.temporal": 0.0}, []),
    "incremental update": ({"learner.incremental": False}, []),
    "dropping of parts": ({}, [(segmenter, "drop_strays", lambda *_: None)]),
    "look-alikes": ({}, [(LookAlikes, "at", lambda *_: [])]),
}
COLUMNS = {"masks": ("J",), "trials": ("J_in_view", "wrong"), "long": ("found", "off_object")}


def scores_without(name, config, clips):
    changes, stand_ins = ROWS[name]
    contender = Contender(name, config.updated({**changes, "threads": 1}))
    with ExitStack() as stack:
        for stand_in in stand_ins:
            stack.enter_context(patch.object(*stand_in))
        reports = {kind: summarise(evaluate(some, [contender]))[name] for kind, some in clips.items()}
    means = {kind: report.trials.get("all", report.mean) for kind, report in reports.items()}
    return [name, *(f"{means[kind][measure]:.3f}" for kind, measures in COLUMNS.items() for measure in measures)]


def main():
    parser = parser_for(__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--every-sequence", type=int, default=1, metavar="N")
    parser.add_argument("--every-trial", type=int, default=7, metavar="N")
    parser.add_argument("--long-frames", type=int, default=LONG_FRAMES, metavar="N", help="of each long video")
    parser.add_argument("--rows", nargs="+", choices=ROWS, default=list(ROWS))
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    clips = {
        "masks": find_clips(args.data / "masks")[:: args.every_sequence],
        "trials": trial_clips(args.data / "masks")[:: args.every_trial],
        "long": Protocol(until=args.long_frames - 1).applied_to_all(find_clips(args.data / "long")),
    }
    with get_context("fork").Pool(args.jobs) as pool:
        rows = pool.starmap(scores_without, [(name, config_of(args), clips) for name in args.rows], chunksize=1)
    show("Ablation", ["Without", *(f"{kind}: {each}" for kind, measures in COLUMNS.items() for each in measures)], rows)


if __name__ == "__main__":
    run(main)
