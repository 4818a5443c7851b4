"""The script that runs one block of a runbook as a person would, who types it into the terminal of the block before."""

import shlex
import subprocess
from collections.abc import Iterator
from pathlib import Path

from fde_engine.documents.runbook import Step

SHELLS = {"sh": "/bin/sh", "bash": "bash"}
# `set -e` lets a line such as `cd wrong && make` fail unnoticed, unless it is the last.
_STOP_AT_FAILURE = 'fde_status=$?; [ "$fde_status" -eq 0 ] || exit "$fde_status"'


def script(step: Step, terminal: Path) -> str:
    """`terminal` is a file that carries the folder and the exported variables from each block to the next."""
    shell, file = SHELLS[step.shell], shlex.quote(str(terminal))
    lines = ["set -e"]
    for command in _whole_commands(shell, step.command):
        lines += [command, _STOP_AT_FAILURE]
    if step.role == "run":
        lines.append(f"export PWD; umask 077; /bin/sh -c 'export -p' >{file}")
    block = shlex.quote("\n".join(lines))
    return f'if [ -f {file} ]; then . {file}; cd "$PWD" || exit; fi; exec {shell} -c {block}'


def _whole_commands(shell: str, block: str) -> Iterator[str]:
    """The block's lines, with those of one command kept together. The shell itself says where a command ends."""
    pending: list[str] = []
    for line in block.split("\n"):
        pending.append(line)
        text = "\n".join(pending)
        # A here-document that is still open would take a stray bracket as more of its text.
        if not line.endswith("\\") and _parses(shell, text) and not _parses(shell, f"{text}\n)"):
            yield text
            pending = []
    if pending:
        yield "\n".join(pending)


def _parses(shell: str, text: str) -> bool:
    """With -n the shell reads the text, and runs none of it."""
    return subprocess.run([shell, "-n"], input=text.encode(), capture_output=True).returncode == 0
