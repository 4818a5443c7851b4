"""A scripted agent. It supplies the judgment, and learns every command, path and step from the skill and the output."""

import re
import shlex
import subprocess

from tests import acme
from tests.delivery.shop import ASK, RUNBOOK, SERVER

MOST_COMMANDS = 100
# For each kind of work, some words of the row in the skill's table that names its page.
ROWS = {
    "brief": "Writing the brief",
    "architecture": "Writing the architecture",
    "fulcra": "platform is `fulcra`",
    "plan": "Planning",
    "approval": "must approve",
    "stopping": "Stopping",
    "delivery": "is to get what is built",
}
CODE = {
    "the prototype": {"spike": "good"},
    "M1": {"m1": "good"},
    "M2": {"m2": "good", "server.py": SERVER, "ask.py": ASK},
}
VERDICTS = {"A1": "--kills", "A2": "--parks"}


class SkillFollower:
    def __init__(self, machine, program, skill):
        self.machine, self.program, self.skill_folder = machine, program, skill
        self.skill = (skill / "SKILL.md").read_text()
        self.pages = {"SKILL.md": self.skill}
        self.transcript = []

    def run(self, command):
        assert len(self.transcript) < MOST_COMMANDS, self.transcript[-3:]
        words = [self.program, *shlex.split(command)[1:]]
        options = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        printed = subprocess.run(words, cwd=self.machine.folder, env=self.machine.env, **options).stdout
        self.transcript.append((command, printed))
        return printed

    def read_page_for(self, work):
        """The page, or nothing if this release's skill has none for that work."""
        row = re.search(rf"^\|[^|]*{ROWS[work]}[^|]*\| \[(.+?)\]", self.skill, re.M)
        return self.pages.setdefault(row[1], (self.skill_folder / row[1]).read_text()) if row else ""

    def reach_completion(self, platform):
        """The person names a platform, which counts only where the skill says how to pass that on."""
        self.run(command_in(self.skill, "list"))
        flag = re.search(rf"`(--platform {platform})`", self.skill)
        printed = self.run(f"{command_in(self.skill, 'init')} {flag[1] if flag else ''}")
        if platform == "fulcra":
            self.read_page_for("fulcra")
        while "The engagement is complete." not in printed:
            printed = self.do_step_in(printed) or self.run(command_in(self.skill, "next"))

    def do_step_in(self, printed):
        """Do the step, if one was printed, and return what its last command printed."""
        if document := re.search(r"^# Write the (\w+)", printed, re.M):
            return self.write(document[1], printed)
        if code := re.search(r"^# Build (.+)", printed, re.M):
            self.machine.commit(**CODE[code[1]])
            return self.run(re.search(r"then run `(.+?)`", printed)[1])
        if "# Interview the client" in printed:
            return self.interview(printed)
        if command := re.search(r"^Run: (.+)", printed, re.M):
            if "A person must" in printed:
                self.read_page_for("approval")
            return self.run(command[1].replace("NAME", "Client"))
        return ""

    def write(self, name, printed):
        if name in ROWS:
            self.read_page_for(name)
        self.machine.write(re.search(r"Write (/.+\.md)\.", printed)[1], acme.TEXTS[name])
        return self.run(re.search(r"Edit it,(?: then)? run `(.+?)`", printed)[1])

    def interview(self, printed):
        """Each question that the step says to ask now gets one answer, with a verdict if the step says it tests one."""
        form = re.search(r'fde-engine answer \S+ T1 "their words"', printed)[0]
        batch = re.findall(r"^\d+\. .* \((T\d+)(?:, tests (.+))?\)$", printed, re.M)
        single = re.findall(r"## Ask about this now\n\n### (T\d+).*\n(?:- (?:Tests: (.+)|.*)\n)*", printed)
        commands = [
            " ".join([form.replace("T1", topic), *(f"{VERDICTS[id]} {id}" for id in re.findall(r"A\d+", tests))])
            for topic, tests in batch or single
        ]
        if flag := re.search(r"Add (--\S+) to the last answer", printed):
            commands[-1] += f" {flag[1]}"
        return [self.run(command) for command in commands][-1]

    def hand_over(self):
        """Deliver with a tested runbook. A release that cannot deliver ends with its report."""
        if page := self.read_page_for("delivery"):
            self.run(command_in(page, "deliver"))
            self.machine.write(re.search(r"scaffold in `(.+?)`", page)[1], RUNBOOK)
            trust = re.search(r"`(fde-engine trust .+?)` shows them\. Add `(.+?)`", page)
            self.run(trust[1])
            self.run(f"{trust[1]} {trust[2]}")
            assert "runbook tested" in self.run(command_in(page, "deliver")), self.transcript[-3:]
        else:
            self.run(command_in(self.read_page_for("approval"), "report"))
        if "Before you stop, commit the code and park" in self.skill:
            self.read_page_for("stopping")
            self.run(command_in(self.skill, "park"))


def command_in(page, name):
    return re.search(rf"^ *(fde-engine {name}\b.*)", page, re.M)[1]
