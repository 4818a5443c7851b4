"""Folders and files that tools generate. They are never committed, uploaded or counted as changes."""

import fnmatch
import re

GENERATED = (
    ".venv",
    "venv",
    "node_modules",
    "__pycache__",
    ".cache",
    ".*_cache",
    ".hypothesis",
    ".tox",
    "*.egg-info",
    "*.pyc",
    ".DS_Store",
    "Thumbs.db",
    "*~",
    "*.swp",
    "*.orig",
)
_GENERATED_NAME = re.compile("|".join(map(fnmatch.translate, GENERATED)))


def is_generated(path: str) -> bool:
    return any(_GENERATED_NAME.match(part) for part in path.split("/"))
