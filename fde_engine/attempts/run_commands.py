"""Running the plan's commands on a commit. This is the only place where they run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import Observation, ResultRecorded
from fde_engine.errors import FdeError
from fde_engine.git.repo import Repo
from fde_engine.machine.shell import run_shell
from fde_engine.progress import CommandRunning
from fde_engine.remedies import do
from fde_engine.rules import evidence
from fde_engine.session.platform_services import Observer, services_in_use
from fde_engine.session.session import Session

TAIL_CHARACTERS = 600


class CommandRun(NamedTuple):
    result: ResultRecorded
    output: str

    def recorded(self, session: Session, **changes: object) -> ResultRecorded:
        """The result as a fact, with its output staged beside it."""
        output = session.journal.stage(self.output.encode()) if self.output else None
        return self.result.model_copy(update={"output": output, **changes})

    def __str__(self) -> str:
        result = self.result
        outcome = "passed" if result.passed else "failed"
        return (
            f"{result.item} {outcome} ({evidence.describe(result)}): {result.command}\n{self.output[-3000:]}".rstrip()
        )


def require_trust(engagement: Engagement) -> None:
    if not engagement.trusted:
        raise FdeError(
            "untrusted", "The plan's commands are not trusted on this machine.", do("trust", engagement.slug)
        )


def set_up(session: Session, repo: Repo, folder: TaskFolder, commit: str) -> CommandRun | None:
    """Run the set-up commands in a new worktree, and return the first that fails."""
    for run in run_commands(session, repo, folder, commit, session.engagement.items("S")):
        if not run.result.passed:
            return run
    return None


def set_up_and_run(
    session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Sequence[Item]
) -> Iterator[CommandRun]:
    """Set up a new worktree and run each item's command. Where set-up fails, so does every item."""
    failed_step = set_up(session, repo, folder, commit)
    if failed_step is None:
        yield from run_commands(session, repo, folder, commit, items)
    else:
        yield from (_not_run(session.engagement, item, failed_step) for item in items)


def _not_run(engagement: Engagement, item: Item, failed_step: CommandRun) -> CommandRun:
    """The failure of a set-up step, as the result of an item that it kept from running."""
    cause = f"The set-up step {failed_step.result.item} failed, so {item.id} did not run."
    output = f"{failed_step.output.rstrip()}\n{cause}\n"
    as_the_items = {
        "item": item.id,
        "item_hash": engagement.item_hash(item),
        "covers": engagement.covers(item),
        "tail": output[-TAIL_CHARACTERS:],
    }
    return CommandRun(failed_step.result.model_copy(update=as_the_items), output)


def run_commands(
    session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Iterable[Item]
) -> Iterator[CommandRun]:
    require_trust(session.engagement)
    tree = repo.code_tree(commit)
    for item in items:
        yield _run_command(session, folder, item, commit, tree)


def _run_command(session: Session, folder: TaskFolder, item: Item, commit: str, tree: str) -> CommandRun:
    context, engagement = session.context, session.engagement
    observers = [services.observer(session, item) for services in services_in_use(engagement)]
    # A block of several lines fails with the first line that does.
    script = f"set -e\n{item.command}" if "\n" in item.command else item.command
    environment = _without_model_key(folder.environment)
    with context.progress.working(CommandRunning(item.id, item.command)) as tick:
        done = run_shell(script, folder.code, environment, context.settings.command_timeout, tick)
    passed = done.exit_code == 0 and not done.timed_out
    output = done.output
    if not passed:
        output += _note_on_unset_variables(item.command, folder.environment)
    result = ResultRecorded(
        item=item.id,
        item_hash=engagement.item_hash(item),
        covers=engagement.covers(item),
        passed=passed,
        commit=commit,
        tree=tree,
        command=item.command,
        exit_code=done.exit_code,
        timed_out=done.timed_out,
        seconds=done.seconds,
        tail=output[-TAIL_CHARACTERS:],
        observed=_observations(observers) if passed else (),
    )
    return CommandRun(result, output)


def _observations(observers: list[Observer | None]) -> tuple[Observation, ...]:
    return tuple(seen for observer in observers if observer for seen in observer.finish())


def _note_on_unset_variables(command: str, environment: dict[str, str]) -> str:
    """A variable that is not set is a likely cause of a failure on a machine that took the engagement over."""
    read = set(re.findall(r"\$\{?([A-Z][A-Z0-9_]+)", command))
    assigned = set(re.findall(r"(\w+)=", command))
    unset = read - assigned - environment.keys() - {"PWD"}  # The shell sets PWD itself.
    return "".join(f"\n[{name} is not set on this machine]" for name in sorted(unset))


def _without_model_key(environment: dict[str, str]) -> dict[str, str]:
    """These commands run code that a model wrote, so they do not get the built-in worker's key under any name."""
    key = environment.get("FDE_API_KEY")
    if not key and environment.get("OPENAI_BASE_URL"):
        key = environment.get("OPENAI_API_KEY")
    if not key:
        return environment
    return {name: value for name, value in environment.items() if value != key}
