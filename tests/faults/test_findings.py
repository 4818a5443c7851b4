"""Faults that the schedules brought to light, played by hand where possible so that they do not depend on a seed."""

import lxml.html
import pytest

from tests.faults import documents, oracle
from tests.faults.agent import Fault
from tests.faults.schedules import Schedule

pytestmark = pytest.mark.slow


def test_a_redaction_that_is_cut_short_among_writes_in_any_order_can_be_finished(world):
    ada, bo, _ = world.load("build")
    cut_short = ada("redact", "acme", "--yes", f"<{documents.PRIVATE[0]}", code=None, fault=crash_at_event(6))
    assert cut_short.code is None
    bo("decide", "acme", "Go on.")
    assert documents.PRIVATE[0] not in (world.store / "fde/engagements/acme/plan.md").read_text()


def test_a_redacted_text_that_a_worker_writes_again_stays_out_of_the_cache(world):
    ada, *_ = world.load("architecture")
    ada("redact", "acme", "--yes", f"<{documents.PRIVATE[0]}")
    ada("run", "acme", "--worker", documents.worker())
    assert "REDACTED" in ada.read("fde/acme/architecture.md")
    assert oracle.holders([ada.home / ".cache"], documents.PRIVATE[0]) == []


def test_content_that_a_redaction_takes_from_under_a_command_is_not_called_damage(world):
    ada, bo, _ = world.load("build")
    documents.edit(bo, "plan", "mark-1-")
    documents.edit(ada, "plan", "mark-2-")
    ada("sync", "acme", "push")
    redaction = Fault("interleaving", 1, "", lambda: ada("redact", "acme", "--yes", f"<{documents.PRIVATE[0]}"))
    assert bo.error("redact", "acme", "--yes", f"<{documents.PRIVATE[1]}", fault=redaction)["code"] == "busy"


def test_a_redaction_between_a_writers_content_and_its_event_loses_nothing(world):
    ada, bo, cy = world.load("build")
    documents.edit(bo, "plan", "mark-1-")
    redaction = Fault("interleaving", 0, "/events/", lambda: ada("redact", "acme", "--yes", f"<{documents.PRIVATE[0]}"))
    bo("sync", "acme", "push", fault=redaction)
    cy("sync", "acme", "pull")
    plan = cy.read("fde/acme/plan.md")
    assert "mark-1-" in plan and documents.PRIVATE[0] not in plan


def test_content_that_a_redaction_took_is_not_called_damage_while_the_listing_lags(world):
    ada, *_ = world.load("build")
    cut_short = Fault("crash before a write", 0, "/events/pack")
    assert ada("redact", "acme", "--yes", f"<{documents.PRIVATE[0]}", code=None, fault=cut_short).code is None
    assert world.newcomer.error("decide", "acme", "Go on.", lag=12)["code"] == "busy"
    world.newcomer("decide", "acme", "Go on.")


@pytest.mark.parametrize("seed", [605, 1554])
def test_a_redacted_journal_that_cannot_be_read_yet_is_not_begun_again_from_its_views(world, seed):
    """These take a full cache, a listing that lags and two redactions, so they are played from their seeds."""
    Schedule(world, seed).play()


def crash_at_event(number):
    return Fault("crash after a write", number, "/events/")


@pytest.mark.parametrize("seed", range(3))
def test_the_pieces_of_a_deleted_journal_that_a_listing_still_shows_are_no_engagement(world, seed):
    ada, *_ = world.load("build", seed)
    ada("delete", "acme", "--yes")
    assert ada.error("decide", "acme", "Too late.", lag=2)["code"] == "not-found"


def test_a_deletion_that_was_cut_short_is_noticed_although_the_listing_lags(world):
    ada, bo, _ = world.load("build")
    ada("delete", "acme", "--yes", code=None, fault=Fault("crash after a write", 3, "/blobs/"))
    assert bo.error("decide", "acme", "Too late.", lag=12)["code"] == "deleting"


def test_a_pack_that_a_deletion_missed_goes_when_it_is_repeated(world):
    ada, *_ = world.load("build")
    pack = next(world.store.glob("fde/journals/acme/events/pack*"))
    events = pack.read_bytes()
    ada("delete", "acme", "--yes")
    pack.parent.mkdir(parents=True, exist_ok=True)
    pack.write_bytes(events)
    world.versions.clear()  # Listings have caught up.
    ada("delete", "acme", "--yes")
    assert oracle.files_of_engagement(world.store) == []


def test_a_contest_in_a_round_is_not_settled_on_a_phase_that_rounds_lack(world):
    ada, bo, _ = world.load("round")
    stop = Fault("interleaving", 0, "/events/", lambda: bo("stop", "acme", "--reason", "Enough."))
    ada("phase", "acme", "plan", "--reason", "Rethink.", fault=stop)
    assert ada.json("status", "acme")["contested"]
    assert ada.error("phase", "acme", "prototype", "--reason", "Settled.")["code"] == "invalid-transition"
    ada("phase", "acme", "plan", "--reason", "Settled.")


def test_the_record_that_a_losing_move_made_is_kept_up_to_date(world):
    ada, bo, _ = world.load("plan")
    documents.edit(ada, "plan")
    ada("approve", "acme", "plan", "--by", "Client")
    forward = Fault("interleaving", 0, "/events/", lambda: bo("phase", "acme", "prototype"))
    ada("phase", "acme", "interview", "--reason", "Ask again.", fault=forward)
    ada("phase", "acme", "interview", "--reason", "Settled.")
    ada("sync", "acme", "pull")
    path = "prototype/verification.md"
    assert ada.read(f"fde/acme/{path}") == (world.store / "fde/engagements/acme" / path).read_text()


def test_status_says_so_when_a_documents_content_is_lost(world):
    ada, *_ = world.load("build", locking=True)
    view = world.store / "fde/engagements/acme/architecture.md"
    [blob] = [file for file in world.store.glob("fde/journals/acme/blobs/*") if file.read_bytes() == view.read_bytes()]
    view.unlink()
    blob.unlink()
    assert "architecture.md cannot be read" in ada.json("status", "acme")["blockers"][0]["message"]


def test_a_link_that_is_revoked_while_its_post_waits_for_the_lock_records_nothing(world):
    ada, *_ = world.load("build", locking=True)
    url = world.links["Client"] + "requests"
    [form] = lxml.html.fromstring(world.server.request("Client", url, None, None, 0).text).forms
    revocation = Fault("interleaving", meanwhile=lambda: ada("invite", "acme", "--name", "Client", "--revoke"))
    data = dict(form.form_values()) | {"words-request": "Add a button."}
    response = world.server.request("Client", url, data, revocation, 0)
    assert response.status_code == 410 and "Acme" not in response.text
    assert "Add a button." not in ada("log", "acme").out
