"""What a `cmd:` worker needs to read in the sandbox: the files that its command names, and those beside its script."""

import os
import re
import shlex
import tempfile
from pathlib import Path

from fde_engine.machine.confinement import Confinement, engine_folders, holds_any, homes, is_within, real
from fde_engine.machine.sandbox.toolchains import Toolchains
from fde_engine.secret_patterns import secret_name

MOST_NEIGHBOURS = 200  # Each is a mount of its own.
_HOME = re.compile(r"""('[^']*')|(?<!\S)~(?=/)|\$HOME(?=/)|\$\{HOME\}(?=/)""")


def with_real_home(command: str) -> str:
    """In the sandbox the home is another, but `~/agent.py` means the user's."""
    return _HOME.sub(lambda match: match[1] or str(Path.home()), command)


def with_own_files(confinement: Confinement, command: str) -> Confinement:
    closed = [*map(real, confinement.hidden), *engine_folders()]
    files = _named_files(command)
    readable = [*confinement.readable, *files]
    hidden = list(confinement.hidden)

    programs = Toolchains({"PATH": ""}, lambda path: not holds_any(real(path), [*closed, *homes()]))
    for file in files:
        programs.add_program(file)
    readable += programs.paths

    script = next((real(file) for file in files if file.parent.name != "bin"), None)
    if script and _may_show_neighbours(script.parent, closed):
        neighbours = sorted(set(script.parent.iterdir()) - {script})
        if holds_any(script.parent, [*closed, *homes(), real(Path(tempfile.gettempdir()))]):
            readable += list(filter(_is_plain_file, neighbours))[:MOST_NEIGHBOURS]
        else:
            readable.append(script.parent)
            hidden += [path for path in neighbours if _is_private(path) and path not in map(real, files)]
    return confinement._replace(readable=tuple(readable), hidden=tuple(hidden))


def _named_files(command: str) -> list[Path]:
    try:
        words = shlex.split(command)
    except ValueError:  # The shell will say what is wrong with it.
        return []
    # os.path takes a word that is too long for a path as no file, where pathlib would raise.
    return [Path(word) for word in words if word.startswith("/") and os.path.isfile(word)]  # noqa: PTH113


def _may_show_neighbours(folder: Path, closed: list[Path]) -> bool:
    """Of the hidden places, only the user's checkout is one where a script keeps its files."""
    stores_and_mirrors = [place for place in closed if not (place / ".git").exists()]
    return folder not in homes() and not is_within(folder, stores_and_mirrors)


def _is_plain_file(path: Path) -> bool:
    return not (path.is_symlink() or path.name.startswith(".") or _is_private(path)) and path.is_file()


def _is_private(path: Path) -> bool:
    return not path.is_symlink() and (path.name in (".git", ".npmrc") or secret_name(path.name) is not None)
