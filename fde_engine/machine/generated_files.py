"""Folders and files that tools generate. They are never committed, uploaded or counted as changes."""

from fnmatch import fnmatchcase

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


def is_generated(path: str) -> bool:
    return any(fnmatchcase(part, pattern) for part in path.split("/") for pattern in GENERATED)
