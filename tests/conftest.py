"""Fixtures for testing the real program."""

import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

pytest_plugins = ["tests.sanitizers", "tests.servers.fixtures"]

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("OUTFEED", ROOT / "build/release/outfeed")).resolve()
CORPUS = Path(os.environ.get("OUTFEED_CORPUS", ROOT.parent / "shared/corpus")).resolve()
TIME_LIMIT = 60


@dataclass
class Result:
    code: int
    stdout: bytes
    stderr: str

    @property
    def text(self):
        return self.stdout.decode()

    @property
    def json(self):
        return json.loads(self.stdout)

    def expect(self, code, says=()):
        """Asserts the exit status (unless None), and that standard error holds each text, in any letter case."""
        assert code is None or self.code == code, f"exit {self.code}, not {code}: {self.stderr}"
        for text in [says] if isinstance(says, str) else says:
            assert text.lower() in self.stderr.lower(), f"stderr lacks {text!r}: {self.stderr}"
        return self


class Outfeed:
    """Runs the program in a folder: `outfeed("export", "in.csv", "-").text`, `outfeed(..., code=3, says="line 2")`."""

    program = PROGRAM

    def __init__(self, folder, bin_folder):
        self.folder = folder
        self.env = os.environ | {"TZ": "UTC", "PATH": f"{bin_folder}:{os.environ['PATH']}"}

    def __call__(self, *args, code=0, says=(), stdin=b"", env=None):
        return self._run([self.program, *map(str, args)], stdin, env).expect(code, says)

    def shell(self, script, code=0, says=(), stdin=b"", env=None):
        """Runs a bash script, which stops at its first failure and finds `outfeed` on its PATH."""
        return self._run(["bash", "-eo", "pipefail", "-c", script], stdin, env).expect(code, says)

    def start(self, *args, env=None, **options):
        """Starts the program without waiting. `options` are those of subprocess.Popen."""
        return subprocess.Popen([self.program, *map(str, args)], cwd=self.folder, env=self.env | (env or {}), **options)

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(as_bytes(content))
        return path

    def read(self, name):
        """A file's text, with its line ends as they are."""
        return (self.folder / name).read_bytes().decode()

    def files(self):
        """The bytes of every file in the folder, by relative path, leaving out the job state."""
        paths = (path.relative_to(self.folder) for path in self.folder.rglob("*") if path.is_file())
        return {str(path): (self.folder / path).read_bytes() for path in paths if path.parts[0] != ".outfeed"}

    def _run(self, command, stdin, env):
        # Unlike subprocess's own time limit, timeout(1) also ends the children of a script.
        done = subprocess.run(
            ["timeout", "-k", "2", str(TIME_LIMIT), *command],
            cwd=self.folder,
            env=self.env | (env or {}),
            input=as_bytes(stdin),
            capture_output=True,
        )
        return Result(done.returncode, done.stdout, done.stderr.decode(errors="replace"))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="session")
def bin_folder(tmp_path_factory):
    assert PROGRAM.is_file(), f"{PROGRAM} is not built; run ./dev build"
    folder = tmp_path_factory.mktemp("bin")
    (folder / "outfeed").symlink_to(PROGRAM)
    return folder


@pytest.fixture
def outfeed(tmp_path, bin_folder):
    return Outfeed(tmp_path, bin_folder)


@pytest.fixture(scope="session")
def corpus():
    """The folder of public test files, which are not part of the project."""
    if not CORPUS.is_dir():
        pytest.skip(f"no public test files in {CORPUS}; set OUTFEED_CORPUS")
    return CORPUS
