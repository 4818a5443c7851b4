"""What is set up in each Python process. Importing this module does it."""

from __future__ import annotations

import os
import sys

from .finder import Finder
from .source_paths import SourcePaths

paths = None
if "FDE_USERS_CHECKOUT" in os.environ and "FDE_CHECKOUT" in os.environ:
    paths = SourcePaths(os.environ["FDE_USERS_CHECKOUT"], os.environ["FDE_CHECKOUT"])
    sys.path[:] = map(paths.redirect, sys.path)

log = None
if "FDE_RUN_LOG" in os.environ:
    from .lineage import processes
    from .log import Log

    os.environ["FDE_PROCESSES"] = processes()
    log = Log(os.environ["FDE_RUN_LOG"], os.environ["FDE_PROCESSES"])

sys.meta_path.insert(0, Finder(paths, log))
