"""Running the plan's commands again on the code less its throw-away files, so that the evidence is of what is sent."""

from fde_engine.attempts.commands.set_up import FRESH, ready_checkout
from fde_engine.attempts.commands.variables import missing_variables
from fde_engine.attempts.judging.suites import with_old_failures_excused
from fde_engine.engagement.facts import Rechecked
from fde_engine.git.repo import Repo
from fde_engine.remedies import do
from fde_engine.rules import test_results
from fde_engine.rules.rechecks import rechecks
from fde_engine.session.open import open_to_edit
from fde_engine.session.session import Session


def fails_without(session: Session, tree: str) -> bool:
    return any(result and not result.passed for result in rechecks(session.engagement, tree).values())


def recheck(session: Session, repo: Repo, commit: str) -> None:
    """Run whatever has yet to pass on this commit's code, if this machine may."""
    context, engagement, tree = session.context, session.engagement, repo.code_tree(commit)
    items = [item for item, result in rechecks(engagement, tree).items() if not (result and result.passed)]
    if not items:
        return
    cannot = "The plan's commands cannot be run again without the throw-away code"
    if not engagement.trusted:
        context.warn(f"{cannot}, because this machine does not trust them.", do("trust", session.slug))
        return
    if missing := missing_variables([*engagement.items("S"), *items]):
        context.warn(f"{cannot}, because these variables are not set: {missing}.")
        return

    with ready_checkout(session, repo, commit, FRESH, session.slug) as ready:
        runs = {item: with_old_failures_excused(session, repo, item, ready.run(item)) for item in items}
    with open_to_edit(context, session.slug) as recording:
        facts = [
            Rechecked(
                item=item.id,
                item_hash=engagement.item_hash(item),
                tree=tree,
                passed=run.result.passed,
                summary=test_results.describe(run.result),
                output=recording.journal.blobs.stage(run.output.encode()) if run.output else None,
            )
            for item, run in runs.items()
        ]
        recording.record(*facts)
    session.state.rechecks = recording.state.rechecks
