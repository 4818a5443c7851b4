"""The `collect` command."""

from fde_engine.actions.collect import collect_work
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import Repo, Slug
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.next_step import next_step
from fde_engine.session.context import Context


def collect_command(context: Context, slug: Slug, repo: Repo = None) -> Output:
    """Take in responses, questions and verdicts, and judge the work that came back."""
    news, engagement = collect_work(context, slug, repo)
    step = str(COMMAND_LINE.step(engagement, next_step(engagement)))
    text = "\n".join([*(f"{item.task}\t{item.agent}\t{item.what}" for item in news), f"next: {step}"])
    return Output({"slug": slug, "collected": [item._asdict() for item in news], "next": step}, text)
