"""Which of the files in a folder or a .zip are not the client's material."""

from collections.abc import Sequence

_JUNK = {
    *(".ds_store", ".git", ".hg", ".localized", ".svn", ".venv"),
    *("__macosx", "__pycache__", "desktop.ini", "node_modules", "thumbs.db"),
}
SMALLER_PARTS = "Add only the files or folders that matter."


def is_junk(parts: Sequence[str]) -> bool:
    """Whether a program, and no person, made the file with this path. It is passed over without a word."""
    return any(part.lower() in _JUNK or part.startswith(("._", "~$", ".~lock.")) for part in parts)


def left_out(path: str, cause: str) -> str:
    return f"{path} was left out: {cause}"
