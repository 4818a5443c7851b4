"""Whether a plan runs the tests that the survey found in the repo."""

import re

from fde_engine.engagement.engagement import Engagement
from fde_engine.engagement.facts import ProposedSuite
from fde_engine.text import one_line


def suites_left_out(engagement: Engagement) -> list[ProposedSuite]:
    """The repo's test suites that no check of kind suite runs, as far as its command tells."""
    survey = engagement.state.survey
    commands = [one_line(check.command) for check in engagement.items("V") if check.kind == "suite"]
    suites = survey.test_suites if survey and engagement.items("VM") else []
    return [suite for suite in suites if not any(_runs(command, suite) for command in commands)]


def _runs(command: str, suite: ProposedSuite) -> bool:
    if suite.command in command:
        return True
    if suite.folder and suite.folder not in command and not re.search(r"\b(make|just)\b", command):
        return False
    return any(re.search(rf"(?<![\w-]){re.escape(sign)}(?![\w-])", command) for sign in suite.signs)
