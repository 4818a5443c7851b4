"""Running the plan's commands in a checkout, and reading their results. This is the only place where they run."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

from fde_engine.attempts.commands import artifacts, variables
from fde_engine.attempts.commands.command_run import TAIL_CHARACTERS, CommandRun
from fde_engine.attempts.live_attempt import in_hand
from fde_engine.attempts.live_output import LiveOutput
from fde_engine.attempts.task_folder import TaskFolder
from fde_engine.documents.items import Item
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import ResultRecorded, TestsRun
from fde_engine.errors import FdeError
from fde_engine.git.repo import Repo
from fde_engine.machine.open_shell import Service, Shell
from fde_engine.machine.run_shell import Finished
from fde_engine.machine.sandbox.environment import passing
from fde_engine.progress import CommandRunning
from fde_engine.remedies import do
from fde_engine.rules import test_results
from fde_engine.runners.commands import expects_tests
from fde_engine.runners.report import TestReport
from fde_engine.runners.watch import TestWatcher
from fde_engine.session.platform_services import services_in_use
from fde_engine.session.session import Session


def require_trust(engagement: Engagement) -> None:
    if not engagement.trusted:
        raise FdeError(
            "untrusted", "The plan's commands are not trusted on this machine.", do("trust", engagement.slug)
        )


class Commands:
    """The plan's commands in one checkout of one commit."""

    def __init__(self, session: Session, repo: Repo, folder: TaskFolder, commit: str, shell: Shell) -> None:
        require_trust(session.engagement)
        self.session = session
        self.folder = folder
        self.commit = commit
        self.tree = repo.code_tree(commit)
        self._users_checkout = repo.root
        self._shell = shell

    def run(self, item: Item) -> CommandRun:
        """Run a check or an Accept command. The results of its tests count for more than its exit code."""
        engagement = self.session.engagement
        observers = [services.observer(self.session, item) for services in services_in_use(engagement)]
        with self._watched(item.command) as (watcher, environment):
            done = self._run_shown(item, environment, watcher)
            report = _redacted(engagement, watcher.finish(), self.folder.code)
            kept = artifacts.collect(self.session, Path(environment["FDE_ARTIFACTS"]))
        passed = not done.timed_out and test_results.has_passed(item.command, done.exit_code, report)
        observed = tuple(seen for observer in observers if observer and passed for seen in observer.finish())
        run = self._as_run(item, item.command, done, passed)._replace(report=report, artifacts=kept.files)
        run = run.changed(tests=_summary(item, report), by_exit_code=not report.runners, observed=observed)
        return run.with_note("\n".join(kept.notes)) if kept.notes else run

    def run_step(self, step: Item) -> CommandRun:
        """Run a set-up step, which has only its exit code to go by."""
        with self._watched(step.command) as (watcher, environment):
            done = self._run_shown(step, environment, watcher)
        return self._as_run(step, step.command, done, passed=done.exit_code == 0 and not done.timed_out)

    def ask_if_ready(self, step: Item, port: str, timeout: float) -> CommandRun:
        with self._watched(step.ready) as (_, environment):
            environment["FDE_PORT"] = port
            done = self._shell.run(_script(step.ready), self.folder.workdir, environment, timeout, lambda _: None)
        return self._as_run(step, step.ready, done, passed=done.exit_code == 0 and not done.timed_out)

    @contextmanager
    def serve(self, step: Item, port: str) -> Iterator[Service]:
        with self._watched(step.serve) as (_, environment):
            environment["FDE_PORT"] = port
            with self._shell.serve(_script(step.serve), self.folder.workdir, environment) as service:
                yield service

    @contextmanager
    def _watched(self, command: str) -> Iterator[tuple[TestWatcher, dict[str, str]]]:
        """Each command has folders of its own for its reports and files, so none can pass on another's."""
        scratch = Path(mkdtemp(prefix="command-", dir=self.folder.root))
        try:
            (scratch / "artifacts").mkdir()
            watcher = TestWatcher(command, self.folder.code, scratch, self._users_checkout, self.session.state.workdir)
            environment = variables.without_model_key(self.folder.environment)
            environment = passing(environment, variables.variable_names(self.session.engagement))
            yield watcher, watcher.environment(environment) | {"FDE_ARTIFACTS": str(scratch / "artifacts")}
        finally:
            shutil.rmtree(scratch, ignore_errors=True)

    def _run_shown(self, item: Item, environment: dict[str, str], watcher: TestWatcher) -> Finished:
        context, attempt = self.session.context, in_hand()
        attempt.show(item=item.id)
        attempt.transcribe(f"\n[{item.id}] $ {item.command}\n".encode(errors="replace"))
        with context.progress.working(CommandRunning(item.id, item.command)) as show:
            live = LiveOutput(self.session.engagement, show)

            def tick(chunk: bytes) -> None:
                watcher.feed(chunk)
                live(chunk)
                attempt.transcribe(chunk)
                attempt.stop_if_asked()

            timeout = context.settings.command_timeout
            return self._shell.run(_script(item.command), self.folder.workdir, environment, timeout, tick)

    def _as_run(self, item: Item, command: str, done: Finished, passed: bool) -> CommandRun:
        engagement = self.session.engagement
        output = variables.without_private_values(engagement, done.output)
        if not passed:
            unset = variables.unset_variables(command, self.folder.environment)
            output += "".join(f"\n[{name} is not set on this machine]" for name in unset)
        result = ResultRecorded(
            item=item.id,
            item_hash=engagement.item_hash(item),
            covers=engagement.covers(item),
            passed=passed,
            commit=self.commit,
            tree=self.tree,
            workdir=self.session.state.workdir,
            command=command,
            exit_code=done.exit_code,
            timed_out=done.timed_out,
            seconds=done.seconds,
            tail=output[-TAIL_CHARACTERS:],
        )
        return CommandRun(result, output)


def _script(command: str) -> str:
    """A block of several lines fails with the first line that does."""
    return f"set -e\n{command}" if "\n" in command else command


def _summary(item: Item, report: TestReport) -> TestsRun | None:
    if not (report.runners or expects_tests(item.command)):
        return None
    return TestsRun(
        runners=report.runners,
        passed=report.passed,
        failed=report.failed,
        skipped=report.skipped,
        cut_short=report.cut_short,
    )


def _redacted(engagement: Engagement, report: TestReport, checkout: Path) -> TestReport:
    """A test's name can hold its parameters, and so a secret. A real file keeps its path, since tests go by it."""

    def clean(text: str) -> str:
        return variables.redacted(engagement, text)

    texts = "\n".join(f"{test.name}\n{test.file}" for test in report.tests)
    if clean(texts) == texts:  # This is usual, and much quicker than a look at each of thousands.
        return report
    tests = []
    for test in report.tests:
        is_real = os.access(checkout / test.file, os.F_OK)
        tests.append(test._replace(name=clean(test.name), file=test.file if is_real else clean(test.file)))
    return report._replace(tests=tuple(tests))
