"""`segtrack weights`: fetch the deep preset's weights, or take them from a folder."""

import argparse
from pathlib import Path


def add_parser(subparsers: "argparse._SubParsersAction[argparse.ArgumentParser]") -> argparse.ArgumentParser:
    parser = subparsers.add_parser(
        "weights",
        help="fetch the deep preset's weights",
        description="Fetch the deep preset's weights (22 MB) from the model hub, verify them, and try the network.",
    )
    parser.add_argument(
        "--from", dest="source", type=Path, metavar="FOLDER", help="take model.safetensors from here; no download"
    )
    parser.add_argument(
        "--out",
        type=Path,
        metavar="FOLDER",
        help="keep them here (default: in ~/.cache/segtrack, where they are found)",
    )
    return parser


def run(args: argparse.Namespace) -> int:
    from segtrack_ros.deep import load_network
    from segtrack_ros.deep.weights import install_weights

    path = install_weights(args.out, args.source)
    load_network(path.parent)
    print(f"The deep preset's weights are ready in {path.parent}")
    return 0
