"""Items as they come from other keyboards, other scripts and other tools."""

import pytest

from tests.documents.test_grammar import read

FIELDS = "- Delivers: N1, N2\n- Accept: `true`\n"
MILESTONE = f"### M1: Loans\n{FIELDS}"


def meanings(text, name="plan"):
    items, problems, _ = read(text, name)
    assert problems == []
    return [item.meaning() for item in items]


@pytest.mark.parametrize(
    "heading",
    [
        *("Milestone M1: Loans", "MILESTONE m1 – Loans", "Milestone M1 Loans", "Milestone: M1 Loans"),
        *("**Milestone M1:** Loans", "Milestone **M1**: Loans", "Milestone [M1](#m1): Loans", "Milestone (M1): Loans"),
        *("Hito M1: Loans", "里程碑M1：Loans", "المرحلة M1: Loans", "पड़ाव M1: Loans"),
        *("✅ M1: Loans", "✅M1 Loans", "👩‍💻 M1: Loans", "1️⃣ M1: Loans", "ℹ️ M1: Loans", ":tada: M1: Loans"),
        *("✅ **M1: Loans**", "✅ Milestone M1: Loans", "2. M1: Loans", "[x] M1: Loans"),
        *("\u200fM1: Loans", "\u200e M1\u200e: Loans", "\u061cM1 Loans", "\u2066M1\u2069: Loans", "\ufeffM1: Loans"),
        *("【M1】Loans", "（M1）Loans", "「M1」Loans", "Ｍ１：Loans"),
    ],
)
def test_a_noun_an_emoji_a_bracket_or_a_direction_mark_may_come_before_the_id(heading):
    assert meanings(f"### {heading}\n{FIELDS}") == meanings(MILESTONE)


@pytest.mark.parametrize(
    "heading", ["Ａ２: Fits", "\u200bA2: Fits", "2. A2: Fits", "⚠️ A2: Fits", "(A2) Fits", "Assumption A2: Fits"]
)
def test_an_item_with_no_fields_may_be_decorated_too(heading):
    assert meanings(f"### A1: Phones\n\n#### {heading}\nWords.", "brief") == [
        {"id": "A1", "title": "Phones"},
        {"id": "A2", "title": "Fits", "prose": "Words."},
    ]


def test_a_decorated_item_keeps_its_title_as_typed():
    (item,) = meanings("### Set-up step S1：借用（一）。\n- Run: `true`")
    assert (item["id"], item["title"]) == ("S1", "借用（一）。")


@pytest.mark.parametrize("own", ["M1: Loans", "Milestone M1: Loans"])
@pytest.mark.parametrize("mention", ["Milestone M1 notes", "Notes on M1: the risks", "After M2: the risks"])
def test_a_heading_that_only_mentions_an_id_stays_prose(own, mention):
    assert meanings(f"### {mention}\nWords.\n\n### {own}\n{FIELDS}") == meanings(MILESTONE)


@pytest.mark.parametrize(
    ("text", "key"),
    [
        (f"{MILESTONE}### Milestone M1: More\n{FIELDS}", "heading-without-id Milestone M1: More"),
        (f"### ✅ M1: Loans\n{FIELDS}### 🚧 M1: More\n{FIELDS}", "repeated-id M1"),
        (f"### Follow-up to M3: More\n{FIELDS}", "heading-without-id Follow-up to M3: More"),
        ("### Install S3 tools\n- Run: `true`", "heading-without-id Install S3 tools"),
        ("### Check S3: uploads\n- Run: `true`", "heading-without-id Check S3: uploads"),
        ("### Try S3: uploads\n- Kind: deployment\n- Run: `true`", "heading-without-id Try S3: uploads"),
    ],
)
def test_a_heading_whose_id_is_in_doubt_is_reported(text, key):
    assert [problem.key for problem in read(text).problems] == [key]


@pytest.mark.parametrize(
    "delivers",
    [
        "[N1](architecture.md#n1-need), [N2](<../my docs/architecture.md#n2-v3> 'The (other) need')",
        "[N1][first] and [**N2**][second]",
        "[N1: Loans](architecture.md#n1-loans), [N2 (returns)](https://example.com/n7)",
        *("N1（借用）、N2【返却】。", "Ｎ１，Ｎ２", "\u200eN1\u200e، N2 (إعارة)"),
    ],
)
def test_ids_may_be_links_or_have_full_width_brackets(delivers):
    assert meanings(MILESTONE.replace("N1, N2", delivers)) == meanings(MILESTONE)


@pytest.mark.parametrize("delivers", ["[the need](architecture.md#n1)", "N1（借用"])
def test_what_is_no_list_of_ids_is_reported_as_it_was_typed(delivers):
    (problem,) = read(MILESTONE.replace("N1, N2", delivers)).problems
    assert f"'{delivers}' is not a list of ids" in problem.message


@pytest.mark.parametrize("command", ["`true`。", "`true`．", "`true`।", "`true`۔", "\u200e`true`\u200e"])
def test_a_full_stop_of_any_script_may_follow_a_command(command):
    assert meanings(MILESTONE.replace("`true`", command)) == meanings(MILESTONE)


def test_the_punctuation_inside_a_command_is_kept():
    assert (
        read(MILESTONE.replace("true", "grep '（借用）。\u200f' log")).items[0].accept == "grep '（借用）。\u200f' log"
    )


@pytest.mark.parametrize("bullet", ["- \u200f", "\u200f- "])
def test_a_direction_mark_may_come_before_the_keys(bullet):
    assert meanings(MILESTONE.replace("- ", bullet)) == meanings(MILESTONE)


@pytest.mark.parametrize(
    ("name", "wide", "plain"),
    [
        ("topics", "### T1: Use\n- Priority：Ｐ１（最重要）。", "### T1: Use\n- Priority: P1"),
        (
            "topics",
            "### T1: Use\n- Priority: \u200fP1\n- Covers: 「users」；data، value\n- Tests: none。",
            "### T1: Use\n- Priority: P1\n- Covers: users, data, value",
        ),
        (
            "architecture",
            "### N1: Lend\n- Serves: G1\n- Primitive: custom-data。\n- Fields: days：int、late（bool）",
            "### N1: Lend\n- Serves: G1\n- Primitive: custom-data\n- Fields: days: int, late (bool)",
        ),
    ],
)
def test_choices_and_fields_may_have_the_punctuation_of_other_scripts(name, wide, plain):
    assert meanings(wide, name) == meanings(plain, name)


@pytest.mark.parametrize("prose", ["It must be quick.", "**Note:** it is quick.", "速いこと。"])
def test_a_sentence_indented_under_a_field_is_prose(prose):
    assert meanings(f"{MILESTONE}  {prose}") == meanings(f"{MILESTONE}{prose}")
    assert meanings(MILESTONE.replace("N2\n", f"N2\n  {prose}\n")) == meanings(f"{MILESTONE}{prose}")


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("`true`", "`true`\n  `false`"),
        ("`true`", "`true`\n  and look"),
        ("`true`", "true\n  Rscript a.R"),
        ("N2", "N2,\n  The rest"),
        ("N2", "N2\n  N3 too"),
    ],
)
def test_more_of_a_value_is_not_taken_for_prose(old, new):
    (problem,) = read(MILESTONE.replace(old, new)).problems
    assert problem.key.startswith("bad-value")


def questions(*entries):
    listed = "".join(f"- {entry}\n" for entry in entries)
    return read(f"### T1: Deposit\n- Priority: P1\n\n{listed}", "topics").items[0].questions


@pytest.mark.parametrize(
    "question",
    [
        "いつ？",
        "متى يعاد المبلغ؟",
        "Πότε\u037e",
        "Πότε;",
        "Ե՞րբ է։",
        "መቼ፧",
        "¿Cuándo",
        "When⁇",
        "When‽",
        "何時﹖",
        "When❓",
    ],
)
def test_a_question_mark_of_any_script_makes_a_question(question):
    assert questions("How much?", question) == ["How much?", question]


@pytest.mark.parametrize("remark", ["Ask the owner; then the staff.", "Under 5 μs; no more.", "Μια σημείωση."])
def test_a_remark_is_no_question(remark):
    assert questions(remark) == ["Deposit"]
