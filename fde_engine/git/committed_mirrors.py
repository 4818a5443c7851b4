"""Mirrors that lie inside a repo. Someone may have committed one, but it is no part of the code."""

import re
from collections.abc import Collection
from functools import cache
from pathlib import Path

from fde_engine.documents.catalog import STATE_FILE
from fde_engine.git import commits
from fde_engine.git.index import removal_of, scratch_index


@cache
def without_mirrors(root: Path, slug: str, tree: str) -> str:
    """The tree less any mirror, or nothing when that leaves no files."""
    files = commits.files_in(root, tree)
    mirrored = in_mirrors(slug, files)
    if len(mirrored) == len(files):
        return ""
    if not mirrored:
        return tree
    with scratch_index(root, tree) as index:
        return index.tree_with({path: removal_of(files[path]) for path in mirrored})


def in_mirrors(slug: str, paths: Collection[str]) -> set[str]:
    """Another engagement's mirror is known by its state file, so that must be among the paths."""
    state_file = re.compile(rf"\bfde/([\w-]+)/{STATE_FILE}$")
    slugs = {slug}
    for path in paths:
        if match := state_file.search(path):
            slugs.add(match[1])
    inside = re.compile(rf"(^|/)fde/({'|'.join(sorted(slugs))})/")
    return {path for path in paths if inside.search(path)}
