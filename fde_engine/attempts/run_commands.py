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
from fde_engine.rules.evidence import ran_no_test
from fde_engine.session.platform_services import Observer, services_in_use
from fde_engine.session.session import Session
from fde_engine.text import printable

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
        outcome = f"{result.item} {'passed' if result.passed else 'failed'} ({evidence.describe(result)})"
        return f"{outcome}: {result.command}\n{self.output[-3000:]}".rstrip()


def require_trust(engagement: Engagement) -> None:
    if not engagement.trusted:
        raise FdeError(
            "untrusted", "The plan's commands are not trusted on this machine.", do("trust", engagement.slug)
        )


def set_up(session: Session, repo: Repo, folder: TaskFolder, commit: str) -> CommandRun | None:
    """Run the set-up commands in a new worktree, and return the first that fails."""
    steps = run_commands(session, repo, folder, commit, session.engagement.items("S"))
    return next((proof for proof in steps if not proof.result.passed), None)


def set_up_and_run(
    session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Sequence[Item]
) -> Iterator[CommandRun]:
    """Set up a new worktree and run each item's command. Where set-up fails, so does every item."""
    broken = set_up(session, repo, folder, commit)
    if broken is None:
        yield from run_commands(session, repo, folder, commit, items)
        return
    for item in items:
        output = f"{broken.output.rstrip()}\nThe set-up step {broken.result.item} failed, so {item.id} did not run.\n"
        hashes = {"item_hash": session.engagement.item_hash(item), "covers": session.engagement.covers(item)}
        yield CommandRun(
            broken.result.model_copy(update={"item": item.id, "tail": output[-TAIL_CHARACTERS:], **hashes}), output
        )


def run_commands(
    session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Iterable[Item]
) -> Iterator[CommandRun]:
    context, engagement = session.context, session.engagement
    require_trust(engagement)
    tree = repo.code_tree(commit)
    for item in items:
        observers = [services.observer(session, item) for services in services_in_use(engagement)]
        with context.progress.working(CommandRunning(item.id, item.command)) as tick:
            # A block of several lines fails with the first line that does.
            script = f"set -e\n{item.command}" if "\n" in item.command else item.command
            done = run_shell(script, folder.code, _keyless(folder.environment), context.settings.command_timeout, tick)
        passed = done.exit_code == 0 and not done.timed_out
        if item.noun != "set-up step" and ran_no_test(printable(done.output)):
            passed = False
        output = done.output if passed else done.output + _unset(item.command, folder.environment)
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
        yield CommandRun(result, output)


def _observations(observers: list[Observer | None]) -> tuple[Observation, ...]:
    return tuple(seen for observer in observers if observer for seen in observer.finish())


def _unset(command: str, environment: dict[str, str]) -> str:
    """A likely cause of a failure on a machine that took the engagement over."""
    used = set(re.findall(r"\$\{?([A-Z][A-Z0-9_]+)", command)) - set(re.findall(r"(\w+)=", command)) - {"PWD"}
    return "".join(f"\n[{name} is not set on this machine]" for name in sorted(used - environment.keys()))


def _keyless(environment: dict[str, str]) -> dict[str, str]:
    """These commands run code that a model wrote, so they do not get the built-in worker's key."""
    endpoint = environment.get("OPENAI_BASE_URL")
    key = environment.get("FDE_API_KEY") or (endpoint and environment.get("OPENAI_API_KEY"))
    return {name: value for name, value in environment.items() if not key or value != key}
