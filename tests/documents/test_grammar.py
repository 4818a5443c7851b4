import pytest

from fde_engine.documents.catalog import AUTHORED
from fde_engine.documents.items import Vocabulary
from fde_engine.documents.parsing import parse

CHECK = """### V2: A session can be read back
- Kind: real-data
- Tests: A3, N1
- Run: `python spikes/read_back.py --all`

Passing means that it works.
"""


def read(text, name="plan"):
    return parse(AUTHORED[name], text, Vocabulary(("custom-data", "none"), ("Primitive",)))


def test_an_item_is_typed():
    (check,), problems, _ = read(CHECK)
    assert problems == []
    assert (check.id, check.title, check.line) == ("V2", "A session can be read back", 1)
    assert (check.kind, check.tests, check.run) == ("real-data", ("A3", "N1"), "python spikes/read_back.py --all")
    assert check.prose == "Passing means that it works."


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("### V2:", "# v2:"),
        ("### V2:", "###\u00a0V2:"),
        ("### V2:", "# A title above\n\nProse.\n\n###### **V2** –"),
        ("### V2: A session can be read back", "## **V02. A session can be read back** ##"),
        ("### V2: A session can be read back", "V2 A session can be read back\n---"),
        ("### V2:", "### **V2:**"),
        ("- Kind:", "* **KIND**:"),
        ("- Kind:", "\n+ **kind:**"),
        ("\n- ", "\n\n- "),
        ("\n- ", "\n    - "),
        ("\n- ", "\n• "),
        ("\n- ", "\n1. "),
        ("\n- ", "\n"),
        ("\n- ", "\n-"),
        ("\n", "  \n"),
        (": ", ":\u00a0"),
        ("real-data", "`Real Data`."),
        ("real-data", "real–data <!-- or deployment -->"),
        ("A3, N1", "n1 and a3"),
        ("A3, N1", "**A3** (the price); N1."),
        (" A3, N1", "\n  - A3\n  - N1"),
        ("A3, N1", "A3,\n  N1"),
        ("`python spikes/read_back.py --all`", "python spikes/read_back.py --all"),
        ("`python spikes/read_back.py --all`", "``python spikes/read_back.py\n  --all``."),
        (" `python spikes/read_back.py --all`", "\n  ```sh\n  python spikes/read_back.py --all\n  ```"),
        ("means that", "means\nthat"),
        ("works.\n", "works.\n\n---\n\n#### Milestones\n\n<!--\n### V3: An example\n-->\n"),
    ],
)
def test_the_ways_that_people_type_an_item_mean_the_same(old, new):
    items, problems, _ = read(CHECK.replace(old, new))
    assert problems == []
    assert [item.meaning() for item in items] == [read(CHECK).items[0].meaning()]


@pytest.mark.parametrize(
    ("old", "new", "line", "said"),
    [
        ("- Kind: real-data\n", "", 1, "V2 has no Kind"),
        ("real-data", "smoke", 2, "'smoke' is not one of assumption, real-data, deployment"),
        ("real-data", "deploy", 2, "Did you mean deployment?"),
        ("--all", "“all”", 4, "“ is a word processor's"),
        ("--all", "–all", 4, "– is a word processor's"),
        ("Tests:", "Test:", 3, "Did you mean '- Tests: ...'"),
        ("A3, N1", "the price", 3, "not a list of ids"),
        ("A3, N1", "A3, the price", 3, "not a list of ids"),
        ("A3, N1", "M1", 3, "M1 cannot go here"),
        ("--all`", "--all` and look", 4, "one pair of backticks"),
        ("`python", "run `python", 4, "mixes words"),
        ("`python spikes/read_back.py --all`", "TODO", 4, "still TODO"),
        ("\n\nPassing", "\n- Run: `true`\n\nPassing", 5, "Run twice"),
        ("\n\nPassing", "\n- Manual: look\n\nPassing", 1, "exactly one of Run and Manual"),
        ("A session can be read back", "", 1, "no title"),
        ("A session can be read back", "tbd", 1, "no title"),
        ("`python spikes/read_back.py --all`", "echo one\n  python two.py", 4, "several lines"),
        ("`python spikes/read_back.py --all`", "\n  - echo one\n  - python two.py", 4, "several lines"),
        ("works.\n", "works.\n\n### Milestone 2: Export\n", 8, "as in '### M1: its title'"),
        ("works.\n", "works.\n\n#### M1.1: Export\n- Accept: `false`\n", 8, "does not start with an id"),
        ("works.\n", "works.\n\n### v2: Again\n", 8, "already used on line 1"),
        ("works.\n", "works.\n\n- M1: Build it\n", 8, "M1 reads like a milestone"),
        ("works.\n", "works.\n\n###M1 Build it\n", 8, "M1 reads like a milestone"),
        ("works.\n", "works.\n\n### N1: A need\n- Serves: G1\n", 8, "Move the need to architecture.md"),
        ("works.\n", "works.\n\n```\n### M1: Swallowed\n", 8, "fence is never closed"),
        ("works.\n", "works.\n\n<!--\n### M1: Swallowed\n", 8, "comment is never closed"),
    ],
)
def test_what_is_nearly_right_gets_a_file_a_line_and_a_fix(old, new, line, said):
    (problem,) = read(CHECK.replace(old, new)).problems
    assert (problem.path, problem.line) == ("plan.md", line)
    assert said in f"{problem.message} {problem.fix}"


def test_code_and_ordinary_prose_are_not_items():
    prose = "\n```\n### M1: In a fence\n- Run: x\n```\n\nS3 is where it goes.\n- V2: see above\n"
    prose += "- Note: fine\n- S3 is cheap\n\n## Q3 goals\n"
    items, problems, _ = read(CHECK + prose)
    assert ([item.id for item in items], problems) == (["V2"], [])


def test_a_range_names_every_id_in_it():
    assert read("### X1: Gap\n- Affects: N1–N3, N10\n- Workaround: poll", "architecture").items[0].affects == (
        "N1",
        "N2",
        "N3",
        "N10",
    )


def test_a_title_may_be_about_a_todo_list():
    assert read("### G1: TODO lists sync offline", "brief").problems == []


@pytest.mark.parametrize(("value", "deferred"), [("false", False), ("No, needed now", False), ("no budget yet", True)])
def test_a_need_is_deferred_only_by_a_reason(value, deferred):
    (need,) = read(f"### N1: Need\n- Serves: G1\n- Primitive: none\n- Deferred: {value}", "architecture").items
    assert bool(need.deferred) is deferred


MILESTONE = "### M2: Count\n- Delivers: N2\n- Accept: `true`\n"


@pytest.mark.parametrize(
    "line",
    [
        *("- After M1", "- After = M1", "- After – M1", "- `After`: M1", "- [ ] After: M1", "\\- After: M1"),
        *("| After | M1 |", "- After\u200b: M1", "- After (optional): M1", "Aftr: M1", "Words.\nAfter: M1"),
        *("- Depends on: M1", "- Blocked by: M1 and M3"),
    ],
)
def test_a_field_that_would_pass_as_prose_is_reported(line):
    (problem,) = read(MILESTONE + line).problems
    assert problem.line == 4 + line.count("\n") and "reads like its After field" in problem.message


@pytest.mark.parametrize(
    "line",
    [
        *("### A 2: Fits", "### \u04102: Fits", "### A2a: Fits", "### A1.1 Fits", "### A.2 Fits", "### Fits (A2)"),
        *("### A: Fits", "### Assumption: Fits", "### Assumption A2 is gone", "### ~~A2: Fits~~", "### ✅ A1: Again"),
        *(
            "> ### A2: Fits",
            "- ### A2: Fits",
            "| A2 | Fits |",
            "<h3>A2: Fits</h3>",
            "A2 Fits",
            "\x1b[32m### A2: Fits\x1b[0m",
        ),
    ],
)
def test_an_item_that_would_pass_as_prose_is_reported(line):
    (problem,) = read(f"### A1: Staff have phones\n\n{line}\n", "brief").problems
    assert problem.line == 3 and "reads like an" in problem.message


def test_prose_may_come_close_to_an_item_or_a_field():
    assert read(MILESTONE + "\n- After the import, show totals\n- Unlike M1\n- Serves the aim of: N2").problems == []
    headings = "### A1: Phones\n\n## A 30-day pilot\n\n## More on phones (A1)\n\n## 1. Goals\n\nA4 paper is used.\n"
    assert read(headings, "brief").problems == []


def test_a_command_may_hold_curly_quotes_inside_straight_ones():
    assert read(CHECK.replace("--all", "'Zoé’s.csv' \"a – “b”\" 2025–26")).problems == []
