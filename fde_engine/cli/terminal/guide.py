"""`run` at a terminal: the steps that need a person, or that no worker was named for."""

import re

from fde_engine.actions.approve import approve, reject, shown_for_approval
from fde_engine.actions.phase import Waiver, move
from fde_engine.actions.retry import allow_retries
from fde_engine.actions.trust import trust
from fde_engine.actions.verify import attest, verify
from fde_engine.cli.lines import TRUST_SCOPE, commands_text
from fde_engine.cli.output import indented
from fde_engine.cli.terminal import interview
from fde_engine.cli.terminal.prompts import ask, choose, edit, heading, show, show_source
from fde_engine.delegation.collect import answer_question
from fde_engine.documents.catalog import AUTHORED
from fde_engine.engagement.tasks import Task
from fde_engine.errors import FdeError
from fde_engine.phases import following
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.render.wording import WordedStep
from fde_engine.rules import approvals
from fde_engine.rules.next_step import Step
from fde_engine.rules.platform import consequences_of_approval, platform_warnings
from fde_engine.rules.tasks import unproven_items
from fde_engine.rules.warnings import current_failures
from fde_engine.session import saved_code
from fde_engine.session.context import Context
from fde_engine.session.saved_code import uncommitted_code
from fde_engine.session.session import Session
from fde_engine.workers.choose import BUILT_IN, NOBODY, Candidate


class TerminalGuide:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.name = ""
        self.asked: set[str] = set()

    def offer(self, ready: list[Candidate]) -> str:
        heading("Who should write the documents and the code?")
        options = [(candidate.name, candidate.message) for candidate in ready] + [(NOBODY, "You, in your editor.")]
        for number, (name, about) in enumerate(options, 1):
            show(f"  {number}. {name}: {about}")
        show("A worker spends your own plan or credit. This is remembered; `run --worker ask` asks again.", "dim")
        names = {key: name for number, (name, _) in enumerate(options, 1) for key in (str(number), name.lower())}
        while (name := names.get(ask("Its number:").lower(), "")) == "":
            pass
        while name in (BUILT_IN, "model:"):
            name = "model:" + ask("The model's name at that endpoint:")
        return name

    def interview(self, session: Session, adaptive: bool) -> bool:
        return interview.conduct(self.context, session.engagement, self.asked, adaptive)

    def take(self, session: Session, unworded: Step) -> bool:
        step = COMMAND_LINE.step(session.engagement, unworded)
        earlier = (
            ruling.fact.by for ruling in session.state.rulings.values() if ruling.actor == self.context.settings.agent
        )
        self.name = self.name or next(earlier, self.context.settings.agent)
        try:
            match step.kind:
                case "document":
                    return self._write(session, step, AUTHORED[step.id].path)
                case "resolve":
                    return self._write(session, step, step.id)
                case "interview":
                    return interview.conduct(self.context, session.engagement, set()) or self._move_on(session)
                case "approve":
                    return self._approve(session, step)
                case "trust":
                    return self._trust(session)
                case "prototype" | "milestone":
                    return self._code(session, step)
                case "attest":
                    return self._attest(session, step)
                case "waive":
                    return self._waive(session, step)
                case "question":
                    if text := ask(f"{step.summary}\nYour answer (Enter stops here):"):
                        answer_question(self.context, session.slug, step.id, text)
                    return bool(text)
                case "stuck":
                    return self._unstick(session, step)
            return False
        except FdeError as error:
            if error.code not in ("uncommitted", "unseen-change", "usage"):
                raise
            show(COMMAND_LINE.error(error), "yellow")
            return True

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
        match choose("What now?", *options, "quit", default="edit"):
            case "approve after all":
                return self._approve(session, step)
            case "edit":
                return edit(session.mirror.root / path)
            case "quit":
                return False
        return self._advance(session)

    def _approve(self, session: Session, step: WordedStep) -> bool:
        gate = next(gate for gate in approvals.GATE_PHASES if gate == step.id)
        engagement, review = session.engagement, shown_for_approval(session, gate)
        found = approvals.approval(engagement, gate)
        heading(f"The {gate} needs your approval")
        if found.ruling:
            show(f"It was {found.describe()}", "yellow")
        text = (
            re.sub(r"(?m)^<!-- fde-engine:(begin .*|end) -->\n", "", review.text)
            if gate == "verification"
            else review.text
        )
        show_source(review.changes or text, "diff" if review.changes else "markdown")
        if gate == "plan":
            heading("Approving allows these commands on this machine")
            show(f"{commands_text(engagement.commands)}\n{TRUST_SCOPE}")
        if gate == "architecture" and (consequences := consequences_of_approval(engagement)):
            show("\n".join(["", *consequences]))
        for warning in platform_warnings(engagement):
            show(f"warning: {COMMAND_LINE.notice(warning)}", "yellow")
        options = ["approve", "reject", *(["edit"] if gate in AUTHORED else []), "quit"]
        match choose(f"The {gate}:", *options):
            case "approve":
                approve(self.context, session.slug, gate, self._ask_name(), shown=review.covers)
            case "reject":
                name, reason = self._ask_name(), ""
                while not reason:
                    reason = ask("What should change? The author needs to know.")
                reject(self.context, session.slug, gate, name, reason)
                return gate in AUTHORED or self._back_to_plan(session)
            case "edit":
                return edit(session.mirror.root / AUTHORED[gate].path)
            case "quit":
                return False
        return True

    def _trust(self, session: Session) -> bool:
        heading("The plan's commands are not trusted on this machine")
        show(f"{commands_text(session.engagement.commands)}\n{TRUST_SCOPE}")
        if choose("Trust them?", "yes", "no") == "no":
            return False
        trust(self.context, session)
        return True

    def _code(self, session: Session, step: WordedStep) -> bool:
        repo, items = saved_code.ensure_repo(session), unproven_items(session.engagement, Task.from_id(step.id))
        heading(step.summary)
        if not items:
            self._show_why_back(session)
            return self._move_on(session)
        for item in items:
            show(
                indented(f"  {item.id}: {item.title}\n{item.prose}".rstrip() + f"\nMust pass: {item.command}", "      ")
            )
        show(f"The repo is {repo.root}. Work there in another window, or quit and name a --worker.", "dim")
        match choose("Once it is committed:", "verify", "back to the plan", "quit", default="verify"):
            case "verify":
                if not repo.code_tree() and not uncommitted_code(session, repo):
                    show(f"There is no code in {repo.root} yet.", "yellow")
                for proof in verify(self.context, session.slug, [item.id for item in items]):
                    passed = proof.result.passed
                    show(f"{proof.result.item} passed." if passed else str(proof), "green" if passed else "red")
                return True
            case "quit":
                return False
        return self._back_to_plan(session)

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
        onward = following(session.engagement.phase)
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
        return edit(session.mirror.root / AUTHORED[step.id].path) if step.id in AUTHORED else self._code(session, step)

    def _back_to_plan(self, session: Session) -> bool:
        if reason := ask("What must change in the plan? Enter stops here instead."):
            move(self.context, session.slug, "plan", reason)
        return bool(reason)

    def _move_on(self, session: Session) -> bool:
        question = f"Nothing is open here. Move on to {following(session.engagement.phase)}?"
        return choose(question, "yes", "no") == "yes" and self._advance(session)

    def _advance(self, session: Session) -> bool:
        move(self.context, session.slug, following(session.engagement.phase))
        return True

    def _show_why_back(self, session: Session) -> None:
        move = session.state.visit
        show("\n".join([f"It came back from {move.source}. {move.reason}", *move.failures]), "yellow")

    def _ask_name(self) -> str:
        self.name = ask("Your name, for the record:", self.name)
        return self.name
