"""One trial: it notes what each command acknowledged, and in the end holds the engine to it."""

import json
import re
from contextlib import contextmanager, suppress
from subprocess import CalledProcessError

from tests.faults import documents, oracle
from tests.faults.history import History
from tests.faults.oracle import marks

# A fault or a race may give these. Any other, such as a journal that reads as damaged, is a bug.
EXPECTED = {"unreachable", "io", "busy", "blocked", "contested", "invalid-transition", "unseen-change", "unwritten"}
EXPECTED |= {"untrusted", "too-early", "merge-conflict", "no-topics", "nothing-to-run", "nothing-saved", "conflict"}
EXPECTED |= {"overtaken", "unknown-item", "not-found", "deleting", "not-ready", "plan-changed", "no-mirror", "usage"}
PUSHING = {"answer", "approve", "reject", "phase", "stop", "verify", "run", "park", "push"}
SHARED = ("phase", "phase_history", "contested", "complete", "approvals", "checks", "milestones", "blockers", "rounds")


class Trial:
    def __init__(self, world, start, seed=0, locking=False, remote=None):
        self.world, self.agents = world, world.load(start, seed, locking, remote)
        self.marks, self.story = 0, []
        self.has_redacted = False
        self.forget()

    def forget(self):
        self.said, self.pushed, self.edited, self.commits = set(), set(), set(), set()

    def tell(self, line):
        """Add a line to the story, and return its place."""
        self.story.append("  " * len(self.world.running) + line)
        return len(self.story) - 1

    def mark(self):
        self.marks += 1
        return f"mark-{self.marks}-"

    def edit(self, agent, name, strict=False):
        self.edited.add(mark := self.mark())
        self.tell(f"{agent.name} adds {mark} to {name}, {strict=}")
        documents.edit(agent, name, mark, strict=strict)

    def commit(self, agent, **files):
        self.tell(f"{agent.name} commits {files}")
        agent.commit(**{name: f"{text}\n" for name, text in files.items()})

    def do(self, agent, verb, *words, fault=None, lag=0):
        """Run a command, and return its JSON, or None if it was killed."""
        held = self.edited & marks("".join(documents.in_mirror(agent).values()))
        head = agent.git("rev-parse", "HEAD") if verb in ("verify", "park") else None
        shown = " ".join(word[:24] for word in words)
        line = self.tell(f"{agent.name}: {verb} {shown} {fault and fault[:3]} {lag=}")
        self.has_redacted |= verb == "redact"
        done = agent(verb, "acme", *words, "--json", code=None, fault=fault, lag=lag)
        reply = None if done.code is None else json.loads(done.out)
        error = reply.get("error") if isinstance(reply, dict) else None
        self.story[line] += f" -> {error['code'] if error else done.code}"
        self.world.counts["commands"] += 1
        if error:
            # A stated limit. That the journal reads whole again is checked at the end.
            is_passing = error["code"] == "incomplete" and self.has_redacted and not self.world.locking
            is_passing = is_passing and bool(lag or self.world.running)
            assert is_passing or error["code"] in EXPECTED, f"unclear: {error}"
            assert error["message"] and error["hint"], f"unclear: {error}"
            if error["code"] == "merge-conflict":
                agent.git("merge", "--quiet", "--no-edit", "-Xours", re.search(r"git merge (\w+)", error["hint"])[1])
        elif reply is not None:
            self.world.counts[f"acknowledged: {verb}"] += 1
            self.said |= marks(" ".join(words))
            self.pushed |= held if PUSHING & {verb, *words} else set()
            self.commits |= {head} - {None}
        return reply

    @contextmanager
    def told(self, title):
        """Add the whole story to a failure."""
        try:
            yield self
        except Exception as error:
            error.add_note("\n".join([title, *self.story]))
            raise

    def land_late_writes(self):
        while self.world.in_flight:
            self.world.in_flight.pop()()

    def check_journal(self):
        """What must hold at any moment, even for one who has nothing but the store."""
        self.land_late_writes()
        newcomer = self.world.newcomer
        # The reason for refusing an attempt may quote a request, and so may the failures that a stop lists.
        facts = [entry["fact"] | {"failures": []} for entry in newcomer.json("log", "acme")]
        said = [mark for fact in facts if fact["kind"] != "attempt-ended" for mark in marks(json.dumps(fact))]
        assert not (lost := self.said - set(said)), f"lost: {lost}"
        assert not (repeated := [mark for mark in self.said if said.count(mark) > 1]), f"repeated: {repeated}"
        history = History(self.world.store)
        oracle.check_gates(history, self._file_at)
        oracle.check_acceptances(history)
        if self.world.locking:
            oracle.check_one_line(history)
        if self.world.remote:
            oracle.check_moves_are_final(history)
        if len(history.heads()) > 1:
            self.world.counts["seen: code that diverged, at the end"] += 1
            for agent in (newcomer, *self.agents):
                oracle.check_divergence(history, agent.json("status", "acme"))
        newcomer("sync", "acme", "pull", code=None)
        kept = marks("".join(documents.in_mirror(newcomer).values()))
        assert not (lost := self.pushed - kept), f"lost: {lost}"

    def check_agreement(self):
        """With the faults over, everyone hands in what they hold and takes what the others did."""
        for agent in self.agents:
            self.do(agent, "sync", "push")
        heads = History(self.world.store).heads()
        if heads and any({agent.git("rev-parse", "HEAD")} != heads.keys() for agent in self.agents):
            for agent in (*self.agents, *self.agents[:-1]):
                assert any("error" not in self.do(agent, "park") for _ in range(4)), "apart: the code cannot be merged"
            [head] = History(self.world.store).heads()
            assert {agent.git("rev-parse", "HEAD") for agent in self.agents} == {head}, "apart: the repos"
            newcomer = self.world.newcomer
            newcomer("resume", "acme", "--checkout", "shop")
            kept = newcomer.git("rev-list", "HEAD", cwd=newcomer.folder / "shop").split()
            accepted = {saved.commit for saved in History(self.world.store).facts("code-saved")}
            assert not (lost := (self.commits | accepted) - set(kept)), f"lost: the commits {lost}"
        for agent in self.agents:
            self.do(agent, "sync", "pull")
        first, *others = map(self._outlook, self.agents)
        for other in others:
            apart = {key: (first.get(key), other.get(key)) for key in first | other if first.get(key) != other.get(key)}
            if "log" in apart:
                one, two = apart["log"]
                apart["log"] = (
                    [entry for entry in one if entry not in two],
                    [entry for entry in two if entry not in one],
                )
            assert not apart, f"apart: {apart}"
        assert not (lost := self.edited - marks(str(first))), f"lost: {lost}"
        views = self.world.store / "fde/engagements/acme"
        stored = {str(file.relative_to(views)): file.read_text() for file in views.rglob("*") if file.is_file()}
        assert not (stale := [path for path in stored if stored[path] != first.get(path)]), f"apart: {stale}"

    def _outlook(self, agent):
        status = agent.json("status", "acme")
        shared = {key: status[key] for key in SHARED}
        log = agent.json("log", "acme")
        if oracle.has_rival_redactions(History(self.world.store)):  # A stated limit: the facts' hashes may differ.
            log = [entry["text"] for entry in log]
        return shared | {"log": log} | documents.in_mirror(agent)

    def _file_at(self, commit, name):
        for agent in self.agents:
            with suppress(CalledProcessError):
                agent.git("cat-file", "-e", commit)
                return agent.git("grep", "-h", "", commit, "--", name)
        return ""
