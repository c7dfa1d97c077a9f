"""What every server needs: a port, a folder and a process that is stopped afterwards."""

import os
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

HOST = "127.0.0.1"


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((HOST, 0))
        return int(probe.getsockname()[1])


def listening(port: int) -> None:
    """A greeting for serving()."""
    with socket.socket() as probe:
        if probe.connect_ex((HOST, port)) != 0:
            raise RuntimeError(f"nothing listens on port {port}")


def account(name: str) -> str | None:
    """The user to run a server as: database servers refuse to be root."""
    return name if os.geteuid() == 0 else None


@contextmanager
def server_folder(user: str | None) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="outfeed-server-") as name:
        if user:
            shutil.chown(name, user)
        yield Path(name)


def run(command: Sequence[str | Path], stdin: str = "", user: str | None = None) -> str:
    """Returns the command's output, or raises with what it said."""
    done = subprocess.run(command, input=stdin, user=user, cwd="/", capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 0:
        raise RuntimeError(f"{command[0]} failed: {done.stderr or done.stdout}")
    return done.stdout


def wait_until(condition: Callable[[], object], seconds: float = 60) -> None:
    deadline = time.monotonic() + seconds
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"still waiting after {seconds} seconds")
        time.sleep(0.03)


@contextmanager
def serving(
    command: Sequence[str | Path], folder: Path, user: str | None, greet: Callable[[], object], stop: signal.Signals
) -> Iterator[None]:
    """Runs a server, which is ready once `greet` no longer raises, and ends it with the signal `stop`."""
    log = folder / "server.log"
    with log.open("wb") as output:
        server = subprocess.Popen(
            command, user=user, cwd=folder, stdin=subprocess.DEVNULL, stdout=output, stderr=output
        )

    def answers() -> bool:
        if server.poll() is not None:
            raise RuntimeError(f"{command[0]} stopped: {log.read_text(errors='replace')}")
        try:
            greet()
        except RuntimeError:
            return False
        return True

    try:
        wait_until(answers)
        yield
    finally:
        server.send_signal(stop)
        server.wait()
