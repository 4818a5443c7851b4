"""`RELEASED_FDE=COMMAND python -m tests.compatibility.released` made the archives and statuses.json in this folder.

COMMAND is the full path of an installed fde-engine at release af17c77. Every engagement is invented. The files stand
for what users have stored, so one that exists is never replaced.
"""

import json
import os
import socket
import subprocess
import sys
import tarfile
import tempfile
from datetime import UTC, datetime, timedelta
from pathlib import Path

from tests.compatibility.released import HERE, faults
from tests.compatibility.released.worker import (
    BRIEF,
    DESIGNS,
    FULCRA_ARCHITECTURE,
    FULCRA_PLAN,
    MANUAL_CHECK,
    PLAN,
    RETRO,
    TEXTS,
    hire,
)
from tests.machine import Done, Machine
from tests.standin import StandIn

COMMAND = Path(os.environ["RELEASED_FDE"])
PHASES = ["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
PATHS = {"brief": "intake/brief.md", "topics": "interview/plan.md"}
ANSWERS = "".join(f"### T{n}\nAnswer {n}.\n\n" for n in range(1, 7)) + "- Validates: A1\n"
CLIENT = ("--by", "The client")
WAIVE = ("--waive", "The client is in a hurry.", *CLIENT)
CENTURY = 100 * 365 * 86_400  # A lease that is still running whenever the tests are.


class Released(Machine):
    """A machine that has the release, and works on one engagement."""

    def __init__(self, root, slug, name="ada"):
        super().__init__(root / "machines" / slug, root / "store", name)
        self.top, self.slug, self.phase = root, slug, "intake"
        self.env["FDE_RECORD_WAIT"] = "0.1"

    def __call__(self, *arguments, code=0, **env):
        words = [COMMAND, *map(str, arguments)]
        done = subprocess.run(words, cwd=self.folder, env=self.env | env, input="", capture_output=True, text=True)
        assert code in (None, done.returncode), f"{words}:\n{done.stdout}{done.stderr}"
        return Done(done.returncode, done.stdout, done.stderr)

    def do(self, command, *arguments, **options):
        return self(command, self.slug, *arguments, **options)

    def colleague(self, name):
        return Released(self.top, self.slug, name)

    def work(self, **env):
        return [item["outcome"] for item in self.json("work", "--once", "--worker", hire(self), **env)["handled"]]

    def put(self, name, text):
        self.write(f"fde/{self.slug}/{PATHS.get(name, f'{name}.md')}", text)

    def push(self, name, text):
        self.put(name, text)
        self.do("sync", "push")

    def approve(self, gate):
        self.do("approve", gate, *CLIENT)

    def move(self, *options):
        self.phase = PHASES[PHASES.index(self.phase) + 1]
        self.do("phase", self.phase, *options)

    def reach(self, target, *options, **texts):
        """Do each phase's work by hand. The options go with every move."""
        texts = TEXTS | texts
        while self.phase != target:
            if self.phase == "intake":
                self.put("brief", texts["brief"])
            elif self.phase == "interview" and "topics" in texts:
                self.put("topics", texts["topics"])
            elif self.phase == "interview":
                self.do("answer", "--file", self.write("../answers.md", ANSWERS))
            elif self.phase in ("architecture", "plan"):
                self.put(self.phase, texts[self.phase])
                self.approve(self.phase)
            elif self.phase == "prototype":
                self.commit(spike="good")
                self.do("verify")
                self.approve("verification")
            else:
                self.commit(m1="good", m2="good")
                self.do("verify")
            self.move(*options)


STORIES = []


def story(function):
    """The function's name is the engagement's slug."""
    STORIES.append(function)
    return function


@story
def complete(ada):
    assert ada.json("run", ada.slug, "--worker", hire(ada))["next"]["kind"] == "interview"
    ada.phase = "interview"
    ada.reach("prototype")
    ada.do("run", "--worker", hire(ada))
    ada.approve("verification")
    assert ada.json("run", ada.slug, "--worker", hire(ada))["state"] == "complete"


@story
def at_intake(ada):
    ada.do("add", ada.write("../notes.txt", "Café orders\r\n".encode("cp1252")))


@story
def at_interview(ada):
    ada.reach("interview")
    ada.do("answer", "success", "No order is lost.")
    ada.do("answer", "deployment", "Ask again in May.", "--park")


@story
def at_architecture(ada):
    ada.reach("architecture")
    ada.push("architecture", TEXTS["architecture"])


@story
def at_plan(ada):
    ada.reach("plan")
    ada.do("decide", "One shop first.")


@story
def at_prototype(ada):
    ada.reach("prototype", plan=PLAN + MANUAL_CHECK)
    ada.commit(spike="bad")
    ada.do("verify", code=1)
    ada.do("attest", "V3", *CLIENT, "--note", "It took a minute.")


@story
def at_build(ada):
    ada.reach("build")
    ada.commit(m1="good")
    ada.do("verify", code=1)
    ada.do("park", "--next", "Build M2.", "--question", "Who counts refunds?")


@story
def at_retro(ada):
    ada.reach("retro")


@story
def stopped(ada):
    ada.reach("plan")
    ada.do("stop", "--reason", "Nobody will pay for it.")


@story
def stale_approval(ada):
    ada.reach("build")
    ada.commit(m1="good")
    ada.do("verify", "M1")
    ada.push("plan", PLAN.replace("Take orders", "Take orders by phone"))


@story
def rejected(ada):
    ada.reach("plan")
    ada.put("plan", PLAN.replace("Count orders", "Guess the orders"))
    ada.do("reject", "plan", *CLIENT, "--reason", "Count them properly.")


@story
def still_out(ada):
    """The agent has seen the task and holds it, so it is in their cursor however old its event becomes."""
    ada.reach("build")
    ada.do("delegate", "--to", "cy", FDE_LEASE=str(CENTURY))
    assert ada.colleague("cy").work() == ["held"]


@story
def code_handed_back(ada):
    ada.reach("build")
    ada.do("delegate", "--to", "bo")
    bo = ada.colleague("bo")
    bo.do("trust", "--yes")
    assert bo.work() == ["submitted"]


@story
def document_handed_back(ada):
    ada.reach("architecture")
    ada.do("delegate", "--to", "bo")
    assert ada.colleague("bo").work() == ["submitted"]


@story
def reviewed(ada):
    """The architecture's verdict has been collected, and the plan's has not."""
    ada.env["FDE_MODEL"] = "alpha"
    di = ada.colleague("di")
    ada.reach("architecture")
    ada.do("review", "--require", "--different-model", "--reviewer", "di")
    for name in ("architecture", "plan"):
        ada.put(name, TEXTS[name])
        ada.approve(name)
        ada.do("review", name, "--reviewer", "di")
        assert di.work(FDE_MODEL="beta") == ["submitted"]
        if name == "architecture":
            ada.do("collect")
            ada.move()


@story
def waived_reviews(ada):
    di = ada.colleague("di")
    ada.push("brief", BRIEF)
    ada.do("review", "brief", "--reviewer", "di")
    assert di.work(VERDICT="changes: say which orders") == ["submitted"]
    ada.do("collect")
    ada.reach("architecture", *WAIVE)
    ada.do("review", "--require")
    ada.reach("plan", *WAIVE)
    ada.push("plan", PLAN)
    ada.do("review", "plan", "--reviewer", "ed")
    ada.reach("prototype", *WAIVE)
    ada.do("review", "--no-require")


def with_account(ada, standin):
    ada.env |= standin.sign_in(ada.home)
    standin.records.add_type("StepCount", "Step Count")
    ada.do("discover")


@story
def fulcra_sample(ada):
    with StandIn() as standin:
        with_account(ada, standin)
        ada.reach("prototype", **DESIGNS["fulcra"])
        ada.do("provision")
        ada.commit(spike="good")
        ada.do("verify")
        ada.do("attest", "V3", *CLIENT)
        ada.approve("verification")
        ada.move(*WAIVE)


@story
def fulcra_live(ada):
    with StandIn() as standin:
        with_account(ada, standin)
        standin.records.add("StepCount", start_date=(datetime.now(UTC) - timedelta(hours=1)).isoformat(), value=61)
        plan = FULCRA_PLAN.replace("- Writes: N1\n", "")
        ada.reach("build", architecture=FULCRA_ARCHITECTURE, plan=plan)


@story
def fulcra_unwaived(ada):
    """It was made with no login, and the data mode holds it in prototype."""
    ada.reach("prototype", **DESIGNS["fulcra"])
    ada.commit(spike="good")
    ada.do("verify")
    ada.do("attest", "V3", *CLIENT)
    ada.approve("verification")


@story
def waived_checks(ada):
    """V1 failed, V2 is outdated, V3 is pending and V4 is stale."""
    plan = PLAN + MANUAL_CHECK + "\n### V4: It starts\n- Kind: deployment\n- Tests: N1\n- Run: `true`\n"
    ada.reach("prototype", plan=plan)
    ada.commit(spike="good")
    ada.do("verify")
    ada.commit(spike="bad")
    ada.do("verify", "V1", code=1)
    ada.put("plan", plan.replace("It starts", "It starts at once"))
    ada.approve("plan")
    ada.approve("verification")
    ada.move(*WAIVE, "--waive-item", "V1,V2,V3,V4")


@story
def waived_milestones(ada):
    ada.reach("build")
    ada.commit(m1="bad")
    ada.do("verify", "M1", code=1)
    ada.move(*WAIVE, "--waive-item", "M1,M2")


@story
def waived_unwritten(ada):
    ada.move(*WAIVE)
    ada.reach("plan", *WAIVE, topics="\n")


@story
def waived_no_items(ada):
    ada.reach("prototype", *WAIVE, **faults.NO_ITEMS)
    ada.approve("verification")
    ada.move(*WAIVE)


@story
def waived_no_milestones(ada):
    ada.reach("build", *WAIVE, plan=PLAN.partition("### M1")[0])
    ada.move(*WAIVE)


@story
def waived_grammar(ada):
    ada.reach("prototype", *WAIVE, **faults.GRAMMAR)
    ada.commit(spike="good")
    ada.do("park")
    ada.approve("verification")
    ada.move(*WAIVE, "--waive-item", "V1,V2,V3")


@story
def waived_items(ada):
    with StandIn() as standin:
        with_account(ada, standin)
        ada.reach("interview", **faults.ITEMS)
        ada.put("topics", faults.ITEMS["topics"])
        ada.do("answer", "T1", "Nobody has a phone.", "--kills", "A1", "--parks", "A2")
        ada.reach("prototype", *WAIVE, **faults.ITEMS)
        ada.approve("verification")
        ada.move(*WAIVE, "--waive-item", "V1,V2")


def too_large(ada, unit):
    """The engine refuses such a file from a mirror, so it is put straight into the store."""
    (ada.store / "fde/engagements" / ada.slug / "intake/brief.md").write_text(faults.TOO_LARGE[unit])
    (ada.folder / "fde" / ada.slug / "intake/brief.md").unlink()
    ada.move(*WAIVE)
    ada.move(*WAIVE)
    ada.reach("plan", *WAIVE)


@story
def waived_too_many_bytes(ada):
    too_large(ada, "bytes")


@story
def waived_too_many_lines(ada):
    too_large(ada, "lines")


@story
def waived_too_many_items(ada):
    too_large(ada, "items")


@story
def waived_later(ada):
    """The brief broke after its own gate, and was waived at the next."""
    ada.reach("interview")
    ada.put("brief", BRIEF + "\n### C2:\n")
    ada.reach("architecture", *WAIVE)


@story
def fault_after_waiver(ada):
    """The waiver covers the first fault, though its line has moved, and not a second of the same kind."""
    ada.reach("architecture", *WAIVE, brief=BRIEF + "\n### C2:\n")
    ada.push("brief", BRIEF + "\n### C3:\n\n### C2:\n")


@story
def waiver_ended(ada):
    ada.reach("plan", *WAIVE, architecture=TEXTS["architecture"] + "\n### X2:\n- Affects: N1\n- Workaround: wait\n")
    ada.do("phase", "architecture", "--reason", "Name the second gap.")


@story
def stopped_and_complete(ada):
    ada.do("stop", "--reason", "The shop has closed.")
    ada.push("retro", RETRO)


def check_for_traces(root):
    """Nothing of the machine that runs this may be stored. Commits are read from the repos that were bundled."""
    stored = [file.read_bytes() for file in (root / "store").rglob("*") if file.is_file()]
    for repo in (root / "machines").rglob(".git"):
        stored.append(subprocess.check_output(["git", "--git-dir", repo, "cat-file", "--batch-all-objects", "--batch"]))
    for trace in (root, HERE, COMMAND.parent, sys.prefix, f"{Path.home()}/", f"@{socket.gethostname()}"):
        assert not any(str(trace).encode() in data for data in stored), f"The store holds {trace}."


def pack(folder, name, left_out):
    def anonymous(entry):
        if Path(entry.name).name not in left_out:
            return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
        return None

    with tarfile.open(HERE / f"{name}.tar.xz", "x:xz") as archive:
        archive.add(folder, name, filter=anonymous)


def main(root):
    statuses = {}
    for tell in STORIES:
        slug = tell.__name__.replace("_", "-")
        print(slug, flush=True)
        (root / "machines" / slug).mkdir(parents=True)
        ada = Released(root, slug)
        ada.do("init", "--title", "Acme Orders (invented)", "--idea", "Count the shop's orders.")
        tell(ada)
        statuses[slug] = ada.colleague("reader").json("status", slug)  # As a machine with only the store sees it.
    check_for_traces(root)
    pack(root / "store", "store", {".locks"})
    (templates,) = COMMAND.parent.parent.glob("lib/*/site-packages/fde_engine/bundled/templates")
    pack(templates, "templates", {"example"})
    with (HERE / "statuses.json").open("x") as file:
        print(json.dumps(statuses, indent=1, ensure_ascii=False), file=file)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder))
