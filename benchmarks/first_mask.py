"""J of the mask that a box or strokes give on first frames: python -m benchmarks.first_mask DATA/masks"""

import argparse
from collections import defaultdict
from itertools import islice
from pathlib import Path

import numpy as np

from segtrack_ros.core.box import Box
from segtrack_ros.core.mark import Mark
from segtrack_ros.core.outline import Outliner
from segtrack_ros.evaluation.measures import jaccard
from segtrack_ros.evaluation.strokes import generated_strokes
from segtrack_ros.recordings.files.mask_files import read_annotation
from segtrack_ros.recordings.files.sequences import open_sequence


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder of sequences, each with video.mp4 and masks/")
    overlaps = defaultdict(list)
    for video in sorted(parser.parse_args().data.glob("*/video.mp4")):
        truth = read_annotation(video.parent / "masks" / "00000.png") > 0
        image, later = islice(open_sequence(video).images(), 2)
        strokes = generated_strokes(truth)
        marks = {
            "the true box": Mark(box=Box.of_mask(truth)),
            "0.1 of slack a side": Mark(box=Box.of_mask(truth).grown(1.2)),
            "0.2 of slack a side": Mark(box=Box.of_mask(truth).grown(1.4)),
            "a stroke and a loop": strokes,
            "a stroke alone": Mark(object_strokes=strokes.object_strokes),
        }
        for name, mark in marks.items():
            outliner = Outliner(image, mark)
            overlaps[name].append([jaccard(outliner.mask(second), truth) for second in (None, later)])
    print("| Mark | J from one image | J with the next image |\n|---|---|---|")
    for name, pairs in overlaps.items():
        print(f"| {name} | " + " | ".join(f"{mean:.3f}" for mean in np.mean(pairs, axis=0)) + " |")


if __name__ == "__main__":
    main()
