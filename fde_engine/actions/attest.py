"""`attest`: recording a person's word on a manual check."""

from collections.abc import Sequence
from pathlib import Path

from fde_engine import limits
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Artifact, ResultRecorded
from fde_engine.errors import FdeError, UsageError, required
from fde_engine.files import with_home
from fde_engine.remedies import do
from fde_engine.rules.approvals import code_of
from fde_engine.rules.tasks import provable_item
from fde_engine.rules.waiting import shared
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.saved_code import uncommitted_code
from fde_engine.session.code.work_branch import warn_if_checked_out_elsewhere
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session
from fde_engine.text import one_line, well_formed


def attest(
    context: Context,
    slug: str,
    id: str,
    by: str,
    passed: bool,
    note: str,
    named_repo: Path | None = None,
    files: Sequence[Path] = (),
    seen: str | None = None,
) -> ResultRecorded:
    """`seen` is the `sign_off_code` of what the person was shown, where that is known."""
    context.require_person("attest")
    by = one_line(required(by, "--by"))
    contents = _read_files(context, files)
    with open_to_edit(context, slug, push=True) as session:
        item = provable_item(session.engagement, id)
        if not item.manual or item.command:
            hint = do("verify", slug, item.id)
            raise FdeError("not-manual", f"{item.id} has a command, so only running it can pass it.", hint)
        commit = _commit_in_hand(session, named_repo)
        engagement = shared(session.engagement) if context.link else session.engagement
        if seen not in (None, sign_off_code(engagement, item)):
            message = f"{item.id} or the code has changed since it was shown."
            raise FdeError("unseen-change", message, "Nothing was recorded. Try it again as it now is.")
        result = ResultRecorded(
            item=item.id,
            item_hash=session.engagement.item_hash(item),
            covers=session.engagement.covers(item),
            passed=passed,
            commit=commit,
            tree=engagement.tree,
            tail=note.strip(),
            attested_by=by,
            how=context.how,
            link=context.link,
            artifacts=tuple(
                Artifact(name=name, blob=session.journal.blobs.stage(data), size=len(data)) for name, data in contents
            ),
        )
        session.record(result)
        return result


def sign_off_code(engagement: Engagement, item: Item) -> str:
    """A name for the check as it is written, on the code that the store holds."""
    return code_of({"item": engagement.item_hash(item), "tree": shared(engagement).tree})


def _read_files(context: Context, files: Sequence[Path]) -> list[tuple[str, bytes]]:
    """The name and content of each file. A sign-off is recorded with all of its files, or not at all."""
    paths = list(dict.fromkeys(with_home(file) for file in files))
    advice = "Keep those that show the most."
    limits.check("The number of files", len(paths), limits.ARTIFACT_FILES, "for one result", advice)
    contents = [(well_formed(path.name), _read_file(context, path)) for path in paths]
    total = sum(len(data) for _, data in contents)
    limits.check("The size of the files together", total, limits.ARTIFACTS_BYTES, "bytes", advice)
    return contents


def _read_file(context: Context, path: Path) -> bytes:
    if path.is_dir():
        raise UsageError(f"{path} is a folder.", "Give --file once for each file.")
    try:
        with path.open("rb") as file:
            data = file.read(limits.ARTIFACT_BYTES + 1)
    except OSError as error:
        raise FdeError("unreadable-file", f"Cannot read {path}: {error.strerror}.", "Check the path.") from None
    if not data:
        raise FdeError("unreadable-file", f"{path} is empty.", "Save it again, or leave it out.")
    limits.check(path, len(data), limits.ARTIFACT_BYTES, "bytes", "Shrink it, or keep only the part that matters.")
    context.guard.check_file(path.as_posix(), data, lambda: None)
    return data


def _commit_in_hand(session: Session, named_repo: Path | None) -> str:
    """The commit that is signed off: this machine's if it has the repo, else the integration head, if any."""
    # A client tried the code that the store holds, and not what the server's machine may have committed since.
    repo = None if session.context.link else user_repo.find_repo(session, named_repo)
    if repo is None:
        heads = session.state.heads
        return heads[0].commit if heads else ""
    commit = saved_code.save_head(session, repo)
    warn_if_checked_out_elsewhere(session, repo, "is signed off")
    if uncommitted_code(session, repo):
        session.context.warn(f"This signs off commit {commit[:10]}, without the uncommitted changes in the repo.")
    return commit
