"""What `segtrack track` adds to the tracker's own time, how soon it starts, and its memory. Needs Linux.

python benchmarks/command_line.py [--frames 150] [--size 640 480]

The input is the built-in scene. Run it on an idle machine.
"""

import csv
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np
import yaml
from common import config_of, parser_for, process_megabytes, run, show

from segtrack_ros.demo.scene import Scene
from segtrack_ros.evaluation.followers import Contender, ready_tracker
from segtrack_ros.recordings.bags.writer import write_camera_bag
from segtrack_ros.recordings.files.mask_files import write_labels
from segtrack_ros.recordings.results.video_writer import VideoWriter

SEGTRACK = [sys.executable, "-m", "segtrack_ros.cli.main"]
CASES = {
    "video": ["left.mp4"],
    "stereo videos": ["left.mp4", "--right", "right.mp4"],
    "stereo bag": ["bag"],
    "JPEG folder": ["jpg"],
    "PNG folder": ["png"],
    "video, --overlay": ["left.mp4", "--overlay"],
    "video, --posteriors": ["left.mp4", "--posteriors"],
    "stereo bag, --bag": ["bag", "--bag"],
}


def write_inputs(folder, scene, config):
    frames = [shot.frame for shot in scene]
    write_labels(folder / "mask.png", scene[0].labels)
    write_camera_bag(folder / "bag", frames)
    for side in ("left", "right"):
        with VideoWriter(folder / f"{side}.mp4", scene.fps) as video:
            for frame in frames:
                video.write(getattr(frame, side))
    for kind in ("jpg", "png"):
        (folder / kind).mkdir()
        for index, frame in enumerate(frames):
            cv2.imwrite(str(folder / kind / f"{index}.{kind}"), frame.left)
    (folder / "config.yaml").write_text(yaml.safe_dump({name: value for name, value, _ in config.entries()}))


def track(folder, name, preset):
    """Wall time a frame is taken between the first mask and the last; what comes before and after is given apart."""
    out = Path(tempfile.mkdtemp(dir=folder))
    source, *options = (str(folder / word) if (folder / word).exists() else word for word in CASES[name])
    options += ["--mask", folder / "mask.png", "--preset", preset, "--config", folder / "config.yaml", "--out", out]
    started, megabytes = time.time(), 0.0
    with subprocess.Popen([*SEGTRACK, "track", source, *options], stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            megabytes = max(megabytes, process_megabytes("VmHWM", process.pid))
            time.sleep(0.01)
    ended = time.time()
    if process.returncode:
        sys.exit(f"segtrack track failed on the case {name!r}")
    first_mask, *_, last_mask = sorted(path.stat().st_mtime for path in out.glob("masks/*.png"))
    own = [float(row["ms"]) for row in csv.DictReader((out / "tracks.csv").read_text().splitlines())][1:]
    wall_ms, own_ms = 1000 * (last_mask - first_mask) / len(own), float(np.mean(own))
    return [name, wall_ms, own_ms, wall_ms / own_ms, first_mask - started, ended - last_mask, megabytes]


def help_seconds():
    started = time.perf_counter()
    subprocess.run([*SEGTRACK, "--help"], stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - started


def main():
    parser = parser_for(__doc__)
    parser.add_argument("--frames", type=int, default=150)
    parser.add_argument("--size", type=int, nargs=2, default=(640, 480), metavar=("WIDTH", "HEIGHT"))
    args = parser.parse_args()
    ready_tracker(Contender("segtrack", config_of(args)))  # fills the cache of compiled code
    with tempfile.TemporaryDirectory() as folder:
        write_inputs(Path(folder), Scene(*args.size, frames=args.frames), config_of(args))
        rows = [track(Path(folder), name, args.preset) for name in CASES]
    show(
        "segtrack track",
        ["input", "wall ms", "tracker's ms", "ratio", "to first mask, s", "closing, s", "peak MB"],
        rows,
    )
    print(f"\nsegtrack --help: {np.median([help_seconds() for _ in range(5)]):.2f} s")


if __name__ == "__main__":
    run(main)
