"""Random schedules. The seed alone decides the store, the start, each operation and each fault."""

from datetime import timedelta
from random import Random

from tests import acme
from tests.acme import DOCUMENTS
from tests.faults import documents
from tests.faults.oracle import APPROVALS, PHASES, History
from tests.faults.trial import Trial
from tests.faults.world import DISKS, Fault

STARTS = ("build", "prototype", "architecture", "build", "plan", "interview", "intake")
TURNS = 14
AT_WRITES = ("crash before a write", "crash after a write", "lost reply", "write that lands late")
FAULTS = (*AT_WRITES, "crash at a local write", "outage", *(f"full disk ({disk})" for disk in DISKS))
GATES = [gate for gate, _ in APPROVALS.values()]


class Schedule(Trial):
    def __init__(self, world, seed, remote=None):
        locking = remote.locks if remote else seed % 4 == 3
        super().__init__(world, STARTS[seed % len(STARTS)], seed, locking, remote)
        self.seed, self.random = seed, Random(seed)
        self.given = History(world.store).events
        for agent in self.agents:
            agent.skew = timedelta(seconds=self.random.choice((0, 90, -90, 86400, -400 * 86400)))
            world.counts["fault: skewed clock"] += bool(agent.skew)

    def play(self):
        with self.told(f"Repeat it with FAULT_SEED={self.seed}."):
            for _ in range(TURNS):
                self._turn()
            self.check_journal()
            self._count()
            self.check_agreement()

    def _turn(self, like=None):
        """`like` is the operation that this one interrupts, which it often races by doing the same."""
        choice, chance, world = self.random.choice, self.random.random, self.world
        if world.in_flight and chance() < 0.3:
            world.in_flight.pop(0)()
        busy = [command.agent for command in world.running]
        agent = choice([agent for agent in self.agents if agent not in busy])
        phase = History(world.store).phase()
        if like and chance() < 0.5:
            operation = like
        else:
            operation = self._onward if chance() < 0.6 else choice((self._say, self._write, self._disturb))
        for words in operation(agent, phase):
            lag = choice((0, 0, 3, 12))
            self.do(agent, *words, fault=self._fault(words[0], operation, len(busy)), lag=lag)

    def _fault(self, verb, operation, depth):
        chance, reach = self.random.random(), 6 if verb == "run" else 2 if verb == "verify" else 1
        where, span = self.random.choice((("", 4 * reach), ("/events/", reach)))
        if chance < 0.25 and depth < len(self.agents) - 1:
            turns = range(self.random.randint(1, 2))
            return Fault(
                "interleaving", self.random.randrange(span), where, lambda: [self._turn(operation) for _ in turns]
            )
        if chance > 0.7:
            kind = self.random.choice(FAULTS)
            if kind in AT_WRITES:
                return Fault(kind, self.random.randrange(span), where)
            return Fault(kind, self.random.randrange(30 * reach if kind == "outage" else 2 * reach))
        return None

    def _onward(self, agent, phase):
        """What takes the engagement further, so that the later gates are reached."""
        following = PHASES[min(PHASES.index(phase) + 1, len(PHASES) - 1)]
        status = agent.json("status", "acme")
        if status["contested"]:
            yield "phase", phase, "--reason", self.mark()
            return
        for blocker in status["blockers"][:1]:
            if blocker["code"] == "conflict":
                yield "sync", "pull"
                self.edit(agent, next(name for name, path in documents.PATHS.items() if path == blocker["path"]))
                yield "sync", "push"
            elif gate := next((gate for gate in GATES if f"approve acme {gate}" in blocker["fix"]), None):
                yield "approve", gate, "--by", self.mark()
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
        verdict = choice(((), (), ("--validates", "A2"), ("--parks", "A2")))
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
        yield from self.random.choice(([], [("sync", "pull")], [("sync", "push")], [("sync", "push")]))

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

    def _count(self):
        history, counts = History(self.world.store), self.world.counts
        simulated = "folder" if self.world.locking else "like Fulcra"
        counts[f"schedules: {self.world.remote.name if self.world.remote else simulated}"] += 1
        for move in history.facts("phase-entered"):
            is_gate = PHASES.index(move.phase) > PHASES.index(move.source) and not move.stopped
            counts[f"gate passed into: {move.phase}"] += is_gate and move.event not in self.given
            counts["seen: contest settled"] += len(move.leaves) > 1
        accepted = [(start.task, start.task_hash, start.visit) for start, _ in history.acceptances()]
        counts["seen: milestone accepted"] += len(accepted)
        counts["seen: rival or renewed acceptance"] += len(accepted) - len(set(accepted))
        counts["seen: attempt taken over"] += sum(e.outcome == "interrupted" for e in history.facts("attempt-ended"))
        counts["seen: concurrent edits merged"] += sum(r.origin == "merge" for r in history.facts("revised"))
