"""The texts and kept files of a pack. The client keeps them, so none may show what other clients taught us."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from fde_engine.attempts.commands.artifacts import safe_names
from fde_engine.delivery.changes import Changes
from fde_engine.delivery.runbook_rules import read_runbook
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import Damaged
from fde_engine.git.messages import conventional
from fde_engine.render import report
from fde_engine.render.template_names import engagement_names
from fde_engine.rules import evidence, waiting
from fde_engine.rules.client_view import without_lessons
from fde_engine.rules.deliveries import Delivery
from fde_engine.rules.open_points import OpenPoints, not_rechecked
from fde_engine.rules.rechecks import rechecks
from fde_engine.session.session import Session
from fde_engine.text import decode, one_line

PULL_REQUEST = "PULL_REQUEST.md"
_PAGES = {
    "README.md": "readme",
    "CHANGES.md": "changes",
    "EVIDENCE.md": "evidence",
    "UNPROVEN.md": "unproven",
    PULL_REQUEST: "pull_request",
}


class Contents(NamedTuple):
    delivery: Delivery
    changes: Changes
    points: OpenPoints
    archive: str  # The name of the .zip.


def pack_files(session: Session, contents: Contents) -> dict[str, bytes]:
    """Every file of the pack but the .zip, by its path in the folder."""
    templates, delivered = session.context.templates, contents.delivery.entry.fact
    engagement = without_lessons(waiting.shared(session.engagement))
    kept, lost = _evidence_files(session, engagement, contents.delivery)
    runbook = session.blob(delivered.runbook)
    names = {
        **engagement_names(templates, engagement),
        **contents._asdict(),
        "delivered": delivered,
        "title": title_of(engagement, contents.changes),
        "rechecks": rechecks(engagement, delivered.tree) if delivered.left_out else {},
        "not_rechecked": not_rechecked(engagement, delivered),
        "runbook": read_runbook(runbook) if runbook else None,
        "kept": sorted(kept),
        "lost": lost,
        "plain": plain,
    }
    texts = {path: templates.render(f"delivery/{name}.md.j2", **names) for path, name in _PAGES.items()}
    # The pack can be fetched through the client's link, which shows no costs.
    texts["report.html"] = report.page(templates, session.engagement, session.journal.blobs.read, costs=False)
    if runbook:
        texts["RUNBOOK.md"] = templates.render("delivery/runbook.md.j2", **names, text=decode(runbook) or "")
    return {path: text.encode(errors="replace") for path, text in texts.items()} | kept


def title_of(engagement: Engagement, changes: Changes) -> str:
    """A squashed pull request takes its title as the subject, so that of a lone commit is the safest."""
    if len(changes.commits) == 1:
        return changes.commits[0].partition(" ")[2]
    is_requests_alone = changes.follows_a_delivery or engagement.state.is_small_job
    titles = [request.title for request in changes.requests] if is_requests_alone else []
    title = one_line("; ".join(titles) or engagement.state.title)
    survey = engagement.state.survey
    if not (survey and survey.commit_style.is_conventional):
        return title
    is_a_fix = all(commit.partition(" ")[2].startswith("fix") for commit in changes.commits)
    return conventional(title, "fix" if is_a_fix else "feat")


def plain(text: object) -> str:
    """The text on one line of Markdown, in which nothing of it becomes a tag, a link or a picture."""
    return re.sub(r"[\\<\[]", r"\\\g<0>", one_line(str(text)))


def _evidence_files(session: Session, engagement: Engagement, delivery: Delivery) -> tuple[dict[str, bytes], list[str]]:
    """The files by path, and the paths of those that the store has lost."""
    files, lost = {}, []
    for path, blob in _evidence_blobs(engagement, delivery):
        try:
            if blob:
                files[f"evidence/{path}"] = session.journal.blobs.read(blob)
        except Damaged:
            lost.append(f"evidence/{path}")
    return files, lost


def _evidence_blobs(engagement: Engagement, delivery: Delivery) -> Iterator[tuple[str, str | None]]:
    for standing in evidence.checks(engagement) + evidence.milestones(engagement):
        if standing.result:
            id, result = standing.item.id, standing.result.fact
            yield f"{id}.txt", result.output
            for artifact, name in safe_names(result.artifacts).items():
                yield f"{id}/{name}", artifact.blob
    for item, again in rechecks(engagement, delivery.entry.fact.tree).items():
        yield f"{item.id}-as-delivered.txt", again.output if again else None
    if delivery.runbook_test:
        yield "runbook.txt", delivery.runbook_test.fact.output
