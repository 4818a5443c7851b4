"""The `status` command."""

import sys

from fde_engine.actions.status import describe_status
from fde_engine.cli.lines import cost_lines, labelled, question_lines, trouble_lines, under_way_lines
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import Slug
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.records import checklist
from fde_engine.render.round_lines import round_lines
from fde_engine.rules import gates
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.under_way import next_words


def status_command(context: Context, slug: Slug) -> Output:
    """Show the phase, the documents and what blocks the next move."""
    session = open_to_read(context, slug)
    status = describe_status(session)
    if sys.stdout.isatty():
        from fde_engine.cli.terminal.dashboard import dashboard

        return Output(status, dashboard(session.engagement, status, next_words(session)))
    lines = [f"{slug} — {status['title']}", f"phase: {status['phase']} (updated {status['updated_at']})"]
    lines += [f"  {line}" for line in checklist(session.engagement)]
    lines.append(f"next: {status['next']}")
    if status["outcome"] == "stopped":
        lines.append(f"outcome: stopped: {session.state.visit.reason}")
    lines += labelled("round", round_lines(session.engagement))
    lines += cost_lines(session.state)
    lines += labelled("under way", under_way_lines(status))
    lines += labelled("question", question_lines(status))
    lines += labelled("blocker", map(COMMAND_LINE.blocker, gates.blockers(session.engagement)))
    lines += trouble_lines(status)
    lines += labelled("note", status["notes"])
    return Output(status, "\n".join(indented(line) for line in lines))
