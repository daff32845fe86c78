"""`segtrack track` from end to end, on the built-in scene."""

import csv
import os
import shutil
import signal
from dataclasses import replace
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import yaml

import segtrack_ros.marking
from segtrack_ros.camera.calibration import Calibration
from segtrack_ros.camera.lens import Lens
from segtrack_ros.cli.main import main
from segtrack_ros.core.box import Box
from segtrack_ros.core.tracker import Tracker
from segtrack_ros.demo.scene import Scene
from segtrack_ros.recordings.bags.writer import write_camera_bag
from segtrack_ros.recordings.files.mask_files import read_annotation, write_labels
from segtrack_ros.recordings.files.sequences import open_sequence
from segtrack_ros.recordings.results import result_folder

FRAMES, SIZE = 8, (320, 240)
STEREO = "left --right right --calib right.yaml left.yaml"


def save_camera(folder, name, images, calibration):
    (folder / name).mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / name / f"{number}.png"), image)
    fields = {
        "camera_matrix": "k",
        "projection_matrix": "p",
        "rectification_matrix": "r",
        "distortion_coefficients": "d",
    }
    matrices = {key: {"data": list(map(float, getattr(calibration, field)))} for key, field in fields.items()}
    (folder / f"{name}.yaml").write_text(yaml.safe_dump({"image_width": SIZE[0], "image_height": SIZE[1], **matrices}))


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    """As rectified folders, as a bag, and as raw folders from two distorting cameras that are turned apart."""
    folder, rendered = tmp_path_factory.mktemp("scene"), Scene(*SIZE, objects=2, pillar_width=0)
    shots, camera, raw_labels = [rendered[number] for number in range(FRAMES)], rendered.camera, []
    for side, baseline, pitch in (("right", camera.baseline, -0.02), ("left", 0, 0.02)):
        images = [getattr(shot.frame, side) for shot in shots]
        plain = Calibration.pinhole(*SIZE, camera.fx, camera.fy, camera.cx, camera.cy, baseline)
        raw = replace(plain, d=(0.15, 0, 0, 0), r=tuple(cv2.Rodrigues(np.array([pitch, 0, 0]))[0].ravel()))
        to_raw = Lens(raw, SIZE, side).back_map()
        save_camera(folder, side, images, plain)
        save_camera(folder, f"raw_{side}", [cv2.remap(image, to_raw, None, cv2.INTER_CUBIC) for image in images], raw)
        raw_labels = [cv2.remap(shot.labels, to_raw, None, cv2.INTER_NEAREST) for shot in shots]
    write_labels(folder / "mask.png", shots[0].labels)
    write_labels(folder / "raw_mask.png", raw_labels[0])
    write_camera_bag(folder / "bag", (shot.frame for shot in shots))
    return SimpleNamespace(folder=folder, shots=shots, raw_labels=raw_labels)


@pytest.fixture
def track(scene, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(scene.folder)

    def run(arguments, name="out"):
        out = tmp_path / name
        status = main(["track", *arguments.split(), "--out", str(out)])
        printed, table = capfd.readouterr(), out / "tracks.csv"
        return SimpleNamespace(
            status=status,
            out=printed.out,
            errors=printed.err.splitlines(),
            folder=out,
            masks={int(file.stem): read_annotation(file) for file in sorted(out.glob("masks/*"))},
            rows=list(csv.DictReader(table.read_text().splitlines())) if table.exists() else [],
            run=yaml.safe_load((out / "run.yaml").read_text()) if table.exists() else None,
        )

    return run


def overlap(one, other):
    return np.count_nonzero(one & other) / np.count_nonzero(one | other)


def same_masks(one, other):
    return len(one.masks) > 1 and np.array_equal(list(one.masks.values()), list(other.masks.values()))


def test_stereo_folders_give_masks_positions_and_every_output(track, scene):
    done = track(f"{STEREO} --mask mask.png --overlay --posteriors --bag")
    assert (done.status, done.errors, list(done.masks)) == (0, [], list(range(FRAMES)))
    for row in done.rows[-2:]:
        assert overlap(done.masks[FRAMES - 1] == int(row["id"]), scene.shots[-1].labels == int(row["id"])) > 0.5
        assert float(row["pos_z"]) == pytest.approx(scene.shots[-1].positions[int(row["id"])][2], rel=0.1)
    assert f"object 2: {FRAMES} tracked, 0 occluded, 0 lost" in done.out
    assert open_sequence(done.folder / "overlay.mp4").count == len(list(done.folder.glob("posteriors/*"))) == FRAMES
    assert (done.folder / "segtrack_bag/metadata.yaml").exists()
    assert (done.run["format"], done.run["complete"], done.run["rectified"]) == (1, True, False)


def test_a_bag_gives_the_masks_of_the_same_frames_in_folders(track):
    assert same_masks(track("bag --mask mask.png", "a"), track(f"{STEREO} --mask mask.png", "b"))


def test_raw_pairs_are_recognised_and_results_line_up_with_them(track, scene):
    calib = "--calib raw_left.yaml raw_right.yaml"
    done = track(f"raw_left --right raw_right {calib} --mask raw_mask.png")
    assert done.run["rectified"]
    assert overlap(done.masks[0] > 0, scene.raw_labels[0] > 0) > 0.9
    assert float(done.rows[-2]["pos_z"]) == pytest.approx(scene.shots[-1].positions[1][2], rel=0.1)
    assert not track(f"left --right right {calib} --mask mask.png --end 0", "rectified").run["rectified"]


def save_frames(folder, images):
    folder.mkdir()
    for number, image in enumerate(images):
        cv2.imwrite(str(folder / f"{number}.png"), image)
    return folder


def is_placed(done, scene):
    return float(done.rows[-2]["pos_z"]) == pytest.approx(scene.shots[len(done.masks) - 1].positions[1][2], rel=0.1)


def test_side_by_side_frames_give_the_masks_of_two_folders(track, scene, tmp_path):
    both = save_frames(tmp_path / "both", (np.hstack([shot.frame.left, shot.frame.right]) for shot in scene.shots))
    done = track(f"{both} --calib left.yaml right.yaml --mask mask.png")
    assert is_placed(done, scene) and same_masks(done, track(f"{STEREO} --mask mask.png", "apart"))
    assert track(f"{both} --side-by-side --mask mask.png --end 0", "told").masks[0].shape == SIZE[::-1]


def test_a_thermal_pair_gives_a_position(track, scene, tmp_path):
    for side in ("left", "right"):
        greys = (cv2.cvtColor(getattr(shot.frame, side), cv2.COLOR_BGR2GRAY) for shot in scene.shots[:3])
        save_frames(tmp_path / side, (grey.astype(np.uint16) * 4 + 29300 for grey in greys))
    assert is_placed(
        track(f"{tmp_path}/left --right {tmp_path}/right --calib left.yaml right.yaml --mask mask.png"), scene
    )


def test_depth_in_another_unit(track, scene, tmp_path):
    depth = save_frames(tmp_path / "d", ((shot.depth * 2000).clip(0, 65535).astype(np.uint16) for shot in scene.shots))
    arguments = f"left --depth {depth} --calib left.yaml --mask mask.png --end 2"
    assert is_placed(track(f"{arguments} --depth-scale 0.0005"), scene)
    assert "read as millimetres" in track(arguments, "assumed").out


def test_a_right_image_of_another_size_is_the_stated_reason_for_no_position(track, scene, tmp_path):
    right = save_frames(tmp_path / "right", [scene.shots[0].frame.right, scene.shots[1].frame.right[:200]])
    done = track(f"left --right {right} --calib left.yaml right.yaml --mask mask.png --end 1")
    assert "(first: the right image is 320x200 but the left is 320x240)" in done.out


@pytest.mark.parametrize(
    ("arguments", "advice"),
    [
        ("--mask mask.png --mask raw_mask.png", "--marks"),
        ("--box 1,1,9,9 --start 0 --box 9,9,9,9 --start 3", "--marks"),
        ("--strokes a.png --strokes b.png", "--marks"),
        ("--select --calib left.yaml --calib right.yaml", "all its values after one"),
        ("--select --end 1 --end 2", "keep one"),
    ],
)
def test_a_repeated_option_is_refused(track, capfd, arguments, advice):
    with pytest.raises(SystemExit, match="2"):
        track(f"left {arguments}")
    assert advice in capfd.readouterr().err


def test_a_second_run_into_one_folder_is_refused(track, tmp_path):
    with result_folder.claimed(tmp_path / "out", overwrite=False):
        done = track("left --mask mask.png --overwrite")
        assert (done.status, list(done.folder.iterdir())) == (1, []) and "another run" in done.errors[0]
    assert track("left --mask mask.png --end 0").status == 0


def test_boxes_on_a_later_frame(track, scene):
    boxes = " ".join("--box " + ",".join(map(str, Box.of_mask(scene.shots[3].labels == n))) for n in (1, 2))
    done = track(f"left {boxes} --start 3 --end 5 --fps 10")
    assert list(done.masks) == [3, 4, 5]
    assert [(row["frame"], row["stamp"], row["id"], row["pos_z"]) for row in done.rows[:2]] == [
        ("3", "0.300000000", label, "") for label in "12"
    ]
    assert overlap(done.masks[3] == 2, scene.shots[3].labels == 2) > 0.3


def save_marks(folder, *entries):
    (folder / "marks.yaml").write_text(yaml.safe_dump(list(entries)))
    return f"--marks {folder}/marks.yaml"


def test_marks_start_and_correct_objects_and_are_stored_to_repeat_the_run(track, scene, tmp_path):
    write_labels(tmp_path / "fix.png", scene.shots[4].labels)
    flanks = [[232, 138], [190, 135]]
    marks = save_marks(
        tmp_path,
        {"frame": 3, "name": "foal", "points": flanks, "background_points": [[2, 2]]},
        {"frame": 4, "id": 1, "mask": "fix.png"},
        {"frame": 2, "id": 1, "name": "mare", "box": list(Box.of_mask(scene.shots[2].labels == 1))},
    )
    done = track(f"{STEREO} {marks} --start 1 --end 5 --overlay --posteriors --bag")
    assert (done.status, list(done.masks), done.masks[1].any()) == (0, [1, 2, 3, 4, 5], False)
    assert [row["frame"] + row["id"] for row in done.rows] == ["21", "31", "32", "41", "42", "51", "52"]
    assert overlap(done.masks[3] == 2, scene.shots[3].labels == 2) > 0.3
    assert overlap(done.masks[4] == 1, scene.shots[4].labels == 1) > 0.98
    (tmp_path / "fix.png").unlink()
    stored = done.folder / "given_marks/marks.yaml"
    names = [(entry["id"], entry["name"]) for entry in yaml.safe_load(stored.read_text())]
    assert names == [(1, "mare"), (2, "foal"), (1, "mare")]
    assert same_masks(done, track(f"{STEREO} --marks {stored} --start 1 --end 5", "again"))
    assert "is an input of this run" in track(f"left --marks {stored} --overwrite").errors[0]
    assert track("left --mask mask.png --end 0 --overwrite").status == 0 and not stored.parent.exists()


def test_marks_on_a_later_raw_side_by_side_frame(track, scene, tmp_path):
    pairs = ([cv2.imread(f"raw_{side}/{number}.png") for side in ("left", "right")] for number in range(2))
    both = save_frames(tmp_path / "both", map(np.hstack, pairs))
    write_labels(tmp_path / "wide.png", np.hstack([scene.raw_labels[1]] * 2))
    marks = save_marks(tmp_path, {"frame": 1, "mask": "wide.png"})
    done = track(f"{both} --calib raw_left.yaml raw_right.yaml {marks}")
    assert done.run["rectified"] and overlap(done.masks[1] == 2, scene.raw_labels[1] == 2) > 0.9


@pytest.mark.parametrize(
    ("arguments", "entry", "reason"),
    [
        ("left --start 2", {"frame": 1}, "frame 1 is before --start 2"),
        ("left --end 4", {"frame": 5}, "frame 5 is after --end 4"),
        ("left", {"frame": 8}, "there is no frame 8: left has 8 frames"),
        ("bag", {"frame": 8}, "there is no frame 8: bag has 8 frames"),
        ("left", {"frame": 7, "points": [[320, 5]]}, "the point (320, 5) lies outside the 320x240 image"),
        ("left", {"frame": 7, "mask": "none.png"}, "none.png: No such file"),
    ],
)
def test_bad_marks_are_named_before_anything_is_written(track, tmp_path, arguments, entry, reason):
    box = {"box": [50, 50, 40, 40]}
    done = track(f"{arguments} {save_marks(tmp_path, {'frame': 3, **box}, {**entry, **box})}")
    assert (done.status, done.folder.exists()) == (1, False)
    assert "marks.yaml, entry 2: " in done.errors[0] and reason in done.errors[0]


@pytest.mark.parametrize(("frame", "reason"), [(2, "frame 2 is unreadable"), (7, "frame 7 never came")])
def test_marks_on_an_unreadable_frame_keep_the_frames_before(track, tmp_path, frame, reason):
    shutil.copytree("left", tmp_path / "left")
    (tmp_path / f"left/{frame}.png").write_bytes(b"")
    done = track(f"{tmp_path}/left {save_marks(tmp_path, {'frame': frame, 'box': [50, 50, 40, 40]})}")
    assert (done.status, list(done.masks), done.run["complete"]) == (1, list(range(frame)), False)
    assert f"entry 1: {reason}" in done.errors[-1]


def test_strokes(track, scene, tmp_path):
    truth = (scene.shots[0].labels == 1).astype(np.uint8)
    ring = cv2.dilate(truth, np.ones((21, 21))) - cv2.dilate(truth, np.ones((15, 15)))
    write_labels(tmp_path / "on.png", cv2.erode(truth, np.ones((5, 5))))
    write_labels(tmp_path / "off.png", ring)
    done = track(f"left --strokes {tmp_path}/on.png {tmp_path}/off.png --end 0")
    assert overlap(done.masks[0] == 1, truth > 0) > 0.5
    assert "covers the strokes" in track(f"left --strokes {tmp_path}/on.png {tmp_path}/on.png", "same").errors[0]


def test_a_selection_is_saved_and_repeats_the_run(track, scene, monkeypatch):
    monkeypatch.setattr(segtrack_ros.marking, "select_marks", lambda frame, config: list(scene.shots[0].marks))
    selected = track("left --select --end 3")
    assert same_masks(selected, track(f"left --mask {selected.folder}/selection.png --end 3 --overwrite"))
    assert (selected.folder / "selection.png").exists()


def test_an_earlier_result_survives_until_a_new_one_can_start(track):
    first = track("left --mask mask.png --end 3 --posteriors")
    for arguments in ("left --mask mask.png", "left --box 900,900,9,9 --overwrite"):
        refused = track(arguments)
        assert (refused.status, refused.rows) == (1, first.rows)
    assert list(track("left --mask mask.png --end 1 --overwrite").masks) == [0, 1]
    assert not (first.folder / "posteriors").exists()


def test_a_ros_parameter_file_sets_the_tracker_and_the_baseline(track, scene, tmp_path):
    values = {
        "seed": 5,
        "baseline": 2 * scene.shots[0].frame.camera.baseline,
        "every_frame": True,
        "use_sim_time": True,
    }
    (tmp_path / "c.yaml").write_text(yaml.safe_dump({"/**": {"ros__parameters": values}}))
    done = track(f"bag --mask mask.png --end 2 --config {tmp_path}/c.yaml")
    assert done.run["settings"]["seed"] == 5
    assert float(done.rows[-2]["pos_z"]) == pytest.approx(2 * scene.shots[2].positions[1][2], rel=0.1)


@pytest.mark.parametrize(
    ("text", "reason"),
    [("thraeds: 1", "did you mean 'threads'"), ("rectfy: true", "did you mean 'rectify'"), ("threads: 0", "from 1 to")],
)
def test_a_bad_setting_is_named(track, tmp_path, text, reason):
    (tmp_path / "c.yaml").write_text(text)
    (line,) = track(f"left --mask mask.png --config {tmp_path}/c.yaml").errors
    assert "c.yaml" in line and reason in line


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("nowhere --mask mask.png", "nowhere: no such file"),
        ("left --mask nothing.png", "nothing.png: No such file"),
        ("left --mask left.yaml", "left.yaml: the data is not an image"),
        ("left.yaml --mask mask.png", "not a readable video"),
        ("left/0.png --mask mask.png", "a single image"),
        ("left --mask mask.png --start 8", "no frame 8: left has 8 frames"),
        ("left --box 400,10,20,20", "outside the 320x240 image"),
        ("left --strokes mask.png", "mask.png has 2 colours"),
        ("left --right bag --mask mask.png", "only one of them is a bag"),
        ("left --right left --mask mask.png", "both the left and the right"),
        ("left --calib mask.png --mask mask.png", "mask.png is not YAML"),
        ("left --rectify yes --mask mask.png", "needs each camera's calibration"),
        ("bag --left-topic /rear --mask mask.png", "no images on /rear"),
    ],
)
def test_an_error_is_one_line_and_writes_nothing(track, arguments, reason):
    done = track(arguments)
    assert (done.status, len(done.errors), done.folder.exists()) == (1, 1, False)
    assert reason in done.errors[0]


def test_a_missing_calibration_is_the_stated_reason_for_no_position(track):
    assert "no calibration of the left camera" in track("left --right right --mask mask.png --end 1").out


def test_a_cut_bag_gives_its_first_frames_a_message_and_a_failure(track, scene, tmp_path):
    data = (scene.folder / "bag/bag.db3").read_bytes()
    (tmp_path / "cut.db3").write_bytes(data[: len(data) * 7 // 10])
    done = track(f"{tmp_path}/cut.db3 --mask mask.png")
    assert (done.status, list(done.masks)[:4], done.run["complete"]) == (1, [0, 1, 2, 3], False)
    assert "cut.db3 is truncated" in done.errors[-1]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_leaves_its_finished_frames_readable(track, monkeypatch, number):
    def step(tracker, frame, marks=(), step=Tracker.step):
        if frame.stamp == 400:
            os.kill(os.getpid(), number)
        return step(tracker, frame, marks)

    monkeypatch.setattr(Tracker, "step", step)
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits it ignored
    try:
        done = track("left --mask mask.png --overlay --bag --fps 0.01")
    finally:
        signal.signal(signal.SIGINT, before)
    assert (done.status, done.errors, list(done.masks)) == (130, ["segtrack: interrupted"], [0, 1, 2, 3])
    assert (len(done.rows), done.run["complete"]) == (8, False)
    assert len(list(open_sequence(done.folder / "overlay.mp4").images())) == 4
    assert (done.folder / "segtrack_bag/metadata.yaml").exists()
