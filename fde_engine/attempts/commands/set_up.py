"""A new checkout of a commit with the plan's set-up done, for a worker or for the plan's commands."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import takewhile
from typing import NamedTuple

from fde_engine.attempts.commands.command_run import CommandRun
from fde_engine.attempts.commands.kept_set_up import KeptSetUp
from fde_engine.attempts.commands.run_commands import Commands
from fde_engine.attempts.commands.sandbox_choice import confinement_for
from fde_engine.attempts.commands.services import Services, port_variables
from fde_engine.attempts.commands.slots import free_slot, task_root
from fde_engine.attempts.task_folder import TaskFolder, task_folder
from fde_engine.attempts.whole_checkout import make_whole
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.git.repo import Repo
from fde_engine.git.worktree import Worktree, checkout
from fde_engine.machine.open_shell import open_shell
from fde_engine.session.session import Session

FRESH = ""  # For `reuse`, when every step is to run.


class SetUp(NamedTuple):
    folder: TaskFolder
    worktree: Worktree
    failed_step: CommandRun | None
    was_reused: bool


@contextmanager
def set_up(
    session: Session, repo: Repo, commit: str, reuse: str, kind: str, id: str, attempt: int = 1, branch: str = ""
) -> Iterator[SetUp]:
    """Run the steps that come before any service. A step's files may come from a run on `reuse` or an ancestor."""
    steps, _ = _steps(session.engagement)
    with ExitStack() as stack:
        slot = None
        if reuse and any(step.inputs for step in steps):
            slot = stack.enter_context(free_slot(session, repo))
        folder = stack.enter_context(task_folder(session, kind, id, attempt, root=task_root(slot) if slot else None))
        _add_variables(session.engagement, folder)
        kept = KeptSetUp(session, repo, slot, folder, commit, reuse) if slot else None
        worktree = stack.enter_context(checkout(repo, folder.code, commit, branch))
        make_whole(session, worktree)
        yield SetUp(folder, worktree, *_run_steps(session, repo, folder, commit, steps, kept))


class ReadyCheckout:
    """A checkout whose set-up is done and whose services are up. Where that failed, so does every item."""

    def __init__(self, commands: Commands, services: Services, done: SetUp) -> None:
        self._commands = commands
        self._services = services
        self._set_up = done

    def run(self, item: Item) -> CommandRun:
        if self._set_up.failed_step:
            return _not_run(self._commands.session.engagement, item, self._set_up.failed_step)
        run = self._commands.run(item).changed(reused_set_up=self._set_up.was_reused)
        return self._services.judged(run)


@contextmanager
def ready_checkout(session: Session, repo: Repo, commit: str, reuse: str, id: str) -> Iterator[ReadyCheckout]:
    """`id` names the task, or the engagement, that the commands are run for."""
    with (
        set_up(session, repo, commit, reuse, "verify", id) as done,
        open_shell(confinement_for(session, done.folder, repo), network=False) as shell,
        ExitStack() as until_done,
    ):
        commands = Commands(session, repo, done.folder, commit, shell)
        services = Services(commands, until_done)
        failed_step = done.failed_step or _start_services(session.engagement, commands, services)
        yield ReadyCheckout(commands, services, done._replace(failed_step=failed_step))


def run_on(session: Session, repo: Repo, commit: str, reuse: str, items: Sequence[Item]) -> dict[str, CommandRun]:
    """Each item's run on a commit, by its id."""
    if not items:
        return {}
    with ready_checkout(session, repo, commit, reuse, items[0].id) as ready:
        return {item.id: ready.run(item) for item in items}


def _steps(engagement: Engagement) -> tuple[list[Item], list[Item]]:
    """The steps whose Run comes before any service is up, and the steps from the first service on."""
    steps = engagement.items("S")
    count = len(list(takewhile(lambda step: not step.serve, steps)))
    return [step for step in steps[: count + 1] if step.command], steps[count:]


def _add_variables(engagement: Engagement, folder: TaskFolder) -> None:
    """A worker gets these too, so that it can run the plan's commands as they are written."""
    folder.environment.update(port_variables(engagement))
    for name, part in (("FDE_JUNIT", "junit"), ("FDE_ARTIFACTS", "artifacts")):
        (folder.root / part).mkdir()
        folder.environment[name] = str(folder.root / part)


def _run_steps(
    session: Session, repo: Repo, folder: TaskFolder, commit: str, steps: list[Item], kept: KeptSetUp | None
) -> tuple[CommandRun | None, bool]:
    """The first step that failed, if one did, and whether any was reused."""
    was_reused = False
    for step in steps:
        keeper = kept if step.inputs else None
        if keeper and keeper.restore(step):
            was_reused = True
            continue
        before = keeper.listing() if keeper else {}
        with open_shell(confinement_for(session, folder, repo), network=True) as shell:
            run = Commands(session, repo, folder, commit, shell).run_step(step)
        if not run.result.passed:
            return run, was_reused
        if keeper:
            keeper.keep(step, before)
    return None, was_reused


def _start_services(engagement: Engagement, commands: Commands, services: Services) -> CommandRun | None:
    """A step after a service, such as one that fills a database, runs beside it and is never reused."""
    already_run, later = _steps(engagement)
    for step in later:
        if step.command and step not in already_run:
            run = commands.run_step(step)
            if not run.result.passed:
                return services.with_output(run)
        if step.serve:
            ready = services.start(step)
            if not ready.result.passed:
                return ready
    return None


def _not_run(engagement: Engagement, item: Item, failed_step: CommandRun) -> CommandRun:
    """The failure of a set-up step, as the result of an item that it kept from running."""
    run = failed_step.with_note(f"The set-up step {failed_step.result.item} failed, so {item.id} did not run.")
    return run.changed(item=item.id, item_hash=engagement.item_hash(item), covers=engagement.covers(item))
