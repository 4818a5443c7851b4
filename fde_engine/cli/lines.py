"""Lines of output that several commands share."""

from collections.abc import Iterable

from fde_engine.actions import Json
from fde_engine.cli.output import Output, indented
from fde_engine.documents.items import Item
from fde_engine.documents.runbook import Runbook
from fde_engine.engagement.facts import PhaseEntered, SourceAdded, Surveyed
from fde_engine.engagement.state import State
from fde_engine.remedies import Notice
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.plan_commands import TRUST_SCOPE, commands_text
from fde_engine.render.wording import WordedStep
from fde_engine.rules import cost
from fde_engine.session.context import Context


def cost_lines(state: State) -> list[str]:
    total = cost.total(cost.counted(state))
    return [f"cost: {total.describe_cost()}"] if total.attempts else []


def step_text(step: WordedStep) -> str:
    return "\n".join([f"next: {step}", *(indented(f"  - {blocker}", "    ") for blocker in step.blockers)])


def instructions_text(step: Json) -> str:
    return "\n\n".join([*labelled("warning", step["warnings"]), step["instructions"]])


def trust_text(commands: list[Item], warnings: list[Notice]) -> str:
    """What a person reads before they trust the commands."""
    warned = labelled("warning", map(COMMAND_LINE.notice, warnings))
    return "\n".join([commands_text(commands), *warned, TRUST_SCOPE])


def runbook_trust_text(runbook: Runbook) -> str:
    lines = [indented(f"  {step.section}: {step.command}", "      ") for step in runbook.runnable]
    return "\n".join([*lines, TRUST_SCOPE, "Those under Undo really run too. `deliver --sandbox` confines them all."])


def commands_json(commands: list[Item]) -> list[dict[str, str]]:
    return [{"id": item.id, "command": command} for item in commands for command in item.all_commands]


def moved_output(slug: str, move: PhaseEntered) -> Output:
    waived = list(move.waived.values())
    data = {"slug": slug, "from": move.source, "phase": move.phase, "stopped": move.stopped, "waived": waived}
    return Output(data, "\n".join([f"{slug}: phase -> {move.phase}", *labelled("waived", waived)]))


def source_lines(added: list[SourceAdded]) -> list[str]:
    lines = []
    for source in added:
        text = f"its text in {source.text}" if source.text else "which holds no text"
        read = f" ({source.summary})" if source.summary else ""
        pictures = f", its pictures in {source.pictures[0].rpartition('/')[0]}/" if source.pictures else ""
        lines.append(f"added {source.original}, {text}{pictures}{read}")
    return lines


def question_lines(status: Json) -> list[str]:
    return [f"{one['id']}, from {one['from']} about {one['task']}: {one['text']}" for one in status["questions"]]


def trouble_lines(status: Json) -> list[str]:
    return labelled("failure", status["failures"]) + labelled("warning", status["warnings"])


def labelled(label: str, things: Iterable[object]) -> list[str]:
    return [f"{label}: {thing}" for thing in things]


def warn_unused(context: Context, what: str, why: str) -> None:
    """Say that an option was given where it does nothing. The rest of the command still holds, so it goes on."""
    context.warn(f"{what} is ignored: {why}.")


def survey_lines(survey: Surveyed | None) -> list[str]:
    if survey is None:
        return []
    languages = f": {', '.join(survey.languages)}" if survey.languages else ""
    lines = [f"The repo has {survey.files:,} file(s){f' in {survey.workdir}' if survey.workdir else ''}{languages}."]
    return lines + [f"Its tests will be proposed as a suite: {suite.command}" for suite in survey.test_suites]


def under_way_lines(described: Json) -> list[str]:
    return [
        f"{one['task']}: {one['doing']} (attempt {one['attempt']}, {one['worker']})" for one in described["under_way"]
    ]
