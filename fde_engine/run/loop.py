"""`run`: take step after step until a person is needed or the engagement is complete.

Each step is chosen afresh from the journal, so a run that was killed simply continues.
"""

import time
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import NamedTuple, Protocol

from fde_engine.actions.init import Beginning, amend, init
from fde_engine.actions.invite import utc_time
from fde_engine.actions.notify import notify
from fde_engine.actions.retry import allow_retries
from fde_engine.attempts.commands.sandbox_choice import remember_sandbox
from fde_engine.attempts.finished_work import finished_work, sweep_finished_work
from fde_engine.attempts.plan_watch import PLAN_CHANGED
from fde_engine.attempts.unfinished_work import end_stopped, left_by_dead_process, sweep_live_folders
from fde_engine.delegation.collect import is_awaited
from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.tasks import PROPOSALS, PROTOTYPE, TOPICS, Task
from fde_engine.errors import FdeError
from fde_engine.git import scratch
from fde_engine.git.repo import Repo
from fde_engine.machine.live_folder import running
from fde_engine.progress import EngagementStarted, HaltReason, RunHalted
from fde_engine.remedies import Action
from fde_engine.rules import follow_ups, links, proposals, retries
from fde_engine.rules.gates import lasting_blockers
from fde_engine.rules.next_step import TRAITS, Step, gate_step, is_the_clients, next_step, ready_tasks
from fde_engine.rules.tasks import unproven_items
from fde_engine.run.own_steps import take_own_step, verify_unasked
from fde_engine.run.scheduler import Scheduler
from fde_engine.session.checkpoint import write_checkpoint
from fde_engine.session.code import saved_code, user_repo
from fde_engine.session.code.placement import place, warn_if_below_top
from fde_engine.session.code.surveying import due_survey
from fde_engine.session.context import Context
from fde_engine.session.open import exists, not_found, open_to_edit, open_to_read
from fde_engine.session.outside.import_outside import import_outside
from fde_engine.session.platform_services import services_in_use
from fde_engine.session.session import Session
from fde_engine.store.batching import Overtaken

CODE_PHASES = ("prototype", "build")


class Guide(Protocol):
    """A person at a terminal."""

    def take(self, session: Session, step: Step) -> bool:
        """Help them through a step, and say whether to carry on."""

    def interview(self, session: Session, adaptive: bool) -> bool:
        """Ask what has not been asked in this run, and say whether there was anything."""

    def meet_repo(self, session: Session, repo: Repo) -> bool:
        """Offer what a repo with history calls for before work on it begins, and say whether anything changed."""


class Start(NamedTuple):
    """What a run was told to do before its first step."""

    beginning: Beginning
    repo: Path | None = None
    retry: Sequence[str] = ()
    branch: str = ""
    workdir: Path | None = None


class RunLoop:
    def __init__(self, context: Context, slug: str, scheduler: Scheduler, guide: Guide | None, wait: bool) -> None:
        self.context = context
        self.slug = slug
        self.scheduler = scheduler
        self.guide = guide
        self.wait = wait
        self.halted: HaltReason | None = None
        self._has_prepared = False
        self._has_met_repo = False
        self._questions_seen: set[str] = set()

    def run(self, start: Start) -> tuple[Session, Step]:
        with self.context.store.lock(f"{self.slug}.run", wait=False), ExitStack() as stack:
            stack.enter_context(running(self._begin(start).memory))
            try:
                self._take_steps()
            except KeyboardInterrupt:
                self.scheduler.interrupt()
                raise
            with open_to_edit(self.context, self.slug) as session:
                write_checkpoint(session)
            notify(session)
            return session, next_step(session.engagement)

    def _take_steps(self) -> None:
        try:
            while self._step_unless_overtaken():
                pass
        except FdeError as error:
            self.scheduler.drain()  # Work that is under way is paid for, so it is seen through.
            if error.code == PLAN_CHANGED:
                notify(open_to_read(self.context, self.slug))
            raise

    def _step_unless_overtaken(self) -> bool:
        try:
            return self._take_a_step(self._look())
        except Overtaken:  # The step was chosen from a state that has passed.
            return True

    def _begin(self, start: Start) -> Session:
        context, slug = self.context, self.slug
        if exists(Session(context, slug)):
            amend(context, slug, start.beginning)
        elif start.beginning.has_sources:
            init(context, slug, start.beginning)
            context.progress.tell(EngagementStarted(slug, context.store.name))
        else:
            raise not_found(context, slug, Action("start-run", slug))
        with open_to_edit(context, slug) as session:
            remember_sandbox(session)
            if session.repo and not start.repo:
                self._stay_on_branch(session, session.repo)
            session.look_everywhere()  # This mends any view that a killed command did not get to write.
            import_outside(session)
            if start.repo:
                user_repo.find_repo(session, start.repo)
            place(session, start.branch, start.workdir)
            _end_abandoned_attempts(session)
            scratch.sweep(session.memory.key, session.repo)
            sweep_live_folders(session)
            sweep_finished_work(session)
        if start.retry:
            allow_retries(context, slug, start.retry)
        return session

    def _look(self) -> Session:
        """Read the engagement afresh, with the mirror's edits pushed and accepted code landed."""
        with open_to_edit(self.context, self.slug, push=True, mirror="make") as session:
            if session.state.phase in CODE_PHASES:
                repo = user_repo.ensure_repo(session) if session.state.heads else user_repo.find_repo(session)
                if repo:
                    self._stay_on_branch(session, repo)
                    saved_code.catch_up(session, repo)
            session.record(*due_survey(session))
            return session

    def _stay_on_branch(self, session: Session, repo: Repo) -> None:
        """The user may switch branch while a worker is busy, and the work must not follow them."""
        if not repo.work_branch:
            self.context.run_branch = repo.stay_on_branch()

    def _meet_repo(self, session: Session) -> bool:
        if self._has_met_repo or session.state.phase not in CODE_PHASES or not session.repo:
            return False
        self._has_met_repo = True
        warn_if_below_top(session, session.repo)
        return self.guide is not None and self.guide.meet_repo(session, session.repo)

    def _take_a_step(self, session: Session) -> bool:
        """Do the first thing that can be done, and say whether to look for another."""
        self._pass_on_questions(session)
        return (
            self._meet_repo(session)
            or self._prepare_platforms(session)
            or self._keep_workers_busy(session)
            or self._interview(session)
            or take_own_step(session)
            or self._turn_to_others(session)
        )

    def _pass_on_questions(self, session: Session) -> None:
        """A person hears of a question at once, since the other tasks may keep the run going for hours."""
        if session.state.open_questions.keys() - self._questions_seen:
            self._questions_seen.update(session.state.open_questions)
            notify(session)

    def _prepare_platforms(self, session: Session) -> bool:
        """Have each platform make what the code will use. This is tried once in a run, before code is written."""
        engagement = session.engagement
        if self._has_prepared or engagement.phase not in CODE_PHASES or lasting_blockers(engagement):
            return False
        tried = [services.prepare(session) for services in services_in_use(engagement)]
        self._has_prepared = any(tried)
        return self._has_prepared

    def _keep_workers_busy(self, session: Session) -> bool:
        scheduler, engagement = self.scheduler, session.engagement
        if scheduler.plan_changed_under_a_worker(session):  # Nothing is started or judged until that worker ends.
            scheduler.wait(None)
            return True
        if scheduler.take_in(session):
            return True
        if (rest := scheduler.roster.short_wait) and not scheduler.is_over_budget(session):
            scheduler.wait(min(rest, self.context.poll_seconds))
            return True
        if scheduler.hand_out(session, _tasks_to_hand_out(engagement, scheduler)):
            return True
        if not scheduler.is_busy:
            return False
        if is_awaited(engagement):
            scheduler.wait(self.context.poll_seconds)
        else:
            scheduler.wait_for_news(session)
        return True

    def _interview(self, session: Session) -> bool:
        engagement = session.engagement
        is_due = engagement.phase == "interview" and gate_step(engagement).kind in ("interview", "advance")
        if is_due and self._is_left_to_a_link(engagement, Step("interview", "")):
            return False
        return is_due and self.guide is not None and self.guide.interview(session, self.scheduler.roster.is_local)

    def _turn_to_others(self, session: Session) -> bool:
        """The next step is another agent's or a person's. Say whether the run goes on."""
        engagement = session.engagement
        step = next_step(engagement)
        if step.kind == "collect" or (step.actor == "author" and engagement.state.delegated_attempts):
            stays = self.wait or self.guide is not None
            if stays:
                time.sleep(self.context.poll_seconds)
            return stays
        if step.actor == "author" and self.scheduler.has_workers:
            self.halted = "outage" if self.scheduler.roster.has_outage else "quota"
            if self.scheduler.is_over_budget(session):
                self.halted = "budget"
            self.context.progress.tell(RunHalted(self.halted))
            return False
        if ids := _committed_by_hand(engagement, step):
            verify_unasked(self.context, self.slug, ids)
            return True
        if self._is_left_to_a_link(engagement, step):
            self.context.warn_once(
                f"Waiting for the client to {TRAITS[step.kind].errand.format(step.id)}, by their link."
            )
            time.sleep(self.context.poll_seconds)
            return True
        notify(session)
        return step.kind != "complete" and self.guide is not None and self.guide.take(session, step)

    def _is_left_to_a_link(self, engagement: Engagement, step: Step) -> bool:
        """Whether the run was told to wait, and the step is one that a client can take on the web pages."""
        state, now = engagement.state, utc_time()
        has_a_link = any(links.standing(link, state.revoked_links, now) == "open" for link in state.links.values())
        return self.wait and has_a_link and step.kind != "waive" and is_the_clients(engagement, step)


def _end_abandoned_attempts(session: Session) -> None:
    """End the attempts that an earlier run left open, and keep their work. One whose worker finished is judged."""
    repo = session.repo
    for attempt in session.state.open_attempts:
        can_be_judged = attempt.submitted and repo and repo.has(attempt.submitted.commit)
        if not (attempt.is_delegated or can_be_judged or finished_work(session, attempt, repo)):
            left = None if attempt.submitted else left_by_dead_process(session, attempt, repo)
            end_stopped(session, attempt, left)


def _tasks_to_hand_out(engagement: Engagement, scheduler: Scheduler) -> list[Task]:
    if not scheduler.has_workers:
        return []
    state = engagement.state
    held = {*state.cancelled, *(attempt.task for attempt, _ in state.open_questions.values())}
    if scheduler.roster.is_local and follow_ups.is_due(engagement) and TOPICS not in held:
        return [TOPICS]
    if scheduler.roster.is_local and proposals.is_due(engagement) and PROPOSALS not in held:
        return [PROPOSALS]
    if PROTOTYPE not in held and _needs_a_prototype_to_look_at(engagement):
        return [PROTOTYPE]
    return ready_tasks(engagement)


def _needs_a_prototype_to_look_at(engagement: Engagement) -> bool:
    """With only manual checks no command asks for a prototype, but the person who does them needs one."""
    if any(check.command for check in engagement.items("V")) or gate_step(engagement).kind != "attest":
        return False
    has_one = any(attempt.outcome in (None, "accepted") for attempt in retries.attempts_at(engagement, PROTOTYPE))
    return engagement.trusted and not has_one and not retries.is_exhausted(engagement, PROTOTYPE)


def _committed_by_hand(engagement: Engagement, step: Step) -> list[str]:
    """The step's unproven items, if someone has committed code since the work began that the engine has not seen."""
    state, tree = engagement.state, engagement.local.tree
    before_work = state.round_start.fact if state.round_start else state.visit
    is_to_build = step.kind in ("prototype", "milestone", "stuck", "cancelled")
    if not is_to_build or step.task is None or tree in (None, "", before_work.tree):
        return []
    ids = [item.id for item in unproven_items(engagement, step.task)]
    results = [entry.fact for entries in state.results.values() for entry in entries if entry.fact.tree == tree]
    # Confirming earlier work saves the code too, and says nothing of whether this task is done in it.
    was_only_rechecked = bool(results) and all(result.rerun and result.item not in ids for result in results)
    return ids if was_only_rechecked or tree not in (head.tree for head in state.heads) else []
