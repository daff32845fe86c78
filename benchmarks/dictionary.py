"""The tables of Xing et al. for the dictionary preset, and their comparison of template updates.

python benchmarks/dictionary.py DATA/boxes [--seeds 0 1 2] [--updates] [--set dictionary.discriminative=0]
"""

from common import add_data_options, parser_for, run, score_variants, show

# Their tracker's error and precision, by OTB's name for the sequence.
PUBLISHED = {
    "Sylvester": (0.139, 0.833),
    "David": (0.110, 0.779),
    "Woman": (0.135, 0.440),
    "Deer": (0.047, 1.000),
    "Coke": (0.178, 0.678),
    "Jumping_first200": (0.081, 0.984),
    "FaceOcc2": (0.113, 0.826),
}
ALL = "all three"
UPDATES = {"fixed templates": (), "short": ("short",), "middle": ("middle",), "long": ("long",)}


def main():
    parser = parser_for(__doc__, preset="dictionary")
    add_data_options(parser, sequences=list(PUBLISHED))
    parser.add_argument("--updates", action="store_true", help="also fixed templates and each lifespan alone")
    args = parser.parse_args()
    variants = {label: {"dictionary.lifespans": spans} for label, spans in UPDATES.items() if args.updates}
    reports = score_variants(args, variants | {ALL: {}})
    rows = {**reports[ALL].sequences, "mean": reports[ALL].mean}
    theirs = {name: PUBLISHED[name] for name in rows if name in PUBLISHED}
    if len(theirs) == len(reports[ALL].sequences):
        theirs["mean"] = [sum(column) / len(theirs) for column in zip(*theirs.values(), strict=True)]
    for index, (title, measures) in enumerate(
        {"Centre error": ("distance", "relative"), "Overlap": ("overlap", "PASCAL")}.items()
    ):
        lines = [
            [name, *(row[measure] for measure in measures), f"{theirs[name][index]:.3f}" if name in theirs else "-"]
            for name, row in rows.items()
        ]
        show(title, ["sequence", *measures, "published"], lines)
    measures = ("PASCAL", "overlap", "relative", "ms", "cpu_ms")
    lines = [[label, *(report.mean[measure] for measure in measures)] for label, report in reports.items()]
    show("Template updates", ["dictionaries", *measures], lines)


if __name__ == "__main__":
    run(main)
