"""Reading and writing with no mirror."""

import base64

import pytest

from fde_engine.mcp.remedies import FOR_A_PERSON
from tests import acme
from tests.intake import files

KEY = "AKIA" + "Q" * 16


@pytest.fixture(autouse=True)
def started(chat):
    chat("start", text="Count the shop's orders.")


def brief(chat):
    return chat("read_document", name="brief")


def save(chat, text, based_on, **options):
    return chat("write_document", name="brief", text=text, based_on=based_on, **options)


def test_an_untouched_scaffold_is_not_stored_even_once_it_is_out_of_date(chat):
    blank = brief(chat)
    assert blank["scaffold"] and "### G1: TODO" in blank["text"]
    chat("add_source", text="This changes the scaffold's list of sources.")
    assert save(chat, blank["text"] + "\n", blank["version"], refused=True)["error"]["code"] == "unwritten"
    assert brief(chat)["scaffold"]


def test_a_scaffold_names_a_command_only_for_a_person(chat):
    chat.slug += "-on-fulcra"
    chat("start", text="Count the shop's orders.", platform="fulcra")
    blank = chat("read_document", name="architecture")
    assert f"{FOR_A_PERSON} Run `fde-engine discover {chat.slug}`." in blank["text"]
    refusal = chat("write_document", name="architecture", text=blank["text"], based_on=blank["version"], refused=True)
    assert refusal["error"]["code"] == "unwritten"


def test_a_faulty_draft_is_kept_and_its_faults_are_returned(chat):
    assert chat.write("brief", "### G1: A goal alone\n")["blockers"]
    assert brief(chat)["text"] == "### G1: A goal alone\n"
    early = chat.write("plan", "### M1: Ahead of its phase\n")
    assert "plan.md" in [blocker["path"] for blocker in early["blockers"]]


def test_a_stale_write_is_merged_or_shown_as_a_conflict(chat):
    first = chat.write("brief", acme.BRIEF)["version"]
    save(chat, acme.BRIEF.replace("counted", "tallied"), first)
    merged = save(chat, acme.BRIEF.replace("one file", "one folder"), first)
    assert (merged["merged"], merged["conflict"], merged["version"]) == (True, False, None)
    assert brief(chat)["text"] == acme.BRIEF.replace("counted", "tallied").replace("one file", "one folder")

    assert save(chat, acme.BRIEF.replace("counted", "summed"), first)["conflict"]
    assert "tallied" in brief(chat)["text"] and "summed" in brief(chat)["text"]
    assert chat("next_step")["step"]["summary"] == "Resolve the conflict in intake/brief.md."
    assert chat.error("advance", to="interview")["blockers"][0]["code"] == "conflict"
    assert chat.write("intake/brief.md", acme.BRIEF)["blockers"] == []
    assert save(chat, "Lost?", "made-up", refused=True)["error"]["code"] == "unknown-version"


def test_two_who_fill_in_one_scaffold_both_keep_their_text(chat):
    blank = brief(chat)["version"]
    save(chat, "### G1: Mine\n", blank)
    assert save(chat, "### G1: Yours\n", blank)["conflict"]
    assert "Mine" in brief(chat)["text"] and "Yours" in brief(chat)["text"]


def test_a_secret_never_reaches_the_store(chat, host):
    assert save(chat, f"{acme.BRIEF}\n{KEY}\n", brief(chat)["version"], refused=True)["error"]["code"] == "secret"
    assert chat.error("add_source", text=KEY)["code"] == chat.error("decide", text=KEY)["code"] == "secret"
    assert not any(KEY.encode() in file.read_bytes() for file in host.store.rglob("*") if file.is_file())


@pytest.mark.parametrize("name", ["findings", "engagement.md", "intake/originals/idea.txt", "../elsewhere.md"])
def test_records_and_originals_cannot_be_written(chat, name):
    assert chat.error("write_document", name=name, text="Mine", based_on="any")["code"] == "read-only"


def test_a_long_source_comes_whole_in_pages(chat):
    text = "".join(f"Order {number}: café\n" for number in range(2500))
    (name,) = chat("add_source", text=text)["sources"]
    assert name in chat("next_step")["documents"]
    pages = [chat("read_document", name=name)]
    while offset := pages[-1]["next_offset"]:
        pages.append(chat("read_document", name=name, offset=offset, version=pages[0]["version"]))
    assert len(pages) == 3 and "".join(page["text"] for page in pages) == text
    assert chat.error("read_document", name=name, offset=1, version="earlier")["code"] == "changed"


def test_files_on_the_machine_are_neither_read_nor_touched(chat, host):
    private = host.write("private.txt", "Not for the agent.")
    assert chat.error("read_document", name=str(private))["code"] == "not-found"
    (name,) = chat("add_source", name=str(private), text="Pasted.")["sources"]
    assert chat("read_document", name=name)["text"] == "Pasted."
    assert private.read_text() == "Not for the agent."

    host("add", chat.slug, host.write("deck.docx", files.document("Slides")))
    assert "intake/deck.docx.md" in chat.error("read_document", name="intake/originals/deck.docx")["hint"]

    host("sync", chat.slug, "pull")
    unpushed = host.write(f"fde/{chat.slug}/intake/brief.md", acme.BRIEF)
    assert chat.error("advance", to="interview")["code"] == "blocked"
    assert unpushed.read_text() == acme.BRIEF and brief(chat)["scaffold"]


def test_a_picture_is_listed_and_comes_as_image_content(chat, host):
    host("add", chat.slug, host.write("shot.png", files.png()))
    state = chat("next_step")
    (name,) = state["pictures"]
    assert name in state["step"]["instructions"] and "`view_picture`" in state["step"]["instructions"]
    _, image = chat.portal.call(chat.client.call_tool, "view_picture", {"slug": chat.slug, "name": name}).content
    assert image.mime_type == "image/png" and base64.b64decode(image.data).startswith(b"\x89PNG")
    assert chat.error("view_picture", name="intake/brief.md")["code"] == "not-found"
