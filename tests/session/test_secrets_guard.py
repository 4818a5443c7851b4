"""The secrets guard is enforced in one place, which every write passes."""

import ast
from pathlib import Path
from typing import Literal

import pytest

import fde_engine
from fde_engine.engagement import facts as ev
from fde_engine.secret_patterns import Secret
from fde_engine.session.secrets_guard import Guard, GuardedStore
from fde_engine.store.folder import FolderStore
from tests.acme import ARCHITECTURE, BRIEF, PLAN, put, reach
from tests.session.test_outside import state_file
from tests.session.test_secrets import CREDENTIALS, KEY, stored

PACKAGE = Path(fde_engine.__file__).parent
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}


def users(*names):
    """The files whose code holds one of these expressions, or one that ends in it."""
    found = set()
    for file, source in SOURCES.items():
        if any(name in source for name in names):
            nodes = (node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name | ast.Attribute))
            if any(ast.unparse(node).endswith(names) for node in nodes):
                found.add(file)
    return found


def test_only_the_guard_knows_whether_secrets_are_allowed_and_refuses_them():
    assert {file for file, source in SOURCES.items() if "allow_secrets" in source} == {"session/secrets_guard.py"}
    assert users("secret_patterns.check", "secret_patterns.check_file", "bundles.create") == {
        "session/secrets_guard.py"
    }


def test_the_ways_round_the_guard_are_few_and_named():
    assert users("open_store") == {"session/context.py", "cli/parameters.py"}  # Completion only lists.
    writers = {"session/secrets_guard.py", "session/views.py", "session/share_lessons.py"}
    removers = {
        "actions/delete.py",
        "session/removal/finish_redaction.py",
    }  # They write back what is stored, less a part.
    assert users(".unguarded") == writers | removers | {"actions/doctor.py"}  # It probes a bucket's conditions.
    assert users("journal.append") == {"session/session.py"}
    assert users("journal.receive") == {
        "actions/copy.py",
        "store/journal/repair.py",
        "actions/redact.py",
        "session/removal/finish_redaction.py",
    }
    assert users("journal.blobs.put_and_read_back") == {"session/code/saved_code.py"}
    assert users("journal.store") == {"store/journal/repair.py"}


@pytest.fixture
def guarded(store):
    return GuardedStore(FolderStore(store), Guard())


def test_a_new_kind_of_fact_is_checked_to_any_depth(guarded):
    class Uploaded(ev.BaseFact):
        kind: Literal["uploaded"] = "uploaded"
        notes: dict[str, tuple[str, ...]] | None = None
        blob: str | None = None

    journal = guarded.open_journal("acme")
    for fact in (Uploaded(notes={"a": ("fine", KEY)}), Uploaded(blob=journal.blobs.stage(KEY.encode()))):
        with pytest.raises(Secret):
            Guard().admit(journal, [fact], "ada")


def test_a_new_kind_of_write_is_checked_unless_it_quotes_what_is_stored(guarded):
    private_key = CREDENTIALS["private key"]
    quoted = repr({"decided": private_key}).encode()
    with pytest.raises(Secret, match="anywhere/new"):
        guarded.write("anywhere/new", quoted)
    journal = guarded.open_journal("acme")
    journal.append("ada", Guard(allow_secrets=True).admit(journal, [ev.Decided(text=private_key)], "ada"))
    guarded.write("anywhere/new", quoted)


@pytest.mark.parametrize("text", [KEY, KEY.encode("utf-16-le").decode(), CREDENTIALS["password in a URL"]])
def test_what_the_engine_captured_is_redacted_and_never_refused(guarded, text):
    journal = guarded.open_journal("acme")
    facts = [
        ev.AttemptEnded(attempt="a", outcome="failed", detail=text, output=journal.blobs.stage(text.encode())),
        ev.LessonsRecalled(lessons=(ev.Lesson(title="From the playbook", text=text),)),
    ]
    ended, recalled = Guard().admit(journal, facts, "ada")
    for kept in (ended.detail, journal.blobs.read(ended.output).decode(), recalled.lessons[0].text):
        assert "[redacted]" in kept


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        ("intake/brief.md", "No budget", KEY),
        ("interview/findings.md", "Answer 1", KEY),
        ("intake/originals/idea.txt", "orders", KEY),
        ("engagement.md", "title: Acme Orders", f"title: {KEY}"),
    ],
)
def test_a_secret_in_an_outside_edit_is_left_where_it_is(ada, store, views, path, old, new):
    reach(ada, "architecture")
    true = (views / path).read_text()
    (views / path).write_text(true.replace(old, new))
    done = ada("doctor", "acme")
    assert (done.err.count("looks like a credential"), KEY in done.all) == (1, False)
    ada("decide", "acme", "Anything")
    ada("sync", "acme", "pull")
    assert (stored(store).count(KEY), KEY in stored(ada.folder)) == (1, False)
    (views / path).write_text(true)
    assert ada("copy", "acme", "--to", "second").err == ""


def test_a_secret_in_the_title_of_the_reference_tool_s_engagement_stays_out(ada, store, views):
    views.mkdir(parents=True)
    (views / "engagement.md").write_text(state_file().replace("title: ", f"title: {KEY} "))
    ada("list")
    ada("decide", "acme", "Anything")
    assert stored(store).count(KEY) == 1


def test_a_withheld_edit_is_merged_with_what_the_journal_gained_meanwhile(ada, views):
    reach(ada, "interview")
    outside = BRIEF.replace("are counted", "are tallied")
    (views / "intake/brief.md").write_text(outside.replace("tallied", KEY))
    for word in ("two files", "three files"):
        put(ada, "brief", BRIEF.replace("one file", word))
        ada("sync", "acme", "push")
    (views / "intake/brief.md").write_text(outside)
    ada("sync", "acme", "pull")
    assert ada.read("fde/acme/intake/brief.md") == outside.replace("one file", "three files")


def test_what_was_allowed_once_jams_nothing_that_quotes_it(ada, views):
    reach(ada, "plan")
    put(ada, "plan", PLAN.replace("test -f spike", f"test -n {KEY}").replace("Take orders", f"Take {KEY}"))
    ada("sync", "acme", "push", "--unsafe-allow-secrets")
    (views / "plan.md").write_text((views / "plan.md").read_text() + "\nFrom outside.\n")
    ada("approve", "acme", "plan", "--by", "Client", code=1)  # The mirror lacked the outside edit.
    ada("approve", "acme", "plan", "--by", "Client")
    ada("phase", "acme", "prototype")
    ada.commit(spike="good")
    ada("verify", "acme")
    ada("approve", "acme", "verification", "--by", "Client")
    ada("phase", "acme", "build")
    ada("delegate", "acme", "--to", "bo")
    assert "credential" not in ada("park", "acme", "--next", "Go on").err


def test_copy_checks_typed_text_and_asks_once_for_each_store(ada):
    reach(ada, "architecture")
    ada("decide", "acme", KEY, "--unsafe-allow-secrets")
    assert ada.error("copy", "acme", "--to", "second")["code"] == "secret"
    assert KEY not in stored(ada.folder / "second")
    ada("copy", "acme", "--to", "second", "--unsafe-allow-secrets")
    put(ada, "architecture", ARCHITECTURE + KEY)
    ada("sync", "acme", "push")
    ada("copy", "acme", "--to", "second")
