"""`run` at a terminal: the steps that need a person, or that no worker was named for."""

import re

from fde_engine.cli import interviewer
from fde_engine.cli.gating import TRUST_SCOPE, commands_text
from fde_engine.cli.output import indented
from fde_engine.cli.terminal import ask, choose, edit, heading, show, show_source
from fde_engine.engagement import approvals, attempts, concerns, resources
from fde_engine.engagement.documents import AUTHORED
from fde_engine.engagement.lifecycle import following
from fde_engine.engagement.steps import Step
from fde_engine.errors import FdeError
from fde_engine.operations import approving, attempting, collecting, integration, moving, verifying
from fde_engine.operations.context import Context
from fde_engine.operations.hiring import BUILT_IN, NOBODY, Candidate
from fde_engine.operations.session import Session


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
        return interviewer.conduct(self.context, session.engagement, self.asked, adaptive)

    def take(self, session: Session, step: Step) -> bool:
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
                    return interviewer.conduct(self.context, session.engagement, set()) or self._move_on(session)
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
                        collecting.answer_question(self.context, session.slug, step.id, text)
                    return bool(text)
                case "stuck":
                    return self._unstick(session, step)
            return False
        except FdeError as error:
            if error.code not in ("uncommitted", "unseen-change", "usage"):
                raise
            show(f"{error.message} {error.hint}", "yellow")
            return True

    def _write(self, session: Session, step: Step, path: str) -> bool:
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

    def _approve(self, session: Session, step: Step) -> bool:
        gate = next(gate for gate in approvals.GATE_PHASES if gate == step.id)
        engagement, review = session.engagement, approving.review(session, gate)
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
        if gate == "architecture" and (wanted := resources.unprovisioned(engagement)):
            heading("Approving lets the engine create these in your Fulcra account")
            show("\n".join(f"  {resource.name} ({resource.base})" for resource in wanted))
        for warning in concerns.about_data(engagement):
            show(f"warning: {warning}", "yellow")
        options = ["approve", "reject", *(["edit"] if gate in AUTHORED else []), "quit"]
        match choose(f"The {gate}:", *options):
            case "approve":
                approving.approve(self.context, session.slug, gate, self._ask_name(), shown=review.covers)
            case "reject":
                name, reason = self._ask_name(), ""
                while not reason:
                    reason = ask("What should change? The author needs to know.")
                approving.reject(self.context, session.slug, gate, name, reason)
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
        approving.trust(self.context, session)
        return True

    def _code(self, session: Session, step: Step) -> bool:
        repo, items = integration.ensure_repo(session), attempts.unproven(session.engagement, step.id)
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
                if not repo.code_tree() and not verifying.uncommitted(session, repo):
                    show(f"There is no code in {repo.root} yet.", "yellow")
                for proof in verifying.verify(self.context, session.slug, [item.id for item in items]):
                    passed = proof.result.passed
                    show(f"{proof.result.item} passed." if passed else str(proof), "green" if passed else "red")
                return True
            case "quit":
                return False
        return self._back_to_plan(session)

    def _attest(self, session: Session, step: Step) -> bool:
        check = session.engagement.by_id[step.id]
        heading(f"Manual check {check.id}: {check.title}")
        show(f"{check.manual}\n{check.prose}".strip())
        for failure in concerns.failures(session.engagement):
            show(f"  - {failure}", "red")
        match answer := choose("How did it go?", "passed", "failed", "back to the plan", "quit"):
            case "passed" | "failed":
                name, note = self._ask_name(), ask("What did you see? (optional)")
                verifying.attest(self.context, session.slug, check.id, name, answer == "passed", note)
                return True
            case "quit":
                return False
        return self._back_to_plan(session)

    def _waive(self, session: Session, step: Step) -> bool:
        onward = following(session.engagement.phase)
        heading(f"As it stands, only a waiver can take this to {onward}")
        for blocker in step.blockers:
            show(f"  - {blocker}", "yellow")
        if choose("A waiver stays on the record for good.", "waive", "quit") == "quit":
            return False
        if reason := ask("Why is it right to go on regardless? Enter stops here."):
            moving.move(self.context, session.slug, onward, waiver=reason, by=self._ask_name())
        return bool(reason)

    def _unstick(self, session: Session, step: Step) -> bool:
        heading(step.summary)
        for failure in concerns.failures(session.engagement):
            show(f"  - {failure}", "red")
        match choose("What now?", "retry", "do it myself", "quit"):
            case "retry":
                attempting.allow_retries(self.context, session.slug, [step.id])
                return True
            case "quit":
                return False
        return edit(session.mirror.root / AUTHORED[step.id].path) if step.id in AUTHORED else self._code(session, step)

    def _back_to_plan(self, session: Session) -> bool:
        if reason := ask("What must change in the plan? Enter stops here instead."):
            moving.move(self.context, session.slug, "plan", reason)
        return bool(reason)

    def _move_on(self, session: Session) -> bool:
        question = f"Nothing is open here. Move on to {following(session.engagement.phase)}?"
        return choose(question, "yes", "no") == "yes" and self._advance(session)

    def _advance(self, session: Session) -> bool:
        moving.move(self.context, session.slug, following(session.engagement.phase))
        return True

    def _show_why_back(self, session: Session) -> None:
        move = session.state.visit
        show("\n".join([f"It came back from {move.source}. {move.reason}", *move.failures]), "yellow")

    def _ask_name(self) -> str:
        self.name = ask("Your name, for the record:", self.name)
        return self.name
