"""Choosing a platform, building on none, and adding one."""

import pytest

from fde_engine import platforms
from fde_engine.actions.init import Beginning, init
from fde_engine.cli.output import Stderr
from fde_engine.render.scaffolds import scaffold
from fde_engine.rules.document_rules import validate
from fde_engine.rules.platform import all_platforms
from fde_engine.session.context import Context
from fde_engine.session.open import open_to_read
from fde_engine.session.secrets_guard import Guard
from fde_engine.settings import Settings
from tests import acme
from tests.standin import StandIn

PLAIN = (
    "### N1: Take an order\n- Serves: G1\n\n### N2: Count the orders\n- Serves: G1\n\n## Stack\n\nDjango on SQLite.\n"
)
ADDED = """
from fde_engine.remedies import Remedy
from fde_engine.rules.platform import Flaw, Platform

class Sheets(Platform):
    name = "sheets"
    primitives = ("tab",)

    def flaws(self, engagement, document):
        yield Flaw("no-owner", "Nobody owns the sheet.", Remedy("Name its owner."))

PLATFORM = Sheets()
"""


def test_the_default_is_fulcra_only_where_it_is_in_use(fde):
    fde("init", "plain")
    with StandIn() as standin:
        login = standin.sign_in(fde.home)
        fde("init", "signed-in", **login)
        fde("init", "told", "--platform", "None", **login)
    chosen = {slug: fde.json("status", slug)["platform"] for slug in ("plain", "signed-in", "told")}
    assert chosen == {"plain": "none", "signed-in": "fulcra", "told": "none"}
    assert "Did you mean fulcra?" in fde.error("init", "typo", "--platform", "fulcr", code=2)["hint"]


@pytest.mark.slow
def test_on_no_platform_nobody_hears_of_fulcra_and_workers_get_the_design(fde):
    worker = acme.worker(fde, architecture=f'cat "$OUTPUT" > "$HERE/scaffold"; printf "{PLAIN}" > "$OUTPUT"')
    run = ("run", "acme", "--worker", worker)
    said = [fde(*run, "--idea", "Count the shop's orders.").all, fde("answer", "acme", "--blank").all]
    said.append(fde("next", "acme").all)
    fde("answer", "acme", "--file", fde.write("../answers.md", acme.ANSWERS))
    for gate in ("architecture", "plan", "verification"):
        said += [fde(*run).all, fde("next", "acme").all, fde("approve", "acme", gate, "--by", "Client").all]
    assert fde.json(*run)["state"] == "complete"

    said += [fde("resume", "acme").all, fde("report", "acme", "--output", "-").all]
    files = [*(fde.root / "worker").iterdir(), *(fde.folder / "fde").rglob("*.md")]
    for text in [*said, *(file.read_text() for file in files)]:
        assert "fulcra" not in text.lower().replace("schema: fulcra.fde.engagement.v1", "")
    headings = [line[3:] for line in (fde.root / "worker/scaffold").read_text().split("\n") if line.startswith("## ")]
    assert headings[:2] == ["Examples", "What you will see"]
    assert headings[2:] == ["Needs", "Components", "Stack", "Data", "Interfaces", "Sign-in", "Hosting", "Left out"]
    for call in ("plan:1", "prototype:1", "M1:1"):
        assert "Django on SQLite." in acme.prompt(fde, call)


@pytest.fixture
def added(tmp_path, monkeypatch):
    folder = tmp_path / "platforms/sheets"
    (folder / "templates").mkdir(parents=True)
    (folder / "__init__.py").touch()
    (folder / "rules.py").write_text(ADDED)
    (folder / "templates/architecture_scaffold.md.j2").write_text("## Tabs\n")
    monkeypatch.setattr(platforms, "__path__", [*platforms.__path__, str(folder.parent)])
    all_platforms.cache_clear()
    yield
    all_platforms.cache_clear()


def test_a_platform_is_added_as_one_folder(added, store, tmp_path):
    context = Context(Settings(store=str(store), agent="ada"), Stderr(), tmp_path, "relayed", Guard())
    init(context, "acme", Beginning(platform="sheets"))
    texts = {"brief": acme.BRIEF, "architecture": "### N1: Count\n- Serves: G1\n- Primitive: tab\n"}
    engagement = open_to_read(context, "acme").engagement.with_texts(texts)
    assert [blocker.code for blocker in validate(engagement, "architecture")] == ["no-owner"]
    assert "## Tabs" in scaffold(context.templates, engagement, "architecture")
