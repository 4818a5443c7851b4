"""Every benchmark: `make bench`, or `python -m tests.benchmarks NAME...` for some."""

import compileall
import platform
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import fde_engine

NAMES = (
    "startup",
    "git_processes",
    "context",
    "scale",
    "items",
    "rounds",
    "ceremony",
    "fulcra",
    "git_store",
    "s3",
    "fleet",
    "watch",
    "sandbox",
    "milestones",
    "survey",
    "sources",
    "web",
    "guard",
)

if __name__ == "__main__":
    compileall.compile_dir(Path(fde_engine.__file__).parent, quiet=1)  # As pip does when it installs.
    print(f"Python {platform.python_version()} on {platform.system()} {platform.machine()}")
    met = []
    for name in sys.argv[1:] or NAMES:
        with tempfile.TemporaryDirectory() as folder:
            met += import_module(f"tests.benchmarks.{name}").run(Path(folder))
    sys.exit(not all(met))
