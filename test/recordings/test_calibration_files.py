from dataclasses import astuple

import pytest
import yaml

from segtrack_ros.camera.calibration import Calibration, camera_for
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.calibration.files import read_calibration

SIZE = 640, 480


def lens(baseline=0.0, cx=320.0, fx=500.0):
    return Calibration.pinhole(*SIZE, fx, 510.0, cx, 240.0, baseline)


def read(*paths, shape=(480, 640, 3)):
    return read_calibration(*paths)(shape)


def as_yaml(calibration, name="camera"):
    matrices = {
        "camera_matrix": "k",
        "projection_matrix": "p",
        "rectification_matrix": "r",
        "distortion_coefficients": "d",
    }
    content = {key: {"data": list(getattr(calibration, field))} for key, field in matrices.items()}
    return yaml.safe_dump({"image_width": 640, "image_height": 480, "camera_name": name, **content})


@pytest.mark.parametrize("version", ["ros1", "ros2"])
def test_binning_and_region_of_interest(version, request):
    infos = [request.getfixturevalue(version).info(0, tx) for tx in (0, -10)]
    for info in infos:
        info.binning_x = info.binning_y = 2
        info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height = 8, 4, 40, 36
    camera, _ = camera_for(*map(Calibration.from_camera_info, infos), (20, 18))
    assert astuple(camera) == pytest.approx((50, 50, 12, 10, 0.1, 0))


@pytest.mark.parametrize(
    ("files", "names", "pair"),
    [
        (("a", "b"), ("camera", "camera"), (lens(), lens(0.1))),
        (("left", "right"), ("camera", "camera"), (lens(-0.1), lens())),
        (("a", "b"), ("stereo/left", "stereo/right"), (lens(), lens(cx=300))),
    ],
)
def test_files_in_either_order(tmp_path, files, names, pair):
    paths = [tmp_path / f"{file}.yaml" for file in files]
    for path, name, calibration in zip(paths, names, pair, strict=True):
        path.write_text(as_yaml(calibration, name))
    assert read(*paths) == read(*paths[::-1]) == pair


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("500.0", "5e2").encode(),
        lambda text: ("%YAML:1.0\n---\n" + text.replace("_matrix:", "_matrix: !!opencv-matrix")).encode(),
        lambda text: (text + "serial: 7\n").encode(),
    ],
)
def test_files_as_they_are_saved(tmp_path, saved):
    (tmp_path / "c.yaml").write_bytes(saved(as_yaml(lens(0.1))))
    assert read(tmp_path / "c.yaml") == (lens(0.1), None)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("distortion_coefficients", "distortion_coeficients", "did you mean 'distortion_coefficients'"),
        ("projection_matrix", "other", "projection_matrix is missing"),
        ("  - 500.0\n", "", "camera_matrix has 8 numbers instead of 9"),
        ("500.0", "500,0", "must have `data`, a list of numbers"),
        ("500.0", ".nan", "not finite"),
        ("640", "wide", "image_width must be a whole number"),
        ("image_height", "image_width", r"line \d+: .*'image_width' is given twice"),
        ("image_height", "\timage_height", r"line \d+: not valid YAML"),
    ],
)
def test_a_bad_file_is_named_with_its_fault(tmp_path, old, new, reason):
    (tmp_path / "c.yaml").write_text(as_yaml(lens()).replace(old, new))
    with pytest.raises(InputError, match=f"c.yaml.*{reason}"):
        read(tmp_path / "c.yaml")


def test_files_written_by_camera_calibration(shared_data):
    pair = read(shared_data / "calibration/right.yaml", shared_data / "calibration/left.yaml")
    camera, _ = camera_for(*pair, (1280, 960))
    assert (camera.fx, camera.baseline) == pytest.approx((727.05587, 39.90555 / 727.05587))
