"""The tracker node in a process of its own, for tests and benchmarks."""

import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

from segtrack_ros.launching.transport import profile_environment

CONFIG = Path(__file__).resolve().parents[2] / "config"


def use_large_image_profile():
    """As the launch files do."""
    os.environ.update(profile_environment(CONFIG, os.environ))


def wait_until(condition, what, timeout=60.0):
    """Returns the condition's first true value. `what` is text, or a function that gives it."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout:g} s for {what() if callable(what) else what}")
        time.sleep(0.002)
    return value


def cpu_seconds(pid):
    fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


class NodeProcess:
    """`arguments` follow --ros-args, and `parameters` are given with -p."""

    def __init__(self, namespace, *arguments, program=("-m", "segtrack_ros.node.main"), **parameters):
        self.namespace = namespace
        options = [part for name, value in parameters.items() for part in ("-p", f"{name}:={value}")]
        command = [sys.executable, *program, "--ros-args", "-r", f"__ns:={namespace}"]
        self.process = subprocess.Popen(
            [*command, *arguments, *options], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
        )
        self.pid, self.lines = self.process.pid, []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()

    @property
    def log(self):
        return "".join(self.lines)

    def logged(self, text, timeout=60.0):
        """Wait for a line with this text, and return it."""

        def line():
            ended = not self._reader.is_alive()
            found = next((line for line in self.lines if text in line), None)
            if ended and not found:
                raise RuntimeError(f"the node ended without logging {text!r}:\n{self.log}")
            return found

        return wait_until(line, lambda: f"{text!r} in the log:\n{self.log}", timeout)

    def ready(self):
        self.logged("Ready", timeout=600)  # the first start compiles
        return self

    def stop(self, number=signal.SIGINT):
        """Returns the exit code."""
        self.process.send_signal(number)
        return self.ended()

    def ended(self):
        try:
            return self.process.wait(60)
        finally:
            self.process.kill()
            self._reader.join()

    def megabytes(self):
        """Resident memory."""
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 2**20

    def _read(self):
        with self.process.stdout as output:
            for line in output:
                self.lines.append(line)
