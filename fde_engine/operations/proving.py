"""Running the plan's commands on a commit. This is the only place where they run."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from fde_engine.engagement import evidence, observations, runners
from fde_engine.engagement.events import ResultRecorded
from fde_engine.engagement.items import Item
from fde_engine.engagement.snapshot import Engagement
from fde_engine.errors import FdeError
from fde_engine.operations.session import Session
from fde_engine.operations.task_folder import TaskFolder
from fde_engine.text import printable
from fde_engine.workspace.process import run_shell
from fde_engine.workspace.repo import Repo

TAIL_CHARACTERS = 600


class Proof(NamedTuple):
    result: ResultRecorded
    output: str

    def recorded(self, session: Session, **changes: object) -> ResultRecorded:
        """The result as a fact, with its output staged beside it."""
        output = session.journal.stage(self.output.encode()) if self.output else None
        return self.result.replace(output=output, **changes)

    def __str__(self) -> str:
        result = self.result
        outcome = f"{result.item} {'passed' if result.passed else 'failed'} ({evidence.describe(result)})"
        return f"{outcome}: {result.command}\n{self.output[-3000:]}".rstrip()


def require_trust(engagement: Engagement) -> None:
    if not engagement.trusted:
        hint = f"Read them with `fde-engine trust {engagement.slug}`, and add --yes to allow them."
        raise FdeError("untrusted", "The plan's commands are not trusted on this machine.", hint)


def set_up(session: Session, repo: Repo, folder: TaskFolder, commit: str) -> Proof | None:
    """Run the set-up commands in a new worktree, and return the first that fails."""
    steps = prove(session, repo, folder, commit, session.engagement.items("S"))
    return next((proof for proof in steps if not proof.result.passed), None)


def prove_all(session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Sequence[Item]) -> Iterator[Proof]:
    """Set up a new worktree and run each item's command. Where set-up fails, so does every item."""
    broken = set_up(session, repo, folder, commit)
    if broken is None:
        yield from prove(session, repo, folder, commit, items)
        return
    for item in items:
        output = f"{broken.output.rstrip()}\nThe set-up step {broken.result.item} failed, so {item.id} did not run.\n"
        hashes = {"item_hash": session.engagement.item_hash(item), "covers": session.engagement.covers(item)}
        yield Proof(broken.result.replace(item=item.id, tail=output[-TAIL_CHARACTERS:], **hashes), output)


def prove(session: Session, repo: Repo, folder: TaskFolder, commit: str, items: Iterable[Item]) -> Iterator[Proof]:
    context, engagement = session.context, session.engagement
    require_trust(engagement)
    tree = repo.code_tree(commit)
    for item in items:
        observer = None
        if item.kind == "real-data" and item.reads + item.writes:
            from fde_engine.operations.observing import Observer

            observer = Observer(session, item)
        with context.progress.working(f"Running {item.id}: {item.command}") as tick:
            # A block of several lines fails with the first line that does.
            script = f"set -e\n{item.command}" if "\n" in item.command else item.command
            done = run_shell(script, folder.code, _keyless(folder.environment), context.settings.command_timeout, tick)
        passed = done.exit_code == 0 and not done.timed_out
        passed &= item.id[0] == "S" or not runners.ran_no_test(printable(done.output))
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
            observed=observer.finish() if observer and passed else (),
        )
        for seen in result.observed:
            context.progress.say(f"{item.id} {seen.access}s: {observations.describe(seen)}")
        yield Proof(result, output)


def _unset(command: str, environment: dict[str, str]) -> str:
    """A likely cause of a failure on a machine that took the engagement over."""
    used = set(re.findall(r"\$\{?([A-Z][A-Z0-9_]+)", command)) - set(re.findall(r"(\w+)=", command)) - {"PWD"}
    return "".join(f"\n[{name} is not set on this machine]" for name in sorted(used - environment.keys()))


def _keyless(environment: dict[str, str]) -> dict[str, str]:
    """These commands run code that a model wrote, so they do not get the built-in worker's key."""
    endpoint = environment.get("OPENAI_BASE_URL")
    key = environment.get("FDE_API_KEY") or (endpoint and environment.get("OPENAI_API_KEY"))
    return {name: value for name, value in environment.items() if not key or value != key}
