import json
import shutil

import cv2
import numpy as np
import pytest

from segtrack_ros.cli.main import main

needs_csrt = pytest.mark.skipif(not hasattr(cv2, "TrackerCSRT_create"), reason="this OpenCV has no CSRT")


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


def test_trials_are_reported_one_by_one_and_together_with_a_picture_of_the_worst_run(evaluate, capsys, tmp_path):
    options = ["--trials", "plain", "rough-box", "--every-sequence", "2", "--until", "12", "--preset", "dictionary"]
    result = evaluate(*options, "--strips", str(tmp_path / "strips"), "--worst", "1")["results"]["segtrack"]
    plain, rough, both = (result["trials"][name] for name in ("plain", "rough-box", "all"))
    assert [row["runs"] for row in (plain, rough, both)] == [1, 2, 3]
    assert both["J_from_mask"] == plain["J_in_view"] > rough["J_in_view"] == both["J_from_box"]
    assert f"| plain     |     {plain['J_in_view']:.3f} |" in capsys.readouterr().out
    worst = min(result["sequences"], key=lambda name: result["sequences"][name]["J_in_view"])
    names = sorted(path.stem for path in (tmp_path / "strips").iterdir())
    assert names == ["plain.one.0-mono-mask", worst.replace("/", ".")]
    assert cv2.imread(str(tmp_path / "strips" / f"{names[0]}.png")).shape == (540, 1920, 3)


def test_scenes_are_staged_from_masks_and_a_drive(evaluate, drive):
    options = ["--scenes", str(drive), "--sequences", "one", "--until", "1", "--preset", "dictionary"]
    rows = evaluate(*options)["results"]["segtrack"]["sequences"]
    assert list(rows) == [f"{scene}-one" for scene in ("camouflage", "exit", "light", "occluded", "twin")]
    assert rows["twin-one"]["J"] > 0.5


@pytest.mark.parametrize("options", [[], pytest.param(["--csrt"], marks=needs_csrt)])
def test_each_of_several_objects_is_scored_against_its_own_mask(folder, tmp_path, options):
    shutil.copytree(folder / "one", tmp_path / "one")
    for path in (tmp_path / "one/masks").iterdir():
        labels = cv2.imread(str(path), 0) // 255 * 2
        labels[60:][labels[60:] > 0] = 5
        cv2.imwrite(str(path), labels)
    assert main(["eval", str(tmp_path), "--json", str(tmp_path / "out.json"), "--preset", "dictionary", *options]) == 0
    for result in json.loads((tmp_path / "out.json").read_text())["results"].values():
        js = {name: row["J"] for name, row in result["sequences"].items()}
        assert list(js) == ["one/2", "one/5"] and min(js.values()) > 0.6
        assert result["mean"]["J"] == pytest.approx(np.mean(list(js.values())))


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
        (["--trials", "twins"], "no trial is named 'twins'; there are plain,"),
        (["--trial-seed", "1"], "needs --trials"),
        (["--scenes", "one"], "one is not a stereo sequence"),
        (["--strips", "one/masks"], "already holds pictures"),
        (["--strips", "one/masks/0.png"], "is a file"),
        (["--followed-by", "one"], "one cannot follow itself"),
    ],
)
def test_errors_name_their_cause(folder, monkeypatch, capsys, options, message):
    monkeypatch.delattr(cv2, "TrackerCSRT_create", raising=False)
    monkeypatch.chdir(folder)
    assert main(["eval", ".", *options]) == 1
    assert message in capsys.readouterr().err
