"""The `collect` command."""

from fde_engine.actions.notify import notify
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Repo, Slug
from fde_engine.delegation.collect import collect, send_back
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.next_step import next_step
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_edit, open_to_read


def collect_command(context: Context, slug: Slug, repo: Repo = None) -> Output:
    """Take in responses, questions and verdicts, and judge the work that came back."""
    with open_to_edit(context, slug, push=True) as session:
        if repo:
            saved_code.find_repo(session, repo)
    news = collect(session)
    send_back(context, slug)
    session = open_to_read(context, slug)
    notify(session)
    step = str(COMMAND_LINE.step(session.engagement, next_step(session.engagement)))
    text = "\n".join([*("\t".join(item) for item in news), f"next: {step}"])
    return Output({"slug": slug, "collected": [item._asdict() for item in news], "next": step}, text)
