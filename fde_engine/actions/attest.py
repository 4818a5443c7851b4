"""`attest`: recording a person's word on a manual check."""

from pathlib import Path

from fde_engine.engagement.facts import ResultRecorded
from fde_engine.errors import FdeError, required
from fde_engine.remedies import do
from fde_engine.rules.tasks import provable_item
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit
from fde_engine.session.saved_code import uncommitted_code
from fde_engine.session.session import Session
from fde_engine.text import one_line


def attest(
    context: Context, slug: str, id: str, by: str, passed: bool, note: str, named_repo: Path | None = None
) -> ResultRecorded:
    context.require_person("attest")
    by = one_line(required(by, "--by"))
    with open_to_edit(context, slug, push=True) as session:
        item = provable_item(session.engagement, id)
        if not item.manual or item.command:
            hint = do("verify", slug, item.id)
            raise FdeError("not-manual", f"{item.id} has a command, so only running it can pass it.", hint)
        commit = _commit_in_hand(session, named_repo)
        result = ResultRecorded(
            item=item.id,
            item_hash=session.engagement.item_hash(item),
            covers=session.engagement.covers(item),
            passed=passed,
            commit=commit,
            tree=session.engagement.tree,
            tail=note.strip(),
            attested_by=by,
            how=context.how,
        )
        session.record(result)
        return result


def _commit_in_hand(session: Session, named_repo: Path | None) -> str:
    """The commit that is signed off: this machine's if it has the repo, else the integration head, if any."""
    repo = saved_code.find_repo(session, named_repo)
    if repo is None:
        heads = session.state.heads
        return heads[0].commit if heads else ""
    commit = saved_code.save_head(session, repo)
    if uncommitted_code(session, repo):
        session.context.warn(f"This signs off commit {commit[:10]}, without the uncommitted changes in the repo.")
    return commit
