"""Real stereo recordings, played into the node."""

import csv
from itertools import islice

import cv2
import numpy as np

from segtrack_ros.msg import Box
from segtrack_ros.node.outputs import MESSAGES
from segtrack_ros.recordings.calibration.files import read_calibration
from segtrack_ros.recordings.files.sequences import open_sequence
from test.harness.client import SECOND, header, image, overlap


def played(rig, folder, rate, first, last, encode=image):
    """Send the calibration, then each pair from `first` to `last`. Yields each one's number and stamp."""
    calibrations = read_calibration(folder / "left.yaml", folder / "right.yaml")(())
    rig.send_infos(*(MESSAGES.camera_info(header(0), calibration) for calibration in calibrations))
    pairs = zip(*(open_sequence(folder / f"{side}.mp4").images() for side in ("left", "right")), strict=True)
    for number, pair in islice(enumerate(pairs), first, last + 1):
        stamp = rig.START + number * SECOND // rate
        for side, pixels in zip(("left", "right"), pair, strict=True):
            rig.publish(f"{side}/image_rect", encode(pixels, stamp))
        yield number, stamp


def test_a_cyclist_is_followed_and_placed(rig, shared_data):
    folder = shared_data / "stereo" / "kitti_0001"
    with (folder / "objects.tsv").open() as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["id"] == "10"]
    truth = {int(row["frame"]): [float(row[key]) for key in ("x0", "y0", "x1", "y1", "Z")] for row in rows}
    x0, y0, x1, y1, _ = truth[33]
    assert rig.init(box=Box(x=x0, y=y0, w=x1 - x0, h=y1 - y0)).success
    inside, errors = [], []
    for number, stamp in played(rig, folder, 10, 33, 90):
        (tracked,), (x0, y0, x1, y1, distance) = rig.objects(stamp), truth[number]
        box = tracked.extent
        inside.append(x0 <= box.x + box.w / 2 <= x1 and y0 <= box.y + box.h / 2 <= y1)
        if tracked.has_position:
            errors.append(abs(tracked.position.z / distance - 1))
    assert np.mean(inside) >= 0.9
    assert np.median(errors) < 0.1


def test_raw_grey_pairs_are_rectified(restart, shared_data):
    def grey(pixels, stamp):
        return image(pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_BGR2GRAY), stamp)

    rig, mask = restart(rectify=True), np.zeros((480, 752), bool)
    mask[200:320, 420:560] = True
    assert rig.init(mask=image(mask)).success
    stamps = [
        stamp
        for _, stamp in played(rig, shared_data / "stereo" / "euroc_unrectified", 20, 0, 4, grey)
        if rig.objects(stamp)
    ]
    assert overlap(rig.mask(stamps[0]), mask) > 0.95
    assert overlap(rig.mask(stamps[1]), mask) > 0.6
    assert all(0.5 < rig.objects(stamp)[0].position.z < 6 for stamp in stamps)
