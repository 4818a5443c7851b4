"""The `review` command."""

from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import fact_json
from fde_engine.actions.review import review
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Slug
from fde_engine.engagement.facts import ReviewPolicySet
from fde_engine.errors import UsageError
from fde_engine.session.context import Context


def review_command(
    context: Context,
    slug: Slug,
    subject: Annotated[
        str, Argument(metavar="DOC", help="A document's name or a milestone's id.", show_default=False)
    ] = "",
    reviewer: Annotated[list[str] | None, Option(metavar="AGENT", help="An agent or a role. Can be repeated.")] = None,
    require: Annotated[
        bool | None, Option("--require/--no-require", help="Make review part of the gates, or (--no-require) not.")
    ] = None,
    different_model: Annotated[
        bool, Option("--different-model", help="Require it, and count only a model other than the author's.")
    ] = False,
) -> Output:
    """Ask another agent for a verdict on a document or a milestone, or make review part of the gates."""
    reviewers = tuple(name.strip() for name in reviewer or ())
    policy = None
    if require is not None or different_model:
        policy = ReviewPolicySet(required=require is not False, different_model=different_model, reviewers=reviewers)
    if (subject and not reviewers) or not (subject or policy):
        raise UsageError("There is nothing to do.", "Give DOC and --reviewer AGENT, or --require.")
    asked = review(context, slug, subject, reviewers, policy)
    lines = []
    if policy:
        lines.append(f"{slug}: review is {'required' if policy.required else 'not required'}")
    lines += [f"{request.subject}\t{request.reviewer}\t{request.head}" for request in asked]
    return Output({"slug": slug, "requested": [fact_json(request) for request in asked]}, "\n".join(lines))
