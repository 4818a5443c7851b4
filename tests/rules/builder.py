"""An engagement in memory: real facts through the real fold, with no store, repo or process.

    acme = Builder().reach("build", plan=my_plan).commit("second").result("M1", passed=False)
    assert acme.codes == ["failed", "pending"]

The builder records whatever it is told to, legal or not, so that a test can ask the rules about any state.
"""

from copy import copy

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import SUBJECTS
from fde_engine.engagement import facts as ev
from fde_engine.engagement.engagement import Engagement, Local
from fde_engine.engagement.event import Event
from fde_engine.engagement.fold import fold
from fde_engine.engagement.tasks import Task
from fde_engine.hashing import blob_id
from fde_engine.phases import PHASES, following
from fde_engine.rules import approvals, evidence, gates, next_step, retries, reviews, waivers
from fde_engine.rules.final_code import final_checks
from fde_engine.rules.platform import vocabulary
from tests import acme

TOPICS = "".join(
    f"### T{number}: About {subject}\n- Priority: P1\n- Covers: {subject}\n\n- What about {subject}?\n\n"
    for number, subject in enumerate(SUBJECTS, 1)
)
TEXTS = acme.TEXTS | {"topics": TOPICS}


def commit_of(tree):
    """Code is known by a name, which serves as its tree. This is the commit that holds it."""
    return blob_id(tree.encode())[:40]


class Builder:
    """Each method that records something returns the builder, so that calls can be chained."""

    def __init__(self, platform="none", title="Acme Orders", actor="ada"):
        self.actor = actor
        self.events = {}
        self.blobs = {}
        self.local = Local()
        self.is_trusted = True
        self.record(ev.Started(title=title, platform=platform))

    # What the rules make of it.

    @property
    def state(self):
        return fold(self.events)

    @property
    def engagement(self):
        state = self.state
        texts = {name: self._text(state.blob(document.path)) for name, document in AUTHORED.items()}
        engagement = Engagement("acme", state, texts, vocabulary(state.platform), self.local, self._text)
        if self.is_trusted:
            return engagement.with_local(self.local._replace(trusted=engagement.commands_hash))
        return engagement

    @property
    def blockers(self):
        return gates.blockers(self.engagement)

    @property
    def codes(self):
        return [blocker.code for blocker in self.blockers]

    @property
    def statuses(self):
        """The status of each check and milestone, by id."""
        engagement = self.engagement
        return {one.item.id: one.status for one in evidence.checks(engagement) + evidence.milestones(engagement)}

    @property
    def step(self):
        """The next step, as its kind and id."""
        step = next_step.next_step(self.engagement)
        return step.kind, step.id

    def _text(self, blob):
        return self.blobs.get(blob, "")

    # The journal, and this machine.

    def record(self, *facts, actor=None, model=""):
        parents = self.events.keys() - {parent for event in self.events.values() for parent in event.parents}
        seq = 1 + max((event.seq for event in self.events.values()), default=0)
        name = f"{seq}-{self.actor}"
        self.events[name] = Event.holding(
            facts,
            seq=seq,
            op=name,
            parents=tuple(sorted(parents)),
            at="2030-01-01T00:00:00Z",
            actor=actor or self.actor,
            model=model,
        )
        return self

    def fork(self, actor="bo"):
        """A second machine. Neither sees what the other records until one `hear`s the other."""
        other = copy(self)
        other.actor, other.events, other.blobs = actor, dict(self.events), dict(self.blobs)
        return other

    def hear(self, other):
        self.events |= other.events
        self.blobs |= other.blobs
        return self

    def on_this_machine(self, **local):
        """Set fields of `Local`. The plan's commands are trusted, whatever they are, until `trusted` is given."""
        if "trusted" in local:
            self.is_trusted = False
        self.local = self.local._replace(**local)
        return self

    # Documents and the interview.

    def write(self, name, text=None, model="", **details):
        """Record a version of a document: Acme's own, unless a text is given."""
        text = TEXTS[name] if text is None else text
        path, blob = AUTHORED[name].path, blob_id(text.encode())
        self.blobs[blob] = text
        replaces = tuple(self.state.files[path].tips)
        return self.record(ev.Revised(path=path, blob=blob, replaces=replaces, **details), model=model)

    def edit(self, name, old, new):
        text = self.engagement.texts[name]
        assert old in text
        return self.write(name, text.replace(old, new))

    def append(self, name, more):
        return self.write(name, self.engagement.texts[name] + more)

    def answer(self, topic, text="Yes.", **details):
        return self.record(ev.Answered(topic=topic, title=self.engagement.by_id[topic].title, text=text, **details))

    def verdict(self, assumption, verdict, topic="", **details):
        title = self.engagement.by_id[assumption].title
        return self.record(ev.VerdictGiven(assumption=assumption, title=title, verdict=verdict, topic=topic, **details))

    # Gates.

    def approve(self, gate, note="", how="terminal"):
        covers = approvals.covers(self.engagement, gate)
        return self.record(ev.Approved(gate=gate, by="Client", how=how, covers=covers, note=note))

    def reject(self, gate, reason="Too costly"):
        covers = approvals.covers(self.engagement, gate)
        return self.record(ev.Rejected(gate=gate, by="Client", reason=reason, covers=covers))

    def move(self, phase, **details):
        """Enter a phase, whatever blocks it. While the engagement is contested, this settles it."""
        engagement = self.engagement
        verified = approvals.covers(engagement, "verification") if engagement.phase == "prototype" else {}
        leaves = tuple(engagement.state.visits.tips)
        return self.record(
            ev.PhaseEntered(
                leaves=leaves, source=engagement.phase, phase=phase, tree=engagement.tree, verified=verified, **details
            )
        )

    def waive(self, *items):
        """Go one phase forward, with a waiver that names these checks and milestones."""
        waived = {blocker.key: blocker.message for blocker in waivers.waivable(self.blockers, items)}
        return self.move(following(self.state.phase), waiver="No time", waived_by="Client", waived=waived)

    def stop(self, reason="No market"):
        return self.move("retro", reason=reason, stopped=True)

    # Code and evidence.

    def commit(self, tree):
        """Make the code of this name the integration head."""
        replaces = tuple(self.state.code.tips)
        return self.record(ev.CodeSaved(commit=commit_of(tree), tree=tree, root=commit_of(""), replaces=replaces))

    def result(self, *ids, passed=True, tree=None, model="", **details):
        """Record a result for each item as it is now written, on the current code unless a tree is named."""
        engagement = self.engagement
        tree = engagement.tree if tree is None else tree
        for id in ids:
            item = engagement.by_id[id]
            how = {"attested_by": "Owner"} if item.manual else {"exit_code": 0 if passed else 1}
            fact = ev.ResultRecorded(
                item=id,
                item_hash=engagement.item_hash(item),
                covers=engagement.covers(item),
                passed=passed,
                commit=commit_of(tree),
                tree=tree,
                command=item.command,
                **how | details,
            )
            self.record(fact, model=model)
        return self

    # Attempts and reviews.

    def attempt(self, task, outcome=None, delegate_to="", detail="", usage=None):
        """Start an attempt, and end it if an outcome is given. Attempts are named a1, a2 and so on."""
        engagement = self.engagement
        id = f"a{len(engagement.state.attempts) + 1}"
        self.record(
            ev.AttemptStarted(
                attempt=id,
                task=task,
                task_hash=retries.task_hash(engagement, Task.from_id(task)),
                visit=engagement.state.visit_id,
                worker=f"bus:{delegate_to}" if delegate_to else "cmd:worker",
                ticket=f"ticket-{id}" if delegate_to else "",
            )
        )
        if outcome:
            self.record(ev.AttemptEnded(attempt=id, outcome=outcome, detail=detail, usage=usage or ev.Usage()))
        return self

    def attempts(self, task, *outcomes):
        for outcome in outcomes:
            self.attempt(task, outcome)
        return self

    def require_review(self, **policy):
        return self.record(ev.ReviewPolicySet(required=True, **policy))

    def ask_for_review(self, task, reviewer="cy"):
        head = reviews.version(self.engagement, Task.from_id(task))
        return self.record(ev.ReviewRequested(subject=task, head=head, reviewer=reviewer, team="team"))

    def review(self, task, reviewer="cy", approved=True, **details):
        """Ask for a review of the task's present version, and record the verdict."""
        head = self.ask_for_review(task, reviewer).state.review_requests[-1].fact.head
        return self.record(ev.Reviewed(subject=task, head=head, reviewer=reviewer, approved=approved, **details))

    # Whole phases.

    def reach(self, target, **texts):
        """Go forward into a phase, doing the work of each one on the way. Documents are Acme's unless given."""
        while self.state.phase != target:
            assert PHASES.index(self.state.phase) < PHASES.index(target)
            self.finish_phase(**texts).move(following(self.state.phase))
            if self.state.phase == "interview":
                self.write("topics", texts.get("topics"), origin="engine")
        return self

    def finish_phase(self, **texts):
        """Do the present phase's work. The prototype's code is named "prototype", and the build's "built"."""
        match self.state.phase:
            case "intake":
                self.write("brief", texts.get("brief"))
            case "interview":
                self._finish_interview()
            case "architecture" | "plan" as name:
                self.write(name, texts.get(name)).approve(name)
            case "prototype":
                self.commit("prototype").result(*self._ids("V")).approve("verification")
            case "build":
                self.commit("built").result(*self._ids("M"), *(item.id for item in final_checks(self.engagement)))
            case "retro":
                self.write("retro", texts.get("retro"))
        return self

    def _finish_interview(self):
        for topic in self._ids("T"):
            self.answer(topic)
        for assumption in self._ids("A"):
            self.verdict(assumption, {"A1": "killed", "A2": "parked"}.get(assumption, "validated"))

    def _ids(self, letter):
        return [item.id for item in self.engagement.items(letter)]


def at(phase, platform="none", **texts):
    """Acme, just after it entered a phase."""
    return Builder(platform).reach(phase, **texts)
