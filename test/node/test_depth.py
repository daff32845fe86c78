"""CameraInfo as drivers send it, the sources of depth, and rectification."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from geometry_msgs.msg import TransformStamped
from rclpy.qos import DurabilityPolicy, QoSProfile
from sensor_msgs.msg import CameraInfo, CompressedImage
from stereo_msgs.msg import DisparityImage

from test.harness.client import camera_infos, header, image
from test.harness.process import wait_until

FRAMES = 4


def last_object(rig, shots, send=None):
    assert rig.follows(rig.track(shots[:FRAMES], send), shots[:FRAMES])
    return rig.objects(rig.stamp(FRAMES - 1))[0]


def is_placed(tracked, shots):
    assert tracked.has_position, tracked.position_problem
    position = tracked.position
    assert [position.x, position.y, position.z] == pytest.approx(shots[FRAMES - 1].positions[1], abs=0.3)
    return True


@pytest.fixture
def infos(shots):
    return camera_infos(shots[0].frame.camera, shots[0].frame.size)


def test_without_camera_info_all_but_the_position_works(rig, shots, infos):
    tracked = last_object(rig, shots)
    assert not tracked.has_position and "no calibration" in tracked.position_problem
    rig.says("tracking", "No position", f"No CameraInfo has arrived on {rig.process.namespace}/left/camera_info")
    for second in range(2):  # late, and then repeated with stamps that no image has
        for info in infos:
            info.header = header(rig.START + second * 10**9 + 7)
        rig.send_infos(*infos)
        rig.play(shots[FRAMES + second : FRAMES + second + 1], FRAMES + second)
        assert rig.objects(rig.stamp(FRAMES + second))[0].has_position


def positive_tx(left, right):
    right.p[3] *= -1


def shifted_origin(left, right):
    left.p[3], right.p[3] = -right.p[3] / 2, right.p[3] / 2


def binned(*infos):
    for info in infos:
        info.k[:6] *= 2
        info.p[:8] *= 2
        info.width, info.height, info.binning_x, info.binning_y = 640, 480, 2, 2


def cropped(*infos):
    for info in infos:
        info.k[[2, 5]] += (200, 100)
        info.p[[2, 6]] += (200, 100)
        info.width, info.height = 1000, 700
        info.roi.x_offset, info.roi.y_offset, info.roi.width, info.roi.height = 200, 100, 320, 240


@pytest.mark.parametrize("change", [positive_tx, shifted_origin, binned, cropped])
def test_these_calibrations_give_the_right_position(rig, shots, infos, change):
    change(*infos)
    rig.send_infos(*infos)
    assert is_placed(last_object(rig, shots), shots)


def test_differing_principal_points_give_the_right_position(rig, shots, infos):
    infos[1].p[2] -= 6
    rig.send_infos(*infos)

    def send(frame, stamp):
        rig.send(replace(frame, right=np.roll(frame.right, -6, axis=1)), stamp)

    assert is_placed(last_object(rig, shots, send), shots)


@pytest.mark.parametrize("tx", [0.0, -30.0])
def test_the_baseline_parameter_supplies_what_equal_tx_leave_open(rig, shots, infos, tx):
    infos[0].p[3] = infos[1].p[3] = tx
    rig.send_infos(*infos)
    tracked = last_object(rig, shots)
    assert not tracked.has_position and "baseline is unknown" in tracked.position_problem
    assert rig.set(baseline=shots[0].frame.camera.baseline).successful and rig.reset().success
    rig.play(shots[:1])
    rig.init(mask=image(shots[0].labels))
    rig.play(shots[1:FRAMES], 1)
    assert is_placed(rig.objects(rig.stamp(FRAMES - 1))[0], shots)


def test_an_uncalibrated_camera_gives_no_position_and_the_reason(rig, shots):
    rig.send_infos(CameraInfo(), CameraInfo())
    tracked = last_object(rig, shots)
    assert not tracked.has_position and "P is all zero" in tracked.position_problem


def millimetres(shot):
    return np.clip(shot.depth * 1000, 0, 65535).astype(np.uint16)


def disparity(shot, stamp):
    camera = shot.frame.camera
    pixels = image((camera.fx * camera.baseline / shot.depth).astype(np.float32), stamp, "32FC1")
    return DisparityImage(header=header(stamp), image=pixels, f=camera.fx, t=camera.baseline, max_disparity=64.0)


def compressed_depth(shot, stamp):
    data = bytes(12) + cv2.imencode(".png", millimetres(shot))[1].tobytes()
    return CompressedImage(header=header(stamp), format="16UC1; compressedDepth png", data=data)


SOURCES = {
    "16UC1": ("depth", "depth/image_rect", lambda shot, stamp: image(millimetres(shot), stamp, "16UC1")),
    "32FC1": ("depth", "depth/image_rect", lambda shot, stamp: image(shot.depth, stamp, "32FC1")),
    "compressedDepth": ("depth", "depth/image_rect/compressedDepth", compressed_depth),
    "disparity": ("disparity", "disparity", disparity),
}


@pytest.mark.parametrize("name", SOURCES)
def test_depth_from_an_image(restart, shots, infos, name):
    source, topic, encode = SOURCES[name]
    rig = restart(depth_source=source, depth_transport=name if name == "compressedDepth" else "raw")
    rig.send_infos(infos[0])
    assert is_placed(last_object(rig, shots, send_with_depth(rig, shots, encode, topic)), shots)


def send_with_depth(rig, shots, encode, topic="depth/image_rect"):
    shot_of = {id(shot.frame): shot for shot in shots}

    def send(frame, stamp):
        rig.send(frame, stamp, right=False)
        rig.publish(topic, encode(shot_of[id(frame)], stamp))

    return send


@pytest.mark.parametrize("scale", [0.0, 0.001])
def test_float_millimetres_need_their_scale(restart, shots, infos, scale):
    rig = restart(depth_source="depth", depth_scale=scale)
    rig.send_infos(infos[0])
    send = send_with_depth(rig, shots, lambda shot, stamp: image(shot.depth * 1000, stamp, "32FC1"))
    tracked = last_object(rig, shots, send)
    assert is_placed(tracked, shots) if scale else "depth_scale" in tracked.position_problem


def test_depth_in_another_frame_gives_no_position_without_tf(restart, shots, infos):
    def elsewhere(shot, stamp):
        message = image(shot.depth, stamp, "32FC1")
        message.header.frame_id = "depth_optical_frame"
        return message

    rig = restart(depth_source="depth")
    rig.send_infos(infos[0])
    tracked = last_object(rig, shots, send_with_depth(rig, shots, elsewhere))
    assert not tracked.has_position and "align_depth.enable" in tracked.position_problem


@pytest.mark.parametrize("topic", ["/tf_static", "/tf"])
def test_depth_in_another_frame_is_registered_from_tf(restart, shots, infos, topic):
    """The depth camera is half a metre behind the left one."""
    tf = pytest.importorskip("tf2_msgs.msg", reason="this ROS has no tf2_msgs")
    link = TransformStamped(header=header(0), child_frame_id="behind")
    link.transform.translation.z, link.transform.rotation.w = -0.5, 1.0
    distance = shots[FRAMES - 1].positions[1][2]

    def from_behind(shot, stamp):
        message = image(np.full_like(shot.depth, distance + 0.5), stamp, "32FC1")
        message.header.frame_id = "behind"
        publisher.publish(tf.TFMessage(transforms=[link]))
        return message

    rig = restart(depth_source="depth")
    publisher = rig.node.create_publisher(
        tf.TFMessage, topic, QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
    )
    rig.send_infos(infos[0])
    infos[0].header.frame_id = "behind"
    rig.publish("depth/camera_info", infos[0])
    rig.counted("depth info received", 1)
    send = send_with_depth(rig, shots, from_behind)
    rig.play(shots[:1], -1, send)
    wait_until(publisher.get_subscription_count, "the subscription to TF")
    tracked = last_object(rig, shots, send)
    rig.node.destroy_publisher(publisher)
    assert is_placed(tracked, shots)


def test_depth_with_a_camera_info_of_its_own_is_registered(restart, shots, infos):
    infos[1].p, infos[1].k = infos[0].p.copy(), infos[0].k.copy()
    infos[1].p[2] += 80
    rig = restart(depth_source="depth")
    rig.send_infos(infos[0])
    rig.publish("depth/camera_info", infos[1])
    rig.counted("depth info received", 1)
    send = send_with_depth(rig, shots, lambda shot, stamp: image(np.roll(shot.depth, 80, axis=1), stamp, "32FC1"))
    assert is_placed(last_object(rig, shots, send), shots)


@pytest.mark.parametrize("from_file", [False, True])
def test_a_side_by_side_topic_waits_for_no_right_image(restart, shots, infos, tmp_path, from_file):
    (tmp_path / "calib.txt").write_text("".join(f"P{n}: {' '.join(map(str, infos[n].p))}\n" for n in (0, 1)))
    rig = restart(calibration_file=str(tmp_path / "calib.txt") * from_file)
    if not from_file:
        rig.send_infos(*infos)

    def send(frame, stamp):
        rig.publish("left/image_rect", image(np.hstack([frame.left, frame.right]), stamp))

    assert is_placed(last_object(rig, shots, send), shots)
    assert "alone" not in rig.process.log


def test_a_right_image_of_another_size_is_the_reason_for_no_position(rig, shots, infos):
    def send(frame, stamp):
        rig.send(frame, stamp, right=False)
        rig.publish("right/image_rect", image(frame.right[:200], stamp))

    rig.send_infos(*infos)
    assert "the right image is 320x200" in last_object(rig, shots, send).position_problem


def test_with_no_source_of_depth_nothing_is_waited_for(restart, shots):
    rig = restart(depth_source="none")
    tracked = last_object(rig, shots, lambda frame, stamp: rig.send(frame, stamp, right=False))
    assert not tracked.has_position and tracked.position_problem
    assert "alone" not in rig.process.log


def raw_shots(shots, infos):
    """Both cameras have their principal points elsewhere, the right one 12 pixels lower than the left."""
    shifts = (20, -5), (0, 7)
    for info, shift in zip(infos, shifts, strict=True):
        info.k[[2, 5]] += shift
        info.d = [1e-6, 0.0, 0.0, 0.0, 0.0]

    def raw(shot):
        left, labels = (np.roll(pixels, shifts[0], axis=(1, 0)) for pixels in (shot.frame.left, shot.labels))
        frame = replace(shot.frame, left=left, right=np.roll(shot.frame.right, shifts[1], axis=(1, 0)))
        return replace(shot, frame=frame, labels=labels)

    return [raw(shot) for shot in shots[:FRAMES]]


def test_raw_pairs_are_rectified_and_outputs_line_up_with_the_raw_image(restart, shots, infos):
    rig, raw = restart(rectify=True), raw_shots(shots, infos)
    rig.send_infos(*infos)
    assert is_placed(last_object(rig, raw), shots)


def test_raw_topics_are_recognised_as_in_a_bag(start_node, connect, shots, infos):
    def send(frame, stamp):
        for side in ("left", "right"):
            rig.publish(f"{side}/image_raw", image(getattr(frame, side), stamp))

    remaps = [part for side in ("left", "right") for part in ("-r", f"{side}/image_rect:={side}/image_raw")]
    with start_node(*remaps, sync_timeout=30.0) as process, connect(process.ready()) as rig:
        rig.record("mask", "objects")
        raw = raw_shots(shots, infos)
        rig.send_infos(*infos)
        assert is_placed(last_object(rig, raw, send), shots)


def test_rectifying_waits_for_no_calibration(restart, shots):
    tracked = last_object(restart(rectify=True), shots)
    assert not tracked.has_position and "cannot rectify" in tracked.position_problem
