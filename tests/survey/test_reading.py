"""What a survey reads from a repo, apart from its proposals."""

import pytest

from fde_engine.git.repo import Repo
from fde_engine.survey.repo_survey import survey
from tests.survey.repos import PYTEST_FILE, SHOP, Installed, commands, commit, package, surveyed

GITLAB = """.base: &base
  script: [pip install pytest, !reference [.other, script]]
unit:
  <<: *base
  script:
    - |
      cd app
      go test \\
        ./...
loop: &loop [*loop]
"""


def test_the_layout_manifests_and_notes_are_those_of_the_workdir_and_the_folders_above(tmp_path):
    files = {"AGENTS.md": "", "other/a.go": "", "other/README.md": "", "api/README.md": "", "api/go.mod": ""}
    found = surveyed(tmp_path, files | {"api/src/shop/a.py": "", "api/src/shop/b.py": ""}, workdir="api")
    assert (found.files, found.folders, found.languages) == (4, ("src/shop/ (2)",), ("Python (2)",))
    assert (found.manifests, found.notes) == (("go.mod",), ("api/README.md", "AGENTS.md"))


def test_commands_are_read_from_ci_files_and_scripts(tmp_path):
    files = {
        ".gitlab-ci.yml": GITLAB,
        "Makefile": "CC := gcc\nlint:\n\tflake8\nclean:\n\trm x\n",
        "package.json": package({"build": "tsc", "start": "node .", "test:watch": "jest --watch"}),
        "tox.ini": "[testenv]\ncommands = pytest -v\n",
    }
    assert [(found.purpose, found.command, found.runs) for found in surveyed(tmp_path, SHOP | files).written] == [
        ("test", "go test ./...", ""),
        ("lint", "ruff check .", ""),
        ("test", "pytest -q", ""),
        ("lint", "make lint", "flake8"),
        ("build", "npm run build", "tsc"),
        ("test", "tox", "pytest -v"),
    ]


@pytest.mark.parametrize(
    ("subjects", "form", "shown"),
    [
        (["feat: add tips", "wip", "fix(api): round up"], "Conventional", ("fix(api): round up", "feat: add tips")),
        (["SHOP-1 Add tips", "SHOP-2 Round up"], "a ticket's key", ("SHOP-2 Round up", "SHOP-1 Add tips")),
        (["Add tips"], "a plain phrase that starts with a capital", ("Add tips",)),
    ],
)
def test_the_commit_style_is_that_of_most_subjects(tmp_path, subjects, form, shown):
    style = surveyed(tmp_path, {"a": ""}, *subjects).commit_style
    assert style.form.startswith(form) and style.subjects == shown


def test_a_commit_lint_outranks_the_history(tmp_path):
    style = surveyed(tmp_path, SHOP, "Add tips").commit_style
    assert style.is_conventional and style.subjects == ()
    assert (style.lint_file, style.lint_settings) == (".commitlintrc.json", SHOP[".commitlintrc.json"])


def test_only_what_is_committed_is_read_and_none_of_it_is_run(tmp_path):
    trap = f"open({str(tmp_path / 'ran')!r}, 'w')\nsetup()\n"
    head = commit(tmp_path, {"setup.py": trap, "conftest.py": trap, "Makefile": f"X := $(shell touch {tmp_path}/ran)"})
    (tmp_path / "test_new.py").write_text(PYTEST_FILE)
    assert commands(survey(Repo(tmp_path, "acme"), head, "", Installed("pytest"))) == []
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_read_the_same_however_they_were_saved(tmp_path, encoding):
    files = SHOP | {
        "package.json": package({"test": "jest"}, devDependencies={"jest": "29"}),
        "pyproject.toml": '# Café\n[project]\nname = "shop"\ndependencies = ["flask"]\n',
        "Makefile": "# Café\nbuild:\n\tcc a.c\n",
    }
    clean = surveyed(tmp_path, files)
    saved = surveyed(tmp_path, {name: text.replace("\n", "\r\n").encode(encoding) for name, text in files.items()})
    assert saved.model_dump(exclude={"commit"}) == clean.model_dump(exclude={"commit"})
