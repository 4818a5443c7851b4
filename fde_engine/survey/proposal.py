"""What is proposed for a plan, and what is known of the machine that the survey is made on."""

import re
import shutil
import subprocess
from functools import cached_property
from typing import NamedTuple

from fde_engine.engagement.facts import ProposedStep, ProposedSuite

# A name from the repo goes into a proposed command only if it means nothing special to a shell or to Markdown.
PLAIN_NAME = re.compile(r"\w[\w.@+/-]*", re.A)


class Proposal(NamedTuple):
    set_up: tuple[ProposedStep, ...] = ()
    suites: tuple[ProposedSuite, ...] = ()

    @property
    def has_tests(self) -> bool:
        return any(suite.purpose == "test" for suite in self.suites)

    def plus(self, other: "Proposal") -> "Proposal":
        return Proposal(self.set_up + other.set_up, self.suites + other.suites)


class Tools:
    """What is installed here. A tool that is not is fetched into the checkout by the proposed set-up."""

    def has(self, program: str) -> bool:
        return shutil.which(program) is not None

    @cached_property
    def has_pytest(self) -> bool:
        """Python is asked away from the repo, where no file of the repo's can stand in for a module."""
        question = "import importlib.util as modules; raise SystemExit(not modules.find_spec('pytest'))"
        if not self.has("python3"):
            return False
        return subprocess.run(["python3", "-c", question], cwd="/", capture_output=True).returncode == 0
