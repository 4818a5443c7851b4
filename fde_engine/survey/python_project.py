"""The set-up and suites to propose for a Python project."""

from fde_engine.engagement.facts import ProposedStep, WrittenCommand
from fde_engine.survey.files import Folder
from fde_engine.survey.proposal import Proposal, Tools
from fde_engine.survey.python_install import MANIFESTS, Install
from fde_engine.survey.python_manifests import Manifests
from fde_engine.survey.python_tests import Tests


def propose(folder: Folder, written: list[WrittenCommand], tools: Tools) -> Proposal:
    manifests = Manifests(folder)
    tests = Tests(manifests, written)
    if not (tests.test_files or manifests.requirements_files or folder.present(*MANIFESTS, "Pipfile")):
        return Proposal()
    install = Install(manifests, tests.runner, tools)
    set_up = []
    if command := install.command():
        set_up.append(ProposedStep(title="Install the Python dependencies", command=command, inputs=install.inputs()))
    return Proposal(tuple(set_up), tuple(tests.suites(is_installed=bool(command))))
