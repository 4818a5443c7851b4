"""The shell text that a command may run: itself, and the makefiles, package scripts and shell scripts behind it."""

import json
import os
import re
from pathlib import Path

_MOST_FILES = 30
_FILE_BYTES = 200_000
_WORD = re.compile(r"[\w.@/-]+")
_SHELL_SHEBANG = re.compile(r"#!.*\b(ba|da|z|k)?sh\b")
MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
_FILES_OF_PROGRAM = {
    "make": MAKEFILES,
    "MAKE": MAKEFILES,
    "just": ("justfile", "Justfile"),
    "npm": ("package.json",),
    "yarn": ("package.json",),
    "pnpm": ("package.json",),
}


def with_its_scripts(command: str, checkout: Path) -> str:
    """This is a guess from the words alone, so it may hold too much or too little. It decides no test's outcome."""
    texts = [command]
    folders = {checkout: None}
    seen: set[Path] = set()
    for text in texts:  # The list grows as scripts are found.
        words = [word for word in dict.fromkeys(_WORD.findall(text)) if not word.startswith(("/", "-", ".."))]
        for word in words:
            if len(folders) < _MOST_FILES and os.path.isdir(checkout / word):  # noqa: PTH112 (It never raises.)
                folders[checkout / word] = None
        names = [name for word in words for name in _FILES_OF_PROGRAM.get(word, (word,))]
        for path in (folder / name for folder in folders for name in names):
            if path not in seen and len(texts) < _MOST_FILES:
                seen.add(path)
                if script := _script_in(path):
                    texts.append(script)
    return "\n".join(texts)


def _script_in(path: Path) -> str:
    try:
        if not path.is_file():
            return ""
        with path.open(encoding="utf-8", errors="replace") as file:
            text = file.read(_FILE_BYTES)
        if path.name == "package.json":
            return "\n".join(json.loads(text)["scripts"].values())
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return ""  # The command itself will complain, if it needs the file.
    is_script = path.suffix in (".sh", ".bash", ".mk") or path.name.lower().endswith(("makefile", "justfile"))
    if is_script or _SHELL_SHEBANG.match(text):
        return re.sub(r"(?m)^[ \t]*#.*", "", text)
    return ""
