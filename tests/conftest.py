"""The program under test: build/heapsim, or the one that HEAPSIM names."""

import json
import os
import signal
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent

# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption(
        "--share", default="0/1", metavar="K/N", help="run every Nth test, from the Kth"
    )


def pytest_collection_modifyitems(config, items):
    first, stride = map(int, config.getoption("share").split("/"))
    items[:] = items[first % stride :: stride]


class Heapsim:
    def __init__(self, cache, path):
        self.path = Path(path).resolve()
        self.cache = cache

    def __call__(self, *arguments, status=0, input=None, stdin=None, env=None, cwd=None):
        result = subprocess.run(
            [self.path, *map(str, arguments)],
            input=input,
            stdin=stdin,
            env={**os.environ, "HEAPSIM_CACHE": str(self.cache), **(env or {})},
            cwd=cwd,
            capture_output=True,
            text=True,
            errors="surrogateescape",
            timeout=120,
        )
        assert result.returncode == status, result.stderr
        return result

    def json(self, *arguments, **options):
        return json.loads(self(*arguments, "--json", **options).stdout)

    def error(self, *arguments, status=1, **options):
        """The one line that a failing command prints."""
        (line,) = self(*arguments, status=status, **options).stderr.splitlines()
        return line


@pytest.fixture(scope="session")
def heapsim(tmp_path_factory):
    return Heapsim(
        tmp_path_factory.mktemp("cache"), os.environ.get("HEAPSIM", ROOT / "build/heapsim")
    )
