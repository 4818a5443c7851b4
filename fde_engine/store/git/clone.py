"""This machine's bare clone of the store's one ref. A tip is a commit's id, or nothing while the store is empty."""

import time
from collections.abc import Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from urllib.parse import unquote

from fde_engine.errors import Unreachable
from fde_engine.files import write_atomically
from fde_engine.store.folder import FolderStore
from fde_engine.store.git import failures, process
from fde_engine.store.git.address import Address

_LOCAL_REF = "refs/store"
# The user's own helpers are set aside, since they would store the password.
_LOGIN_FROM_VARIABLES = (
    *("-c", "credential.helper="),
    *("-c", r'credential.helper=!f() { printf "username=%s\npassword=%s\n" "$STORE_USER" "$STORE_PASSWORD"; }; f'),
)


class Clone:
    def __init__(self, address: Address, cache: Path) -> None:
        self.folder = cache / "clone.git"
        self._address = address
        self._cache = cache
        self._tip_file = self.folder / "tip"

    @property
    def last_tip(self) -> str:
        """The latest tip that any process on this machine has seen."""
        return self._tip_file.read_text() if self._tip_file.exists() else ""

    def fetch(self) -> str:
        with self._alone():
            if not self._tip_file.exists():
                self._git("init", "--quiet", "--bare", "--template=", "--object-format=sha1")
                write_atomically(self._tip_file, b"")
            options = ("--no-tags", "--no-prune", "--no-write-fetch-head")
            done = self._talk("fetch", options, f"+{self._address.ref}:{_LOCAL_REF}")
            if not done.failed:
                tip = self._git("rev-parse", _LOCAL_REF)
            elif "couldn't find remote ref" in done.err:
                if self.last_tip:  # The engine never deletes the ref, and this clone may now be the only copy.
                    raise failures.of_lost_ref(self._address, self.folder, _LOCAL_REF)
                tip = ""
            else:
                raise failures.of_fetch(self._address, done.err)
            if not self.descends(tip, self.last_tip):
                self._prune()  # Someone dropped the history, so it must go from this machine too.
            self._note(tip)
            return tip

    def push(self, tip: str, changes: Mapping[str, bytes | None], keep_history: bool) -> tuple[str, str]:
        """Commit changes on a tip, and push that only if the ref is still there.

        Returns the commit, and what git said if the push failed. Since no other commit is ever replaced, an old
        clone cannot bring dropped history back.
        """
        with self._alone():
            commit = self._commit(tip, changes, keep_history)
            options = (
                "--porcelain",
                "--no-signed",
                "--no-follow-tags",
                f"--force-with-lease={self._address.ref}:{tip}",
            )
            done = self._talk("push", options, f"{commit}:{self._address.ref}")
            if done.failed:
                return commit, f"{done.err}\n{done.out.decode(errors='replace')}"
            self._git("update-ref", _LOCAL_REF, commit)
            if not keep_history:
                self._prune()
            self._note(commit)
            return commit, ""

    def descends(self, tip: str, earlier: str) -> bool:
        if earlier in ("", tip):
            return True
        return not process.run(self.folder, "merge-base", "--is-ancestor", earlier, tip).failed

    def changed(self, earlier: str, tip: str) -> set[str]:
        command = ("diff-tree", "--no-renames", earlier) if earlier else ("ls-tree", "--full-tree")
        return set(self._git(*command, tip, "-r", "-z", "--name-only").split("\0")) - {""}

    def prune(self) -> None:
        with self._alone():
            self._prune()

    def _prune(self) -> None:
        self._git("-c", "repack.writeBitmaps=false", "repack", "-a", "-d", "-q", "--pack-kept-objects")
        self._git("prune", "--expire=now")
        for report in self.folder.glob("fast_import_crash_*"):
            report.unlink()

    def _commit(self, tip: str, changes: Mapping[str, bytes | None], keep_history: bool) -> str:
        """fast-import takes the bytes as they are, with no filter, hook, signature or identity of the user's."""
        lines = [
            b"commit refs/outgoing",
            b"mark :1",
            b"committer fde-engine <fde-engine@localhost> %d +0000" % time.time(),
        ]
        lines.append(_data(b"Update the fde-engine store [skip ci]\n"))
        if tip and keep_history:
            lines.append(f"from {tip}".encode())
        elif tip:
            lines.append(f'M 040000 {self._git("rev-parse", tip + "^{tree}")} ""'.encode())
        lines += [b"D " + _quoted(path) for path, data in changes.items() if data is None]
        for path, data in changes.items():
            if data is not None:
                lines += [b"M 100644 inline " + _quoted(path), _data(data)]
        lines += [b"", b"get-mark :1", b"reset refs/outgoing", b"", b"done", b""]
        return self._git("fast-import", "--quiet", "--done", stdin=b"\n".join(lines))

    def _talk(self, verb: str, options: tuple[str, ...], refspec: str) -> process.Done:
        address = self._address
        arguments = (verb, "--progress", "--recurse-submodules=no", *options, "--", address.url_for_git, refspec)
        if not address.password:
            return process.run_watched(self.folder, *arguments, variables={})
        login = {"STORE_USER": unquote(address.user), "STORE_PASSWORD": unquote(address.password)}
        return process.run_watched(self.folder, *_LOGIN_FROM_VARIABLES, *arguments, variables=login)

    def _git(self, *arguments: str, stdin: bytes = b"") -> str:
        done = process.run(self.folder, *arguments, stdin=stdin)
        if done.failed:
            advice = f"Check the free space and try again. If it stays so, delete {self.folder}, which is only a copy."
            raise Unreachable(f"Git failed in this machine's clone of the store: {done.err.strip()}", advice)
        return done.out.decode(errors="replace").removesuffix("\n")

    def _note(self, tip: str) -> None:
        if tip != self.last_tip:
            write_atomically(self._tip_file, tip.encode())

    def _alone(self) -> AbstractContextManager[None]:
        return FolderStore(self._cache).lock("git.clone")


def _data(data: bytes) -> bytes:
    return b"data %d\n%s" % (len(data), data)


def _quoted(path: str) -> bytes:
    return b'"%s"' % path.encode().replace(b"\\", b"\\\\").replace(b'"', b'\\"').replace(b"\n", b"\\n")
