"""Each front end has words for everything, and only the command line's own code spells out a command."""

import re
from pathlib import Path
from typing import get_args

import pytest

import fde_engine
from fde_engine.cli.app import NAMES
from fde_engine.mcp.remedies import FOR_A_PERSON, TOOL_WORDING
from fde_engine.remedies import Action, ActionKind
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.rules.blockers import StepKind
from fde_engine.rules.next_step import TRAITS

PACKAGE = Path(fde_engine.__file__).parent
MAY_NAME_COMMANDS = ("cli/", "hooks/", "actions/context.py", "render/command_line.py")
ACTIONS = [Action(kind, "acme", "plan.md", "killed") for kind in get_args(ActionKind)]


@pytest.mark.parametrize("action", ACTIONS, ids=lambda action: action.kind)
def test_every_action_has_words_in_both_front_ends(action):
    assert COMMAND_LINE.action(action).endswith(".")
    if command := COMMAND_LINE.command(action):
        assert command.split()[1] in NAMES
    assert TOOL_WORDING.action(action).endswith(".") or action.kind == "name-repo"  # The tools have no repo to name.


@pytest.mark.parametrize("action", ACTIONS, ids=lambda action: action.kind)
def test_the_tools_name_a_command_a_flag_or_the_mirror_only_for_a_person(action):
    for words in (TOOL_WORDING.action(action), TOOL_WORDING.reference(action), TOOL_WORDING.command(action)):
        assert not re.search(r"`fde-engine |--\w|fde/acme|mirror", words.partition(FOR_A_PERSON)[0])


def test_every_kind_of_step_has_traits():
    assert TRAITS.keys() == set(get_args(StepKind))


def test_advice_that_names_a_command_is_an_action_and_not_a_string():
    sources = {path.relative_to(PACKAGE).as_posix(): path.read_text("utf-8") for path in PACKAGE.rglob("*.py")}
    naming = [name for name, text in sources.items() if "`fde-engine " in text]
    assert [name for name in naming if not name.startswith(MAY_NAME_COMMANDS)] == []
