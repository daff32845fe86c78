"""One rig, written as each tool writes it, must put the points that it sees where they are."""

import tracemalloc

import cv2
import numpy as np
import pytest
import yaml

from segtrack_ros.camera.calibration import camera_for
from segtrack_ros.camera.capture import Capture
from segtrack_ros.camera.lens import Lens
from segtrack_ros.camera.preparation import FramePreparer
from segtrack_ros.camera.settings import CameraSettings
from segtrack_ros.core.errors import InputError
from segtrack_ros.recordings.calibration.files import read_calibration

SIZE, SHAPE = (1280, 720), (720, 1280, 3)
K = np.array([[700, 0, 667], [0, 702, 365], [0, 0, 1.0]]), np.array([[695, 0, 640], [0, 696, 372], [0, 0, 1.0]])
D = np.array([-0.17, 0.025, 0.001, -0.002]), np.array([-0.16, 0.027, -0.001, 0.001])
TURN, SHIFT = np.array([-0.01, 0.023, 0.004]), np.array([-0.12, 0.002, -0.001])
ROTATION = cv2.Rodrigues(TURN)[0]
POSE = np.vstack([np.column_stack([ROTATION, SHIFT]), [0, 0, 0, 1]])
IMU = np.array([[0, -1, 0, 0.1], [1, 0, 0, 0.2], [0, 0, 1, 0.3], [0, 0, 0, 1]])
R1, R2, P1, P2, *_ = cv2.stereoRectify(K[0], D[0], K[1], D[1], SIZE, ROTATION, SHIFT[:, None])
R, P = (R1, R2), (P1, P2)
POINTS = np.random.default_rng(0).uniform((-0.4, -0.3, 1), (0.4, 0.3, 4), (20, 3))


def row(values):
    return " ".join(f"{value:e}" for value in np.ravel(values))


def kalibr(first, second, sides=(0, 1), model="radtan"):
    def camera(side, poses):
        lens = {"intrinsics": K[side].ravel()[[0, 4, 2, 5]], "distortion_coeffs": D[side], "resolution": SIZE, **poses}
        return {"camera_model": "pinhole", "distortion_model": model} | {
            k: np.array(v).tolist() for k, v in lens.items()
        }

    return [yaml.safe_dump({"cam0": camera(sides[0], first), "cam1": camera(sides[1], second)})]


def opencv(**entries):
    storage = cv2.FileStorage(".yml", cv2.FILE_STORAGE_WRITE | cv2.FILE_STORAGE_MEMORY)
    for name, value in entries.items():
        storage.write(name, np.atleast_2d(value) if np.ndim(value) else value)
    return storage.releaseAndGetString()


def ost(side):
    matrices = {
        "camera matrix": K[side],
        "distortion": [[*D[side], 0]],
        "rectification": R[side],
        "projection": P[side],
    }
    head = (
        f"# oST version 5.0 parameters\n\n[image]\n\nwidth\n1280\n\nheight\n720\n\n[stereo/{('left', 'right')[side]}]\n"
    )
    return head + "".join(f"\n{name}\n" + "".join(f"{row(line)}\n" for line in rows) for name, rows in matrices.items())


def zed():
    text = ""
    for mode, shift in (("FHD", 320), ("HD", 0)):
        for side, name in enumerate(("LEFT", "RIGHT")):
            values = (*K[side].ravel()[[0, 4, 2, 5]] + (0, 0, shift, 0), *D[side])
            pairs = zip(("fx", "fy", "cx", "cy", "k1", "k2", "p1", "p2"), values, strict=True)
            text += f"[{name}_CAM_{mode}] \n" + "".join(f"{key}={value} \n" for key, value in pairs)
    return [text + "[STEREO]\nBaseline=120\nTY=-2\nTZ=1\nRX_HD=-0.01\nCV_HD=0.023\nRZ_HD=0.004\n"]


def kitti_raw():
    entries = {
        "S": [SIZE] * 2,
        "K": K,
        "D": [[*d, 0] for d in D],
        "S_rect": [(1242, 375)] * 2,
        "R_rect": R,
        "P_rect": P,
    }
    lines = [f"{name}_0{side + 2}: {row(values[side])}\n" for side in (0, 1) for name, values in entries.items()]
    return ["calib_time: 09-Jan-2012 13:57:47\n" + "".join(lines)]


LENSES = {"M1": K[0], "D1": D[0], "M2": K[1], "D2": D[1]}
FORMATS = {
    "Kalibr": kalibr({}, {"T_cn_cnm1": POSE}),
    "Kalibr, cam0 on the right": kalibr({}, {"T_cn_cnm1": np.linalg.inv(POSE)}, (1, 0)),
    "Kalibr, from the IMU": kalibr({"T_cam_imu": IMU}, {"T_cam_imu": POSE @ IMU}),
    "Kalibr, to the IMU": kalibr({"T_imu_cam": IMU}, {"T_imu_cam": IMU @ np.linalg.inv(POSE)}),
    "Kalibr, fisheye": kalibr({}, {"T_cn_cnm1": POSE}, model="equidistant"),
    "OpenCV's sample": [opencv(R=ROTATION, T=SHIFT, R1=R1, R2=R2, P1=P1, P2=P2), opencv(**LENSES)],
    "OpenCV, other names": [
        opencv(K1=K[0], dist_l=D[0], K2=K[1], dist_r=D[1], R=TURN, T=SHIFT, width=1280, height=720)
    ],
    "ost.txt": [ost(0) + "\n" + ost(1)],
    "two ost.txt": [ost(1), ost(0)],
    "ZED": zed(),
    "KITTI, raw": kitti_raw(),
}


@pytest.fixture
def source(tmp_path):
    def saved(texts, encoding="utf-8", newline="\n"):
        for number, text in enumerate(texts):
            (tmp_path / f"{number}.txt").write_text(text, encoding, newline=newline)
        return read_calibration(*sorted(tmp_path.iterdir()))

    return saved


@pytest.mark.parametrize("saved_as", [(), ("utf-8-sig", "\r\n"), ("utf-8", "\r")])
@pytest.mark.parametrize("name", FORMATS)
def test_points_are_found_where_they_are(source, name, saved_as):
    pair = source(FORMATS[name], *saved_as)(SHAPE)
    lenses, seen = [Lens(calibration, SIZE, "left") for calibration in pair], []
    project = cv2.fisheye.projectPoints if "fisheye" in name else cv2.projectPoints
    for side, pose in enumerate([(np.zeros(3), np.zeros(3)), (TURN, SHIFT)]):
        raw = project(POINTS[None], *pose, K[side], D[side])[0].reshape(-1, 2)
        seen.append(lenses[side].to_rectified(raw + 0.5) - 0.5)
    camera, _ = camera_for(*pair, SIZE)
    z = camera.fx * camera.baseline / (seen[0][:, 0] - seen[1][:, 0] - camera.disparity_offset)
    found = np.column_stack([(seen[0] - (camera.cx, camera.cy)) / (camera.fx, camera.fy) * z[:, None], z])
    assert seen[0][:, 1] == pytest.approx(seen[1][:, 1], abs=0.05)
    assert found @ lenses[0].rotation == pytest.approx(POINTS, abs=0.003)


@pytest.mark.parametrize("name", ["Kalibr", "OpenCV's sample", "ost.txt", "ZED"])
def test_each_serves_a_side_by_side_image(source, name):
    read = source(FORMATS[name])
    assert read((720, 2560, 3)) == read(SHAPE)


@pytest.mark.parametrize("key", ["P{}:", "P_rect_0{}:"])
@pytest.mark.parametrize(("shape", "baseline"), [((375, 1242), 0.5), ((375, 1242, 3), 0.6)])
def test_kittis_grey_or_colour_pair(source, key, shape, baseline):
    rows = ([720, 0, 610, -720 * x, 0, 720, 173, 0, 0, 0, 1, 0] for x in (0, 0.5, -0.06, 0.54))
    pair = source(["".join(f"{key.format(n)} {row(p)}\n" for n, p in enumerate(rows))])(shape)
    assert camera_for(*pair, (1242, 375))[0].baseline == pytest.approx(baseline)
    assert not pair[0].is_raw


def test_a_raw_calibration_gives_no_position_in_images_that_were_rectified_elsewhere(source):
    image = np.zeros(SHAPE, np.uint8)
    capture = Capture(0, lambda: image, lambda: image, topic="/left/image_rect")
    result = FramePreparer(print, source(FORMATS["ZED"])).prepare(capture, CameraSettings())
    assert result.frame.camera is None and "for the raw images" in result.problem


@pytest.mark.parametrize("unit", [1000, 100, 40])
def test_an_opencv_baseline_in_another_unit_is_not_taken_for_metres(source, unit):
    pair = source([opencv(**LENSES, R=ROTATION, T=SHIFT * unit)])(SHAPE)
    assert "set the baseline" in camera_for(*pair, SIZE)[1]
    assert camera_for(*pair, SIZE, 0.12)[0].baseline == 0.12


@pytest.mark.parametrize(
    ("texts", "shape", "cause"),
    [
        ([FORMATS["Kalibr"][0].replace("pinhole", "omni")], SHAPE, "cam0 is omni-radtan"),
        ([FORMATS["Kalibr"][0].replace("distortion_model", "lens")], SHAPE, "no distortion_model"),
        (kalibr({}, {}), SHAPE, "T_cn_cnm1 is missing"),
        (kalibr({}, {"T_cn_cnm1": np.eye(4)}), SHAPE, "not side by side"),
        ([opencv(**LENSES)], SHAPE, "extrinsics.yml"),
        (FORMATS["OpenCV's sample"], (360, 640), "states no size"),
        (zed(), (360, 640), "for 1920x1080, 1280x720 images, not 640x360"),
        ([zed()[0].replace("=120", "=12,0")], SHAPE, "baseline must hold numbers"),
        ([ost(0).replace("projection", "")], SHAPE, "projection_matrix is missing"),
        ([*zed(), ost(0)], SHAPE, "give it alone"),
    ],
)
def test_a_file_that_cannot_serve_is_named_with_the_cause(source, texts, shape, cause):
    with pytest.raises(InputError, match=f"txt: .*{cause}"):
        source(texts)(shape)


@pytest.mark.parametrize("form", ["[{}]", "{{<<: [{}]}}"])
def test_nested_aliases_are_refused_in_little_memory(source, form):
    lines = [f"a{n + 1}: &a{n + 1} " + form.format(", ".join([f"*a{n}"] * 9)) for n in range(9)]
    tracemalloc.start()
    with pytest.raises(InputError, match="aliases"):
        source(["\n".join(["a0: &a0 {x: 1}", *lines, "camera_matrix: *a9"])])
    assert tracemalloc.get_traced_memory()[1] < 5e6
    tracemalloc.stop()


@pytest.mark.parametrize(
    ("name", "size", "baseline"),
    [
        ("kalibr_euroc.yaml", (752, 480), 0.110),
        ("kalibr_t265.yaml", (848, 800), 0.0627),
        ("zed_SN1267.conf", (672, 376), 0.12),
    ],
)
def test_real_files(shared_data, name, size, baseline):
    pair = read_calibration(shared_data / "calibration/other_formats" / name)(size[::-1])
    assert camera_for(*pair, size)[0].baseline == pytest.approx(baseline, abs=2e-4)
