"""Chooses settings by cross-validation over sequences.

python benchmarks/cross_validation.py DATA --vary crf.spatial crf.temporal=[0,0.5,2] [--grid] [--folds 5]

A bare name tries half and twice its value. Settings change one at a time, or with --grid in all combinations. In each
fold the best candidate on the other sequences is scored on the held-out ones: the mean of those scores estimates
what choosing this way gives on new sequences.
"""

from itertools import product

import numpy as np
from common import add_data_options, config_of, parser_for, run, score_variants, show

from segtrack_ros.cli.eval_command import parse_assignment
from segtrack_ros.core.errors import InputError

CURRENT = "current settings"


def values_to_try(text, config):
    current = {name: value for name, value, _ in config.entries()}
    if "=" in text:
        name, values = parse_assignment(text)
        return name, values if isinstance(values, list) else [values]
    if type(current.get(text)) not in (int, float):
        raise InputError(f"{text} is not a numeric setting; give NAME=[VALUE,VALUE...]")
    return text, [type(current[text])(current[text] * factor) for factor in (0.5, 1, 2)]


def candidates(config, options, grid):
    """Changes by label, each configuration once, and the current one first so that it wins ties."""
    if grid:
        changes = [dict(zip(options, values, strict=True)) for values in product(*options.values())]
    else:
        changes = [{name: value} for name, values in options.items() for value in values]
    distinct = {config: {}}
    for change in changes:
        distinct.setdefault(config.updated(change), change)
    return {" ".join(f"{n}={v}" for n, v in change.items()) or CURRENT: change for change in distinct.values()}


def cross_validate(scores, folds):
    """For candidates x sequences: each sequence's held-out score, and the candidate that each fold chose."""
    fold_of = np.arange(scores.shape[1]) % folds
    chosen = np.array([scores[:, fold_of != fold].mean(axis=1).argmax() for fold in range(folds)])
    return scores[chosen[fold_of], np.arange(len(fold_of))], chosen


def main():
    parser = parser_for(__doc__)
    add_data_options(parser)
    parser.add_argument("--vary", nargs="+", required=True, metavar="NAME[=[VALUES]]")
    parser.add_argument("--grid", action="store_true")
    parser.add_argument("--folds", type=int, default=5)
    parser.add_argument("--measure", default="J", choices=("J", "F", "AUC", "PASCAL"))
    args = parser.parse_args()
    config = config_of(args)
    reports = score_variants(args, candidates(config, dict(values_to_try(v, config) for v in args.vary), args.grid))
    if args.measure not in reports[CURRENT].mean:
        raise InputError(f"this data set has no {args.measure}")
    scores = np.array([[row[args.measure] for row in report.sequences.values()] for report in reports.values()])
    folds = min(args.folds, scores.shape[1])
    if folds < 2:
        raise InputError("cross-validation needs at least two folds and two sequences")
    held_out, chosen = cross_validate(scores, folds)
    gains = scores - scores[0]
    errors = gains.std(axis=1, ddof=1) / np.sqrt(scores.shape[1])
    rows = [
        [label, scores[row].mean(), f"{gains[row].mean():+.3f}", f"{errors[row]:.3f}", np.sum(chosen == row)]
        for row, label in enumerate(reports)
    ]
    show("Candidates", ["settings", args.measure, "gain", "its standard error", "folds that chose it"], rows)
    print(f"\nBest on all sequences: {list(reports)[scores.mean(axis=1).argmax()]}")
    print(f"Held-out {args.measure} over {folds} folds: {held_out.mean():.3f} (current: {scores[0].mean():.3f})")


if __name__ == "__main__":
    run(main)
