import subprocess
import sys


def test_a_test_that_hangs_fails_and_the_next_one_runs(repository, tmp_path):
    shared = (repository / "test" / "conftest.py").read_text()
    (tmp_path / "conftest.py").write_text(f"{shared}\nTIME_LIMIT = 1\n")
    (tmp_path / "test_it.py").write_text("import threading\ndef test_a(): threading.Event().wait()\ndef test_b(): pass")
    command = [sys.executable, "-m", "pytest", "--disable-plugin-autoload", "--rootdir", tmp_path, tmp_path]
    printed = subprocess.run(command, cwd=repository, capture_output=True, text=True).stdout
    assert "not finished after 1 s" in printed and "1 failed, 1 passed" in printed
