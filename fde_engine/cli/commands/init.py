"""The `init` command."""

from fde_engine.actions import fact_json
from fde_engine.actions.init import Beginning, init, meet_repo
from fde_engine.cli.lines import source_lines, survey_lines
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Branch, Encoding, Idea, Platform, Repo, Slug, Sources, Title, Workdir
from fde_engine.session.context import Context
from fde_engine.store.layout import ENGAGEMENTS


def init_command(
    context: Context,
    slug: Slug,
    title: Title = "",
    sources: Sources = None,
    idea: Idea = None,
    encoding: Encoding = "",
    platform: Platform = "",
    repo: Repo = None,
    branch: Branch = "",
    workdir: Workdir = None,
) -> Output:
    """Start an engagement."""
    added = init(context, slug, Beginning(title, sources or (), idea, platform, encoding))
    survey = meet_repo(context, slug, repo, branch, workdir)
    lines = [
        f"initialized {slug} (phase: intake) at {ENGAGEMENTS}/{slug}/",
        *source_lines(added),
        *survey_lines(survey),
        f"Its documents are mirrored in ./fde/{slug}/. Go on with `fde-engine run {slug}` or `fde-engine next {slug}`.",
    ]
    data = {
        "slug": slug,
        "phase": "intake",
        "sources": [fact_json(source) for source in added],
        "survey": fact_json(survey) if survey else None,
    }
    return Output(data, "\n".join(lines))
