"""Plots J against time a frame, from the files of `segtrack eval --json`. Needs Matplotlib.

python benchmarks/plot.py default=default.json deep=deep.json --published FILE.csv --out accuracy_against_time.png

Published results (columns method, sequence, J) were not timed on this machine, so they are drawn as levels.
"""

import argparse
import csv
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure


def measured(results):
    """Time and J by label, and the sequences' names. CSRT comes from the first file that has it."""
    points, sequences = {}, []
    for label, _, path in (text.partition("=") for text in results):
        for name, report in json.loads(Path(path or label).read_text())["results"].items():
            shown = "CSRT, its box filled" if name == "CSRT" else label if path else Path(label).stem
            points.setdefault(shown, (report["mean"]["ms"], report["mean"]["J"]))
            sequences.append(set(report["sequences"]))
    if any(names != sequences[0] for names in sequences):
        raise SystemExit("error: the files do not cover the same sequences")
    return points, sequences[0]


def published(path, methods, sequences):
    js = defaultdict(list)
    for row in csv.DictReader(path.read_text().splitlines()):
        if row["method"] in methods and row["sequence"] in sequences:
            js[row["method"]].append(float(row["J"]))
    return {method: np.mean(values) for method, values in js.items() if len(values) == len(sequences)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("results", nargs="+", metavar="LABEL=FILE")
    parser.add_argument("--published", type=Path, metavar="FILE")
    parser.add_argument("--methods", nargs="+", default=["bvs", "ofl", "msk"], help="which of the published ones")
    parser.add_argument("--out", type=Path, required=True)
    args = parser.parse_args()
    points, sequences = measured(args.results)
    levels = published(args.published, args.methods, sequences) if args.published else {}

    figure = Figure(figsize=(7, 4.2), layout="constrained")
    axes = figure.subplots()
    for index, (method, j) in enumerate(sorted(levels.items(), key=lambda level: level[1])):
        axes.axhline(j, color="0.7", linewidth=0.8, linestyle="--", zorder=0)
        place = {"va": "bottom" if index else "top", "ha": "right", "transform": axes.get_yaxis_transform()}
        axes.text(0.99, j, f"{method.upper()}, published", color="0.4", fontsize=8, **place)
    for label, point in points.items():
        axes.scatter(*point, color="0.3" if label.startswith("CSRT") else "tab:blue")
        axes.annotate(label, point, xytext=(6, 4), textcoords="offset points")
    slowest, fastest = (extreme(ms for ms, _ in points.values()) for extreme in (max, min))
    if slowest > 20 * fastest:
        axes.set(xscale="log", xlim=(fastest / 2, slowest * 8))
    else:
        axes.set(xlim=(0, 1.5 * slowest))
    axes.set(xlabel="milliseconds a frame", ylabel=f"J, mean of {len(sequences)} sequences")
    axes.margins(y=0.12)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(args.out, dpi=120)


if __name__ == "__main__":
    main()
