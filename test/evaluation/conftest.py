import cv2
import numpy as np
import pytest
import yaml
from skimage import data


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """Two sequences, in each of which a square of one photograph slides over another."""
    root = tmp_path_factory.mktemp("data")
    for name, front, back in (("one", data.astronaut(), data.rocket()), ("two", data.coffee(), data.chelsea())):
        for part in ("frames", "masks"):
            (root / name / part).mkdir(parents=True)
        for index in range(7):
            image, mask = cv2.resize(back, (160, 120)), np.zeros((120, 160), np.uint8)
            region = np.s_[40:80, 30 + 2 * index : 70 + 2 * index]
            image[region], mask[region] = front[60:220:4, 150:310:4], 255
            cv2.imwrite(str(root / name / f"frames/{index}.png"), image)
            cv2.imwrite(str(root / name / f"masks/{index}.png"), mask)
    return root


@pytest.fixture(scope="session")
def drive(tmp_path_factory):
    """Two black stereo pairs of 400x240, with a focal length of 450 pixels and a baseline of 0.4 m."""
    root = tmp_path_factory.mktemp("drive")
    for side, shift in (("left", 0), ("right", -180)):
        (root / side).mkdir()
        for index in range(2):
            cv2.imwrite(str(root / side / f"{index}.png"), np.zeros((240, 400, 3), np.uint8))
        projection = np.array([[450, 0, 190, shift], [0, 450, 120, 0], [0, 0, 1, 0]])
        matrices = {
            "camera_matrix": projection[:, :3],
            "distortion_coefficients": np.zeros((1, 5)),
            "rectification_matrix": np.eye(3),
            "projection_matrix": projection,
        }
        fields = {
            name: {"rows": len(m), "cols": m.shape[1], "data": m.ravel().tolist()} for name, m in matrices.items()
        }
        fields |= {"image_width": 400, "image_height": 240, "distortion_model": "plumb_bob"}
        (root / f"{side}.yaml").write_text(yaml.safe_dump(fields))
    return root
