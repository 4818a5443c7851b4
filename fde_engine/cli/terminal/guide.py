"""`run` at a terminal: the steps that need a person, or that no worker was named for."""

from fde_engine.actions.answer import answer_worker
from fde_engine.actions.approve import approve, name_given_before, reject, shown_for_approval
from fde_engine.actions.attest import attest
from fde_engine.actions.change import Placement, begin_next_round, withdraw
from fde_engine.actions.phase import Waiver, check_final_code, move
from fde_engine.actions.retry import allow_retries
from fde_engine.actions.trust import trust
from fde_engine.actions.verify import verify
from fde_engine.cli.output import indented
from fde_engine.cli.terminal import client_repo, interview
from fde_engine.cli.terminal.consent import agrees_to_trust, show_for_approval
from fde_engine.cli.terminal.guesses import put_guesses
from fde_engine.cli.terminal.prompts import ask, choose, edit, heading, insist, show
from fde_engine.cli.terminal.sitting import Sitting
from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Item
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.git.repo import Repo
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.wording import WordedStep
from fde_engine.rules import approvals
from fde_engine.rules.gates import NEEDS_ARE_DUE
from fde_engine.rules.next_step import Step
from fde_engine.rules.tasks import unproven_items
from fde_engine.rules.warnings import current_failures
from fde_engine.session.code import user_repo
from fde_engine.session.code.saved_code import uncommitted_code
from fde_engine.session.context import Context
from fde_engine.session.session import Session
from fde_engine.workers.choose import BUILT_IN, NOBODY, Candidate


class TerminalGuide:
    """Each method that takes a step returns whether the run should carry on."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.name = ""  # The person's name, as they last gave it.
        self.sitting = Sitting(context)
        self.asked: set[str] = set()  # The topics that this run has asked about.

    def offer(self, ready: list[Candidate]) -> str:
        heading("Who should write the documents and the code?")
        options = [(candidate.name, candidate.message) for candidate in ready] + [(NOBODY, "You, in your editor.")]
        for number, (name, about) in enumerate(options, 1):
            show(f"  {number}. {name}: {about}")
        show("A worker spends your own plan or credit. This is remembered; `run --worker ask` asks again.", "dim")
        choices = {}
        for number, (name, _) in enumerate(options, 1):
            choices[str(number)] = choices[name.lower()] = name
        chosen = None
        while chosen is None:
            chosen = choices.get(ask("Its number:").lower())
        if chosen == BUILT_IN:
            return "model:" + insist("The model's name at that endpoint:")
        return chosen

    def interview(self, session: Session, adaptive: bool) -> bool:
        return interview.conduct(self.sitting, session.engagement, self.asked, adaptive)

    def meet_repo(self, session: Session, repo: Repo) -> bool:
        return client_repo.make_offers(session, repo)

    def take(self, session: Session, step: Step) -> bool:
        self.name = self.name or name_given_before(session)
        try:
            return self._take(session, COMMAND_LINE.step(session.engagement, step))
        except FdeError as error:
            # The person can put these right and go on, so they do not end the run.
            if error.code not in ("uncommitted", "unseen-change", "usage"):
                raise
            show(COMMAND_LINE.error(error), "yellow")
            return True

    def _take(self, session: Session, step: WordedStep) -> bool:
        match step.kind:
            case "document":
                return self._write(session, step, AUTHORED[step.id].path)
            case "resolve":
                return self._write(session, step, step.id)
            case "interview":
                return interview.conduct(self.sitting, session.engagement, set()) or self._move_on(session)
            case "approve":
                return self._approve(session, step)
            case "trust":
                return trust(self.context, session.slug, agrees_to_trust).granted
            case "prototype" | "milestone":
                return self._code(session, step)
            case "attest":
                return self._attest(session, step)
            case "waive":
                return self._waive(session, step)
            case "question":
                return self._answer_worker(session, step)
            case "request":
                return self._decide_on_request(session, step)
            case "guess":
                return put_guesses(self.context, session.engagement)
            case "stuck":
                return self._unstick(session, step)
        return False

    def _write(self, session: Session, step: WordedStep, path: str) -> bool:
        heading(step.summary)
        problems = [blocker for blocker in step.blockers if blocker.code != "unwritten"]
        for blocker in problems:
            show(indented(f"  - {blocker}", "    "), "yellow")
        if not step.blockers:
            self._show_why_back(session)
        elif not problems and step.id == "brief":
            for source in session.state.sources.values():
                show(f"The source material is in {session.mirror.root / (source.text or source.original)}", "dim")
        options = ["edit"]
        if not step.blockers:
            options.append("keep it as it is")
        elif [blocker.code for blocker in step.blockers] == ["approval-rejected"]:
            options.append("approve after all")
        elif [blocker.code for blocker in step.blockers] == [NEEDS_ARE_DUE]:
            options.append("go on to the plan")
        match choose("What now?", *options, "quit", default="edit"):
            case "approve after all":
                return self._approve(session, step)
            case "edit":
                return edit(session.mirror.root / path)
            case "go on to the plan":
                return edit(session.mirror.root / AUTHORED["plan"].path)
            case "quit":
                return False
        return self._advance(session)

    def _approve(self, session: Session, step: WordedStep) -> bool:
        gate = next(gate for gate in approvals.GATE_PHASES if gate == step.id)
        if approvals.is_the_clients(session.engagement, gate) and put_guesses(self.context, session.engagement):
            return True  # A wrong guess changes what there is to approve.
        shown = shown_for_approval(session, gate)
        show_for_approval(session.engagement, gate, shown)
        options = ["approve", "reject", "edit", "quit"] if gate in AUTHORED else ["approve", "reject", "quit"]
        match choose(f"The {gate}:", *options):
            case "approve":
                approve(self.context, session.slug, gate, self._ask_name(), seen=shown.code)
                return True
            case "reject":
                name = self._ask_name()
                reject(self.context, session.slug, gate, name, insist("What should change? The author needs to know."))
                # Nobody writes the verification record, so only a new plan can change it.
                return gate in AUTHORED or self._back_to_plan(session)
            case "edit":
                return edit(session.mirror.root / AUTHORED[gate].path)
        return False

    def _answer_worker(self, session: Session, step: WordedStep) -> bool:
        if text := ask(f"{step.summary}\nYour answer (Enter stops here):"):
            answer_worker(self.context, session.slug, step.id, text)
        return bool(text)

    def _decide_on_request(self, session: Session, step: WordedStep) -> bool:
        request = session.state.requests[step.id].fact
        heading(f"{request.by} has asked for this")
        show(request.text)
        match choose("What now?", "begin its round", "decline it", "quit"):
            case "begin its round":
                begin_next_round(self.context, session.slug, Placement())
            case "decline it":
                withdraw(self.context, session.slug, step.id, insist("Why? They will see this."))
            case "quit":
                return False
        return True

    def _code(self, session: Session, step: WordedStep) -> bool:
        repo = user_repo.ensure_repo(session)
        items = unproven_items(session.engagement, Task.from_id(step.id))
        heading(step.summary)
        if not items:
            self._show_why_back(session)
            return self._move_on(session)
        for item in items:
            about = f"  {item.id}: {item.title}\n{item.prose}".rstrip()
            show(indented(f"{about}\nMust pass: {item.command}", "      "))
        show(f"The repo is {repo.root}. Work there in another window, or quit and name a --worker.", "dim")
        if repo.work_branch and repo.branch() != repo.work_branch:
            show(f"Only the branch {repo.work_branch} counts, so switch to it before you commit.", "yellow")
        match choose("Once it is committed:", "verify", "back to the plan", "quit", default="verify"):
            case "verify":
                if not repo.code_tree() and not uncommitted_code(session, repo):
                    show(f"There is no code in {repo.root} yet.", "yellow")
                self._verify(session, items)
                return True
            case "quit":
                return False
        return self._back_to_plan(session)

    def _verify(self, session: Session, items: list[Item]) -> None:
        for run in verify(self.context, session.slug, [item.id for item in items]):
            if run.result.passed:
                show(f"{run.result.item} passed.", "green")
            else:
                show(str(run), "red")

    def _attest(self, session: Session, step: WordedStep) -> bool:
        check = session.engagement.by_id[step.id]
        heading(f"Manual check {check.id}: {check.title}")
        show(f"{check.manual}\n{check.prose}".strip())
        for failure in current_failures(session.engagement):
            show(f"  - {failure}", "red")
        match answer := choose("How did it go?", "passed", "failed", "back to the plan", "quit"):
            case "passed" | "failed":
                name, note = self._ask_name(), ask("What did you see? (optional)")
                attest(self.context, session.slug, check.id, name, answer == "passed", note)
                return True
            case "quit":
                return False
        return self._back_to_plan(session)

    def _waive(self, session: Session, step: WordedStep) -> bool:
        onward = session.engagement.next_phase
        heading(f"As it stands, only a waiver can take this to {onward}")
        for blocker in step.blockers:
            show(f"  - {blocker}", "yellow")
        if choose("A waiver stays on the record for good.", "waive", "quit") == "quit":
            return False
        if reason := ask("Why is it right to go on regardless? Enter stops here."):
            move(self.context, session.slug, onward, waiver=Waiver(reason, by=self._ask_name()))
        return bool(reason)

    def _unstick(self, session: Session, step: WordedStep) -> bool:
        heading(step.summary)
        for failure in current_failures(session.engagement):
            show(f"  - {failure}", "red")
        match choose("What now?", "retry", "do it myself", "quit"):
            case "retry":
                allow_retries(self.context, session.slug, [step.id])
                return True
            case "quit":
                return False
        if step.id in AUTHORED:
            return edit(session.mirror.root / AUTHORED[step.id].path)
        return self._code(session, step)

    def _back_to_plan(self, session: Session) -> bool:
        if reason := ask("What must change in the plan? Enter stops here instead."):
            move(self.context, session.slug, "plan", reason)
        return bool(reason)

    def _move_on(self, session: Session) -> bool:
        question = f"Nothing is open here. Move on to {session.engagement.next_phase}?"
        return choose(question, "yes", "no") == "yes" and self._advance(session)

    def _advance(self, session: Session) -> bool:
        check_final_code(self.context, session.slug)
        move(self.context, session.slug, session.engagement.next_phase)
        return True

    def _show_why_back(self, session: Session) -> None:
        move = session.state.visit
        show("\n".join([f"It came back from {move.source}. {move.reason}", *move.failures]), "yellow")

    def _ask_name(self) -> str:
        self.name = ask("Your name, for the record:", self.name)
        return self.name
