"""The code as a .zip. It is made from a checkout, since `git archive` drops or rewrites files without a word."""

import os
import shutil
import stat
from collections.abc import Iterator
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from fde_engine.git import lfs, submodules, versions
from fde_engine.git.repo import Repo
from fde_engine.git.scratch import CODE, scratch
from fde_engine.git.worktree import checkout
from fde_engine.session.code.submodules_and_lfs import complete_worktree
from fde_engine.session.session import Session
from fde_engine.text import well_formed

_UNIX = 3  # With this as its maker, unzip restores an entry's mode.


def write_archive(session: Session, repo: Repo, commit: str, archive: Path) -> list[str]:
    """Write the commit's files under one folder, and return a sentence for each thing that the .zip lacks.

    The entries bear no dates, so the same commit always gives the same bytes.
    """
    lacking = []
    with (
        scratch(session.memory.key) as root,
        checkout(repo, root / CODE, commit) as worktree,
        ZipFile(archive, "w") as zipped,
    ):
        complete_worktree(session, worktree)
        top = worktree.folder
        zipped.mkdir(repo.slug, 0o755)
        for path, entry in versions.files_of(repo, commit).items():
            files = list(_files_below(top / path)) if entry.mode == submodules.MODE else [top / path]
            if not files:
                lacking.append(f"The submodule {path} (commit {entry.id[:10]}) could not be fetched, so it is empty.")
            for file in files:
                name = file.relative_to(top).as_posix()
                if file.is_dir() and not file.is_symlink():
                    lacking.append(f"The submodule {name} could not be fetched, so it is empty.")
                    continue
                if lfs.is_pointer(file):
                    lacking.append(f"{name} is only a Git LFS pointer, because its content could not be fetched.")
                if well_formed(name) != name:
                    lacking.append(f"{name} has a name that is not UTF-8, so it is spelt differently in the .zip.")
                _add(zipped, file, f"{repo.slug}/{well_formed(name)}")
    return [well_formed(sentence) for sentence in lacking]


def _files_below(folder: Path) -> Iterator[Path]:
    """A submodule's files. Git has no empty folders, so one that is empty is a further submodule, and is given too."""
    for entry in sorted(folder.iterdir()):
        if entry.name == ".git":
            continue
        is_folder = entry.is_dir() and not entry.is_symlink()
        yield from (list(_files_below(entry)) if is_folder else []) or [entry]


def _add(zipped: ZipFile, file: Path, name: str) -> None:
    info = ZipInfo(name)
    info.create_system, info.compress_type = _UNIX, ZIP_DEFLATED
    if file.is_symlink():
        info.external_attr = (stat.S_IFLNK | 0o777) << 16
        zipped.writestr(info, os.fsencode(os.readlink(file)))  # noqa: PTH115 - a Path would tidy the target
        return
    status = file.stat()
    info.external_attr = (stat.S_IFREG | (0o755 if status.st_mode & stat.S_IXUSR else 0o644)) << 16
    info.file_size = status.st_size
    with file.open("rb") as source, zipped.open(info, "w") as target:
        shutil.copyfileobj(source, target)


def unpack(archive: Path, folder: Path) -> Path:
    """Unpack one of these .zips as unzip would, with its links and modes, and return its top folder."""
    with ZipFile(archive) as zipped:
        top, *entries = zipped.infolist()
        links = []
        for info in entries:
            file, mode = Path(zipped.extract(info, folder)), info.external_attr >> 16
            if stat.S_ISLNK(mode):
                links.append((file, os.fsdecode(zipped.read(info))))
            else:
                file.chmod(stat.S_IMODE(mode))
    for file, target in links:  # They come last, so that nothing is written through one.
        file.unlink()
        file.symlink_to(target)
    return folder / top.filename
