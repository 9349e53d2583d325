"""Real servers for tests, each on a free port of the loopback interface."""

import contextlib
import shutil
import socket
import subprocess
import time

import pytest

HOST = "127.0.0.1"


def program(name):
    """Debian puts some servers in sbin, which a user's PATH may lack."""
    return (
        shutil.which(name)
        or shutil.which(name, path="/usr/sbin")
        or pytest.skip(f"skipped: {name} is not installed")
    )


def free_port():
    with socket.create_server((HOST, 0)) as listener:
        return listener.getsockname()[1]


def wait_until(is_ready, process):
    deadline = time.monotonic() + 120
    while not is_ready():
        assert process.poll() is None, f"{process.args[0]} ended with status {process.returncode}"
        assert time.monotonic() < deadline, f"{process.args[0]} is not ready"
        time.sleep(0.02)


@contextlib.contextmanager
def running(command, log, ready):
    """Run a server until the block ends. It is ready once its log has the text `ready`."""
    with log.open("w") as file, subprocess.Popen(command, stdout=file, stderr=subprocess.STDOUT) as process:
        try:
            wait_until(lambda: ready in log.read_text(), process)
            yield process
        finally:
            process.kill()
