"""`--continue`: after a command, the steps that need no decision, and then the next step with its instructions."""

from collections.abc import Callable
from functools import partial

from fde_engine.actions import Json
from fde_engine.actions.next import describe_step
from fde_engine.cli.lines import instructions_text
from fde_engine.cli.output import Output, Stderr
from fde_engine.cli.saving import run_and_save
from fde_engine.engagement.engagement import Engagement
from fde_engine.errors import FdeError
from fde_engine.render.command_line import COMMAND_LINE, FINISH_A_STEP, CommandLine
from fde_engine.render.wording import WordedStep
from fde_engine.rules.next_step import Step, next_step
from fde_engine.run.own_steps import take_own_steps
from fde_engine.session.context import Context


class _Continuing(CommandLine):
    """A step's command has the flag too, so that whoever copies it stays on this path."""

    def step(self, engagement: Engagement, step: Step) -> WordedStep:
        worded = super().step(engagement, step)
        if worded.command and worded.command.split()[1] in FINISH_A_STEP:
            return worded._replace(command=f"{worded.command} --continue")
        return worded


def continued(done: Output, slug: str, new_context: Callable[[], Context]) -> Output:
    """The command's own work is saved already, so its result is printed whatever happens here."""
    assert isinstance(done.data, dict) and isinstance(done.text, str)
    try:
        return run_and_save(partial(_with_next_step, done.data, done.text, slug), new_context, only_reads=False)
    except FdeError as error:
        Stderr().say(f"That is done, but the engine could not continue. {COMMAND_LINE.error(error)}")
        return Output(done.data | {"error": COMMAND_LINE.error_json(error)}, done.text, error.exit_code)


def _with_next_step(data: Json, text: str, slug: str, context: Context) -> Output:
    context.wording = _Continuing()
    session = take_own_steps(context, slug)
    step = describe_step(session, next_step(session.engagement))
    return Output(data | {"next": step}, f"{text}\n\n{instructions_text(step)}")
