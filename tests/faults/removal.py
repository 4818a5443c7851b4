"""Redacting a text, and deleting the engagement and starting another under its name."""

from tests.faults import documents, oracle
from tests.faults.history import History
from tests.faults.oracle import marks


class Redactions:
    """Every document holds the texts from the start, and each edit writes them again."""

    def __init__(self, schedule):
        self.schedule, self.world = schedule, schedule.world
        self.removed = set()

    def turn(self, agent, phase):
        schedule = self.schedule
        text = schedule.random.choice(documents.PRIVATE)
        if schedule.random.random() < 0.5:
            yield "decide", f"{schedule.mark()} {text}"
        elif (yield "redact", "--yes", f"<{text}"):
            self.removed.add(text)

    def check(self, history):
        for text in sorted(self.removed):
            oracle.check_redacted_journal(history, text)

    def check_after_agreement(self):
        world = self.world
        for text in sorted(self.removed):
            for agent in world.agents:
                kept = oracle.holders([agent.folder / "fde", agent.home / ".local", agent.home / ".cache"], text)
                assert not kept, f"unredacted: {kept}"
            # Without a lock, a write that was under way can land afterwards, as a file that nothing refers to.
            if self.schedule.may_have_strays and oracle.holders([world.store], text):
                world.counts["seen: redaction repeated for a stray file"] += 1
                self.schedule.do(world.agents[0], "redact", "--yes", f"<{text}")
            assert not (kept := oracle.holders([world.store], text)), f"unredacted: {kept}"


class Deletion:
    """It ends the first engagement of a schedule, which then goes on with a new one."""

    def __init__(self, schedule):
        self.schedule, self.world = schedule, schedule.world
        self.is_acknowledged = False
        self.old_marks = set()

    def play(self):
        schedule, world = self.schedule, self.world
        ops = {event["op"] for event in History(world.store).events.values()}
        schedule.may_have_strays = False
        for _ in range(3):
            if not self.is_acknowledged:
                schedule.turn(self._delete_or_be_interrupted, meanwhile=self._meanwhile)
        schedule.land_late_writes()
        # The same goes for a write that was under way during a deletion.
        if not self.is_acknowledged or (schedule.may_have_strays and oracle.files_of_engagement(world.store)):
            world.counts["seen: deletion repeated for a stray file"] += self.is_acknowledged
            schedule.do(world.agents[0], "delete", "--yes")
        self._check_gone()
        for _ in range(2):
            schedule.turn(self._carry_on, meanwhile=self._carry_on)
        schedule.land_late_writes()
        self._check_gone()

        old_marks = {f"mark-{n}-" for n in range(1, schedule.marks + 1)}
        schedule.forget()
        starter = schedule.random.choice(world.agents)
        assert "error" not in schedule.do(starter, "init", "--title", "Again"), "undeleted: its name is still taken"
        for _ in range(4):
            schedule.turn(self._carry_on, meanwhile=self._carry_on)
        schedule.check_journal()
        schedule.check_agreement()
        oracle.check_nothing_inherited(world.store, ops, old_marks)
        for agent in world.agents:
            assert not (old := old_marks & marks(str(documents.in_mirror(agent)))), f"undeleted: {old} in a mirror"

    def _delete_or_be_interrupted(self, agent, phase):
        yield from self.schedule.random.choice((self._delete, self._delete, self._carry_on))(agent, phase)

    def _meanwhile(self, agent, phase):
        is_deleting = any(command.verb == "delete" for command in self.world.running)
        yield from (self._carry_on if is_deleting else self._delete)(agent, phase)

    def _delete(self, agent, phase):
        if (yield "delete", "--yes"):
            self.is_acknowledged = True

    def _carry_on(self, agent, phase):
        """What someone does who has not heard of the deletion."""
        mark = self.schedule.mark()
        commands = [("decide", mark), ("sync", "push"), ("status",), ("park", "--next", mark), ("doctor",)]
        yield self.schedule.random.choice(commands)

    def _check_gone(self):
        assert not (left := oracle.files_of_engagement(self.world.store)), f"undeleted: {left}"
