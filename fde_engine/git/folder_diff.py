"""How a checkout differs from a tree, found without writing its files into the repo."""

from pathlib import Path

from fde_engine.git.command import nul_joined, nul_split
from fde_engine.git.index import scratch_index
from fde_engine.git.repo import EXCLUDE_GENERATED


def folder_diff(checkout: Path, tree: str) -> str:
    """New files count, unless they are ignored. A snapshot at each look would fill the repo with loose objects."""
    with scratch_index(checkout, tree) as index:
        listed = nul_split(index.git("ls-files", "-z", "--others", "--exclude-standard", *EXCLUDE_GENERATED))
        if new := [path for path in listed if not path.endswith("/")]:  # Git lists a nested repo as a folder.
            from_stdin = ("--pathspec-from-file=-", "--pathspec-file-nul")
            index.git("--literal-pathspecs", "add", "--intent-to-add", *from_stdin, stdin=nul_joined(new))
        return index.git("diff", "--no-ext-diff", "--no-textconv", "--no-color")
