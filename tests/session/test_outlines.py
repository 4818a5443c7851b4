"""This machine's cache of outlines saves an import, and never changes what a document says."""

import subprocess

from tests import acme
from tests.machine import COMMAND


def kept_outlines(fde):
    return list(fde.home.rglob("outlines-v1/files/*"))


def test_status_imports_no_markdown_parser_for_documents_that_it_has_seen(fde):
    acme.reach(fde, "prototype")
    fde("status", "acme")
    env = fde.env | {"PYTHONPROFILEIMPORTTIME": "1"}
    done = subprocess.run([COMMAND, "status", "acme"], env=env, cwd=fde.folder, capture_output=True, text=True)
    assert "fde_engine.documents.parsing" in done.stderr
    assert "markdown_it" not in done.stderr


def test_a_damaged_outline_is_made_again(fde):
    acme.reach(fde, "prototype")
    before = fde.json("trace", "acme")
    assert kept_outlines(fde)
    for path in kept_outlines(fde):
        path.write_bytes(path.read_bytes().replace(b"heading", b"comment"))
    assert fde.json("trace", "acme") == before


def test_the_outline_of_an_earlier_text_is_not_used(fde):
    acme.reach(fde, "prototype")
    earlier = {path: path.read_bytes() for path in kept_outlines(fde)}
    plan = fde.store / "fde/engagements/acme/plan.md"
    plan.write_text("Two lines\nof preamble.\n\n" + plan.read_text())
    after = fde.json("trace", "acme")
    assert any(path.read_bytes() != data for path, data in earlier.items())
    for path, data in earlier.items():
        path.write_bytes(data)
    assert fde.json("trace", "acme") == after
