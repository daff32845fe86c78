import json

import cv2
import numpy as np
import pytest
from skimage import data

from segtrack_ros.cli.main import main

needs_csrt = pytest.mark.skipif(not hasattr(cv2, "TrackerCSRT_create"), reason="this OpenCV has no CSRT")


@pytest.fixture(scope="module")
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


@pytest.fixture
def evaluate(folder, tmp_path):
    def evaluate(*options):
        assert main(["eval", str(folder), "--json", str(tmp_path / "out.json"), "--overwrite", *options]) == 0
        return json.loads((tmp_path / "out.json").read_text())

    return evaluate


@pytest.mark.parametrize("start", ["mask", "box", "strokes"])
def test_it_prints_and_writes_the_scores(evaluate, capsys, start):
    result = evaluate("--init", start, "--seeds", "1", "2")["results"]["segtrack"]
    assert list(result["sequences"]) == ["one", "two"] and result["mean"]["J"] > 0.5
    assert f"| mean     | {result['mean']['J']:.3f} |" in capsys.readouterr().out


def test_set_overrides_the_file_which_overrides_the_preset(evaluate, tmp_path):
    (tmp_path / "config.yaml").write_text("dictionary: {atoms: 5, samples: 2}")
    options = ["--config", str(tmp_path / "config.yaml"), "--set", "dictionary.atoms=6"]
    settings = evaluate("--preset", "dictionary", *options, "--set", "dictionary.lifespans=[long]")["settings"]
    assert [settings[f"dictionary.{name}"] for name in ("atoms", "samples", "lifespans")] == [6, 2, ["long"]]


def test_jobs_do_not_change_the_scores(evaluate):
    alone, together = (evaluate("--preset", "dictionary", "--jobs", jobs)["results"]["segtrack"] for jobs in "12")
    assert alone["mean"]["J"] == together["mean"]["J"] > 0.8


@needs_csrt
def test_csrt_runs_beside_the_tracker(evaluate):
    results = evaluate("--csrt", "--sequences", "two")["results"]
    assert results["CSRT"]["mean"]["AUC"] > 0.7
    ratio = results["segtrack"]["mean"]["ms"] / results["CSRT"]["mean"]["ms"]
    assert results["segtrack"]["overall"]["time_over_CSRT"] == pytest.approx(ratio)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--csrt"], "install opencv-contrib-python-headless"),
        (["--set", "thread=1"], "did you mean 'threads'"),
        (["--set", "threads"], "expected NAME=VALUE"),
        (["--every", "7"], "fewer than two frames"),
        (["--split", "val"], "has no JPEGImages"),
        (["--json", "one/masks/0.png"], "exists; give another name"),
        (["--followed-by", "one"], "one cannot follow itself"),
    ],
)
def test_errors_name_their_cause(folder, monkeypatch, capsys, options, message):
    monkeypatch.delattr(cv2, "TrackerCSRT_create", raising=False)
    monkeypatch.chdir(folder)
    assert main(["eval", ".", *options]) == 1
    assert message in capsys.readouterr().err
