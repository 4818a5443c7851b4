"""Random schedules. The seed alone decides the store, the start, each operation and each fault."""

from datetime import timedelta
from random import Random

from tests import acme
from tests.acme import DOCUMENTS
from tests.faults import documents
from tests.faults.agent import Fault
from tests.faults.history import History
from tests.faults.links import Links
from tests.faults.oracle import APPROVALS, PHASES
from tests.faults.removal import Deletion, Redactions
from tests.faults.rounds import Rounds
from tests.faults.steering import Steering
from tests.faults.trial import Trial
from tests.faults.world import DISKS

# Where a schedule starts, and the parts that get a share of its turns. Their number shares no factor with that of
# the seeds that lock, so each kind meets both stores.
KINDS = (
    ("build", ()),
    ("prototype", (Steering,)),
    ("architecture", (Links,)),
    ("retro", (Rounds, Links)),
    ("plan", (Links, Redactions)),
    ("interview", (Links,)),
    ("intake", (Redactions,)),
    ("build", (Redactions,)),
    ("round", (Rounds,)),
    ("prototype", (Deletion,)),
    ("retro", (Rounds,)),
    ("build", (Steering,)),
    ("plan", (Redactions, Deletion)),
)
TURNS = 12
AT_WRITES = ("crash before a write", "crash after a write", "lost reply", "write that lands late")
FAULTS = (*AT_WRITES, "crash at a local write", "outage", *(f"full disk ({disk})" for disk in DISKS))
GATES = [gate for gate, _ in APPROVALS.values()]
# About how many events' worth of writes these make, so that a fault can strike anywhere in them.
REACH = {"run": 6, "verify": 2, "change": 2, "redact": 20, "delete": 15}


class Schedule(Trial):
    def __init__(self, world, seed, remote=None):
        locking = remote.locks if remote else seed % 4 == 3
        start, parts = KINDS[seed % len(KINDS)]
        super().__init__(world, start, seed, locking, remote)
        self.seed, self.random = seed, Random(seed)
        self.given = History(world.store).events
        self.parts = {part: part(self) for part in (Rounds, Links, Steering, Redactions)}
        self.favoured = [self.parts[part].turn for part in parts if part is not Deletion]
        self.ends_in_deletion = Deletion in parts
        self.may_have_strays = False  # Whether, without a lock, a write has come late, overlapped or gone unlisted.
        for agent in self.agents:
            agent.skew = timedelta(seconds=self.random.choice((0, 90, -90, 86400, -400 * 86400)))
            world.counts["fault: skewed clock"] += bool(agent.skew)

    def play(self):
        with self.told(f"Repeat it with FAULT_SEED={self.seed}."):
            for _ in range(TURNS // 3 if self.ends_in_deletion else TURNS):
                self.turn(self._any_operation())
            self.check_journal()
            history = History(self.world.store)
            for part in self.parts.values():
                part.check(history)
            self._count(history)
            if self.ends_in_deletion:  # The mirrors are left as they are, with edits that were never pushed.
                Deletion(self).play()
            else:
                self.check_agreement()
                self.parts[Redactions].check_after_agreement()

    def turn(self, operation, meanwhile=None):
        """An operation yields commands, and is sent the reply to each that succeeds. `meanwhile` may interrupt it."""
        world = self.world
        if world.in_flight and self.random.random() < 0.3:
            world.in_flight.pop(0)()
        busy = [command.agent for command in world.running]
        agent = self.random.choice([agent for agent in self.agents if agent not in busy])
        commands, reply = operation(agent, History(world.store).phase()), None
        while words := _next(commands, reply):
            fault, lag = self.fault(words[0], operation, meanwhile), self.lag()
            self.may_have_strays |= not world.locking and bool(lag or busy or world.in_flight)
            reply = self.do(agent, *words, fault=fault, lag=lag)
            reply = None if reply is None or "error" in reply else reply

    def lag(self):
        return self.random.choice((0, 0, 3, 12))

    def fault(self, verb, operation, meanwhile=None):
        def interrupt():
            """Others often race an operation by doing the same."""
            for _ in range(self.random.randint(1, 2)):
                self.turn(meanwhile or (operation if self.random.random() < 0.5 else self._any_operation()), meanwhile)

        chance, reach = self.random.random(), REACH.get(verb, 1)
        where, span = self.random.choice((("", 4 * reach), ("/events/", reach)))
        if chance < 0.25 and len(self.world.running) < len(self.agents) - 1:
            return Fault("interleaving", self.random.randrange(span), where, interrupt)
        if chance > 0.7:
            kind = self.random.choice(FAULTS)
            if kind in AT_WRITES:
                return Fault(kind, self.random.randrange(span), where)
            return Fault(kind, self.random.randrange(30 * reach if kind == "outage" else 2 * reach))
        return None

    def _any_operation(self):
        if self.favoured and self.random.random() < 0.35:
            return self.random.choice(self.favoured)
        if self.random.random() < 0.6:
            return self._onward
        return self.random.choice((self._say, self._write, self._disturb))

    def _onward(self, agent, phase):
        """What takes the engagement further, so that the later gates are reached."""
        following = PHASES[min(PHASES.index(phase) + 1, len(PHASES) - 1)]
        status = agent.json("status", "acme")
        if phase == "plan" and status["round"] > 1:
            following = "build"
        if status["contested"]:
            yield "phase", phase, "--reason", self.mark()
            return
        if status["complete"]:
            yield from self.parts[Rounds].turn(agent, phase)
            return
        for blocker in status["blockers"][:1]:
            if blocker["code"] == "conflict":
                yield "sync", "pull"
                self.edit(agent, next(name for name, path in documents.PATHS.items() if path == blocker["path"]))
                yield "sync", "push"
            elif gate := next((gate for gate in GATES if f"approve acme {gate}" in blocker["fix"]), None):
                yield "approve", gate, "--by", self.mark()
            elif blocker["code"] == "queued":
                yield ("change",)
                return
            elif phase == "interview":
                yield "answer", "--file", str(agent.write("../answers.md", acme.ANSWERS))
            elif phase in DOCUMENTS and self.random.random() < 0.5:
                self.edit(agent, DOCUMENTS[phase])
                yield "sync", "push"
            else:
                if "trust acme" in status["next"]:
                    yield "trust", "--yes"
                work = self.random.choice(("good", "good", "good", "good $FDE_AGENT"))
                yield "run", "--worker", documents.worker(work)
                return
        yield "phase", following, "--reason", self.mark()

    def _say(self, agent, phase):
        mark, choice = self.mark(), self.random.choice
        verdict = choice(((), (), ("--validates", "A2"), ("--parks", "A2"), ("--kills", "A2")))
        yield choice(
            (
                ("decide", mark),
                ("answer", f"T{self.random.randint(1, 6)}", mark, *verdict),
                ("park", "--next", mark),
                ("resume", "--checkout", "."),
            )
        )

    def _write(self, agent, phase):
        name = self.random.choice(("notes", "notes", "notes", DOCUMENTS.get(phase, "plan"), "architecture"))
        self.edit(agent, name, strict=self.random.random() < 0.3)
        if direction := self.random.choice(("", "pull", "push", "push")):
            yield "sync", direction

    def _disturb(self, agent, phase):
        mark, choice, index = self.mark(), self.random.choice, PHASES.index(phase)
        if phase in ("prototype", "build") and self.random.random() < 0.6:
            names = ["spike"] if phase == "prototype" else choice((["m1"], ["m2"], ["m1", "m2"]))
            self.commit(agent, **dict.fromkeys(names, choice(("good", "good", "bad"))))
            yield choice((("verify",), ("verify",), ("park",), ("run", "--worker", documents.worker("bad"))))
            return
        yield choice(
            (
                ("phase", PHASES[max(0, index - self.random.randint(1, 2))], "--reason", mark),
                ("phase", PHASES[min(index + 1, len(PHASES) - 1)], "--reason", mark),
                ("reject", choice(GATES), "--reason", mark),
                ("approve", choice(GATES), "--by", mark),
                ("stop", "--reason", mark) if self.random.random() < 0.3 else ("sync", "pull"),
            )
        )

    def _count(self, history):
        counts = self.world.counts
        simulated = "folder" if self.world.locking else "like Fulcra"
        counts[f"schedules: {self.world.remote.name if self.world.remote else simulated}"] += 1
        for move in history.facts("phase-entered"):
            is_gate = PHASES.index(move.phase) > PHASES.index(move.source) and not move.stopped
            counts[f"gate passed into: {move.phase}"] += is_gate and move.event not in self.given
            if move.event not in self.given:
                counts["seen: round begun"] += bool(move.get("round"))
                is_in_round = bool(history.round_start(move.leaves[0]))
                counts["seen: round built"] += is_gate and is_in_round and move.source == "build"
            counts["seen: contest settled"] += len(move.leaves) > 1
        counts["seen: approval through a link"] += sum(fact.how == "link" for fact in history.facts("approved"))
        accepted = [(start.task, start.task_hash, start.visit) for start, _ in history.acceptances()]
        counts["seen: milestone accepted"] += len(accepted)
        counts["seen: rival or renewed acceptance"] += len(accepted) - len(set(accepted))
        counts["seen: attempt taken over"] += sum(e.outcome == "interrupted" for e in history.facts("attempt-ended"))
        counts["seen: attempt stopped by steering"] += sum(
            end.detail.startswith(("It was steered", "It was cancelled")) for end in history.facts("attempt-ended")
        )
        counts["seen: concurrent edits merged"] += sum(r.origin == "merge" for r in history.facts("revised"))


def _next(commands, reply):
    try:
        return commands.send(reply)
    except StopIteration:
        return None
