import subprocess
import sys

import pytest

from segtrack_ros.cli.main import COMMANDS, main


def test_help_lists_every_command_without_loading_a_heavy_library():
    script = "import sys, segtrack_ros.cli.main as m; m.build_parser().print_help(); print(*sys.modules)"
    words = set(
        subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    )
    assert words >= set(COMMANDS)
    assert not words & {"numpy", "cv2", "numba", "av", "rosbags", "PIL", "yaml"}


@pytest.mark.parametrize(
    ("arguments", "reason"),
    [
        ("", "required: COMMAND"),
        ("track in --out o", "--mask --box --strokes --select --marks"),
        ("track in --box 1,2,3 --out o", "four numbers"),
        ("track in --box 1,2,0,4 --out o", "positive W and H"),
        ("track in --box 1,2,3,4 --mask m --out o", "not allowed with"),
        ("track in --marks f --select --out o", "not allowed with"),
        ("track in --box 1,2,3,4 --fps nan --out o", "--fps: must be a number"),
        ("track in --box 1,2,3,4 --start -1 --out o", "--start: a frame is"),
        ("track in --box 1,2,3,4 --preset best --out o", "invalid choice"),
    ],
)
def test_misuse_is_one_line_and_status_2(arguments, reason, capsys):
    with pytest.raises(SystemExit, match="2"):
        main(arguments.split())
    (line,) = capsys.readouterr().err.splitlines()
    assert reason in line
