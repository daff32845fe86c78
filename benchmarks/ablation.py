"""The ablation of Roscher et al.: the scores without each term, each view and the incremental update.

python benchmarks/ablation.py DATA/masks [--frames 30] [--jobs 2] [--also prior.flow=0]

Then without each of the larger additions. The view of texture, for grey images, is left out of the list, and that of
depth unless the data has a right camera.
"""

from common import add_data_options, config_of, parser_for, run, score_variants, show

from segtrack_ros.cli.eval_command import parse_assignment
from segtrack_ros.evaluation.datasets import find_clips

WHOLE = "the whole tracker"


def variants(config, is_stereo):
    unused = {"texture"} if is_stereo else {"texture", "depth"}
    views = [name for name, weight, _ in config.views.entries() if weight and name not in unused]
    return {
        WHOLE: {},
        "no spatial term": {"crf.spatial": 0.0},
        "no temporal term": {"crf.temporal": 0.0},
        **{f"no {name} view": {f"views.{name}": 0.0} for name in views},
        "no incremental update": {"learner.incremental": False},
        **{f"no {cue} cue": {f"prior.{cue}": 0.0, f"pixels.{cue}": 0.0} for cue in ("keyframe", "backdrop", "motion")},
    }


def main():
    parser = parser_for(__doc__)
    add_data_options(parser)
    parser.add_argument("--also", nargs="+", default=[], metavar="NAME=VALUE", help="one more row for each")
    args = parser.parse_args()
    frame, _ = next(find_clips(args.data)[0].shots())
    further = {text: dict([parse_assignment(text)]) for text in args.also}
    reports = score_variants(args, variants(config_of(args), frame.right is not None) | further)
    whole = reports[WHOLE].mean
    measures = [name for name in ("J", "F", "AUC", "inside") if name in whole]
    rows = [
        [label, *(f"{report.mean[name]:.3f} ({report.mean[name] - whole[name]:+.3f})" for name in measures)]
        for label, report in reports.items()
    ]
    show("Ablation, with the change from the whole tracker", ["", *measures], rows)


if __name__ == "__main__":
    run(main)
