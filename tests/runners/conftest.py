import os
import shutil
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

from fde_engine.runners import watch

# A folder with `npm install jest vitest mocha` done in it, and Go in its `go/bin`. It opts in to cargo too.
TOOLS = os.environ.get("FDE_TEST_RUNNERS")
RUSTUP_HOME = os.environ.get("RUSTUP_HOME", str(Path.home() / ".rustup"))

needs_node = pytest.mark.skipif(not shutil.which("node"), reason="node is not installed")
needs_tools = pytest.mark.skipif(not TOOLS, reason="FDE_TEST_RUNNERS names no folder with Jest, vitest, mocha and go")


class Project:
    """A checkout in which commands are run and watched. Its path and the scratch folders' have spaces in them."""

    def __init__(self, root):
        self.root = root
        self.checkout = root / "check out"
        self.checkout.mkdir()
        self.users_checkout = None
        self.output = ""
        self.exit_code = None
        self._numbers = count()
        self.variables = {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "HOME": str(root / "home"),
            "PYTHONDONTWRITEBYTECODE": "1",
            "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1",
        }

    def write(self, files, folder=None):
        for name, text in files.items():
            path = (folder or self.checkout) / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)

    def use_tools(self):
        (self.checkout / "node_modules").symlink_to(f"{TOOLS}/node_modules")
        self.variables["PATH"] += f":{TOOLS}/node_modules/.bin:{TOOLS}/go/bin"
        self.variables |= {"RUSTUP_HOME": RUSTUP_HOME, "CARGO_NET_OFFLINE": "true", "npm_config_offline": "true"}
        self.variables |= {"GOCACHE": f"{TOOLS}/go-cache", "GOPROXY": "off", "GOTOOLCHAIN": "local"}

    def watcher(self, command):
        scratch = self.root / f"scratch {next(self._numbers)}"
        scratch.mkdir()
        return watch.TestWatcher(command, self.checkout, scratch, self.users_checkout)

    def run(self, command, variables=None):
        done = subprocess.run(
            ["/bin/sh", "-c", command],
            cwd=self.checkout,
            env=variables or self.variables,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=120,
        )
        self.output, self.exit_code = done.stdout.decode(), done.returncode
        print(self.output)
        return done.stdout

    def watch(self, command):
        watcher = self.watcher(command)
        watcher.feed(self.run(command, watcher.environment(self.variables)))
        return watcher.finish()

    def read(self, output):
        """The report from the output alone, which comes a few bytes at a time."""
        watcher = self.watcher("true")
        data = output.encode()
        for start in range(0, len(data), 7):
            watcher.feed(data[start : start + 7])
        return watcher.finish()


@pytest.fixture
def project(tmp_path):
    return Project(tmp_path)


def counts(report):
    return report.passed, report.failed, report.skipped


def outcomes(report):
    assert report.is_named
    return {test.name: test.outcome for test in report.tests}
