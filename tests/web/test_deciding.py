"""Approvals, sign-offs, the delivery and requests, through a link."""

from concurrent.futures import ThreadPoolExecutor
from io import BytesIO
from zipfile import ZipFile

import pytest
from PIL import Image

from fde_engine import limits
from fde_engine.hashing import blob_id
from tests import acme
from tests.delivery import shop
from tests.run.test_cost import scripted_claude
from tests.sandbox.support import eventually
from tests.web import bakery
from tests.web.forms import opened
from tests.web.served import Served

pytestmark = pytest.mark.slow


def publish(fde, name, text):
    acme.put(fde, name, text)
    fde("sync", "acme", "push")


def at_the_manual_check(fde):
    acme.reach(fde, "prototype", plan=bakery.PLAN)
    bakery.prototyped(fde)


def test_a_draft_is_not_shown_or_approved(fde, served):
    acme.reach(fde, "architecture")
    publish(fde, "architecture", "# Design\n\nHalf a thought.\n")
    link = served.invite()
    assert [opened(served, link + path).status for path in ("approve/architecture", "approve/retro")] == [404, 404]


def test_a_stale_approval_is_refused_and_the_page_shows_what_changed(fde, served):
    acme.reach(fde, "plan")
    publish(fde, "plan", bakery.PLAN)
    page = opened(served, served.invite()).follow("Read and approve")
    assert "The price is 4,000 euros, and excludes training." in page.text
    publish(fde, "plan", bakery.PLAN.replace("4,000", "9,000"))
    unclear = page.send("Approve", "But not on Mondays.")
    assert (unclear.status, unclear.typed) == (422, ["But not on Mondays."])
    refused = page.send("Approve")
    assert refused.status == 409
    assert "This changed while you had it open" in refused.problem
    assert refused.html.xpath("//del/text() | //ins/text()") == ["4,000", "9,000"]
    assert "approved the plan" not in fde("log", "acme").out
    assert "Your approval is recorded" in refused.send("Approve").text
    assert "The owner approved the plan (through their own link" in fde("log", "acme").out
    fde("phase", "acme", "prototype")
    assert fde.json("next", "acme")["kind"] == "trust"


def test_the_engineer_is_told_what_the_client_did_and_whose_turn_it_is(fde):
    acme.reach(fde, "plan")
    publish(fde, "plan", bakery.PLAN)
    told = fde.root / "told"
    with Served(fde, FDE_NOTIFY=f"cat > {told}.part && mv {told}.part {told}") as served:
        opened(served, served.invite() + "approve/plan").send("Ask for a change", "Too dear.")
        eventually(told.exists)
    assert "The owner rejected the plan: Too dear." in told.read_text()
    assert "it waits on the engineer to write the plan" in told.read_text()


def test_each_person_sees_what_changed_since_their_own_ruling(fde, served):
    acme.reach(fde, "plan")
    publish(fde, "plan", bakery.PLAN)
    owner, baker = (served.invite(name=name) + "approve/plan" for name in ("The owner", "The baker"))
    assert "Please write what you want changed" in opened(served, owner).send("Ask for a change").problem
    opened(served, owner).send("Ask for a change", "Too dear.")
    publish(fde, "plan", bakery.PLAN.replace("4,000", "3,000"))
    opened(served, baker).send("Ask for a change", "We need training.")
    publish(fde, "plan", bakery.PLAN.replace("4,000", "3,000").replace("excludes", "includes"))
    assert opened(served, owner).html.xpath("//ins/text()") == ["3,000", "includes"]
    assert opened(served, baker).html.xpath("//ins/text()") == ["includes"]


def test_an_old_page_cannot_stop_work_that_has_moved_on(fde, served):
    acme.reach(fde, "plan")
    publish(fde, "plan", acme.PLAN)
    page = opened(served, served.invite() + "approve/plan")
    acme.reach(fde, "prototype")
    refused = page.send("Ask for a change", "Make it blue.")
    assert refused.status == 409 and "Make it blue." in refused.text
    assert "rejected" not in fde("log", "acme").out


def test_a_double_tap_records_once(fde, served):
    at_the_manual_check(fde)
    link = served.invite()

    def twice(path, *sent, **more):
        page = opened(served, link + path)
        with ThreadPoolExecutor() as taps:
            pages = list(taps.map(lambda _: page.send(*sent, **more), range(2)))
        assert [(one.status, one.problem) for one in pages] == [(200, "")] * 2

    twice("checks/V2", "Sign off", "It reads well.", choose=["It worked"])
    twice("approve/verification", "Approve")
    twice("requests", "Send the request", "Make it blue.", files={"blue.png": bakery.picture()})
    log = fde("log", "acme").out
    assert [log.count(words) for words in ("V2", "approved the verification", "Make it blue.")] == [1, 1, 1]


def test_a_sign_off_is_of_the_code_that_was_shown(fde, served):
    at_the_manual_check(fde)
    page = opened(served, served.invite() + "checks/V2")
    (picture,) = page.html.xpath("//img/@src")
    assert served.http.get(served.url + picture).content == bakery.picture()
    fde.commit(spike="good, and changed")
    fde("verify", "acme")
    refused = page.send("Sign off", "It reads well.", choose=["It worked"])
    assert (refused.status, refused.typed, acme.statuses(fde)["V2"]) == (409, ["It reads well."], "pending")
    refused.send("Sign off", "It reads well.", choose=["It worked"])
    assert acme.statuses(fde)["V2"] == "passed"


def test_a_large_photo_is_shrunk_for_a_sign_off_and_another_large_file_is_refused(fde, served):
    at_the_manual_check(fde)
    page, photo = opened(served, served.invite() + "checks/V2"), BytesIO()
    Image.effect_noise((4000, 3000), 40).save(photo, "JPEG", quality=98)
    assert photo.tell() > limits.ARTIFACT_BYTES
    refused = page.send("Sign off", choose=["It worked"], files={"film.mov": bytes(limits.ARTIFACT_BYTES + 1)})
    assert refused.status == 413 and "The file “film.mov” is too large." in refused.problem
    home = page.send("Sign off", choose=["It worked"], files={"photo.jpeg": photo.getvalue()})
    assert len(home.follow("Checks").html.xpath("//img")) == 2


def test_a_rounds_plan_is_approved_on_the_front_page_with_the_design_that_changed(fde, served):
    acme.reach(fde, "retro")
    publish(fde, "retro", acme.RETRO)
    fde("change", "acme", "Print the list.")
    publish(fde, "architecture", acme.ARCHITECTURE.replace("### X1", "### N3: Print it\n- Serves: R2\n\n### X1"))
    publish(fde, "plan", acme.PLAN + "\n### M3: Print\n- Delivers: N3, R2\n- Accept: `test -f m3`\n\nIt costs 300.\n")
    home = opened(served, served.invite())
    added = " ".join(home.html.xpath("//ins/text()"))
    assert "It costs 300." in added and "Print it" in added
    assert "Your approval is recorded" in home.send("Approve").text
    fde("phase", "acme", "build")


def test_only_pictures_can_be_had_by_their_hash(fde, served):
    at_the_manual_check(fde)
    link = served.invite()
    uploads = {"page.html": b"<h1>Mine</h1>", "drawing.svg": b"<svg xmlns='http://www.w3.org/2000/svg'/>"}
    opened(served, link + "files").send("Send", files=uploads)
    opened(served, link + "checks/V2").send("Sign off", choose=["It worked"], files={"photo.png": b"<h1>Not one</h1>"})
    assert acme.statuses(fde)["V2"] == "passed"
    for data in (*uploads.values(), b"<h1>Not one</h1>", bakery.PLAN.encode()):
        assert served.http.get(f"{link}pictures/{blob_id(data)}").status_code == 404


def test_a_machine_with_only_the_store_gives_the_same_zip_and_runs_no_command(fde, other, tmp_path):
    ran = tmp_path / "ran"
    shop.built(fde, acme.PLAN.replace("grep -q good m1", f"grep -q good m1 && touch {ran}"), **{"spikes/try": "x"})
    fde("deliver", "acme")
    ran.unlink()
    with Served(other) as served:
        page = opened(served, served.invite()).follow("See the delivery")
        before = fde("log", "acme").out
        code = served.http.get(page.address("Download the software"))
        documents = ZipFile(BytesIO(served.http.get(page.address("Download the documents")).content))
    assert code.content == (fde.folder / "acme-delivery/acme.zip").read_bytes()
    assert code.headers["content-disposition"].startswith("attachment")
    assert {"acme-documents/README.md", "acme-documents/report.html"} <= set(documents.namelist())
    assert not ran.exists() and fde("log", "acme").out == before


def test_costs_transcripts_and_lessons_are_on_no_page_and_in_no_download(fde, served):
    acme.reach(fde, "build")
    scripted_claude(fde, cost=24.37)
    assert "73.11" in fde("run", "acme", "--worker", "claude").out
    fde("deliver", "acme")
    link = served.invite()
    texts = [served.http.get(link + path).text for path in ("", "report", "delivery", "requests", "checks")]
    address = opened(served, link + "delivery").address("Download the documents")
    with ZipFile(BytesIO(served.http.get(address).content)) as documents:
        texts += [documents.read(name).decode() for name in documents.namelist()]
    for private in ("73.11", "24.37", "The key is", "Ask for the data first"):
        assert private not in "".join(texts)


def test_accepting_holds_for_the_delivery_that_was_shown(fde, served):
    shop.built(fde)
    fde("deliver", "acme")
    page = opened(served, served.invite() + "delivery")
    fde.commit(m2="good, and better")
    fde("verify", "acme")
    fde("deliver", "acme")
    assert served.http.get(page.address("Download the software")).status_code == 404
    refused = page.send("Accept the delivery")
    assert refused.status == 409 and "We delivered a new version" in refused.problem
    home = refused.send("Ask for a change", "The total is wrong.")
    assert "The total is wrong. We have not delivered a new version yet." in home.text


def test_the_front_page_lists_what_is_unproven_once(fde, served):
    shop.built(fde)
    fde("deliver", "acme")
    home = opened(served, served.invite())
    assert home.text.count("There is no runbook") == 1 and "what changed and what was checked." in home.text
    assert home.send("Accept the delivery").text.count("There is no runbook") == 1


def test_the_next_step_names_the_link_of_a_client_who_has_one(fde, served):
    acme.reach(fde, "architecture")
    publish(fde, "architecture", acme.ARCHITECTURE)
    assert "their link" not in fde("status", "acme").out
    served.invite()
    assert "That falls to the client. They can do it through their link" in fde("status", "acme").out


def test_the_next_step_is_the_acceptance_until_the_client_gives_it(fde, served):
    acme.reach(fde, "retro")
    publish(fde, "retro", acme.RETRO)
    fde("deliver", "acme")
    said = fde("next", "acme").out
    assert "has yet to accept the delivery" in said and "approve acme delivery --by NAME" in said
    opened(served, served.invite()).send("Accept the delivery")
    assert fde("next", "acme").out == "The engagement is complete.\n"


def test_a_request_starts_no_work_and_stays_visible_with_what_became_of_it(fde, served):
    acme.reach(fde, "retro")
    publish(fde, "retro", acme.RETRO)
    link = served.invite() + "requests"
    page = opened(served, link).send("Send the request", "Make it blue.", files={"blue.png": bakery.picture()})
    assert "not started" in page.text and fde.json("run", "acme")["phase"] == "retro"
    fde("change", "acme", "--withdraw", "R2", "It is blue already.")
    assert "Make it blue. It was withdrawn: It is blue already." in opened(served, link).text


def test_markup_in_every_field_stays_text(fde, served):
    def marked(place):
        return f'</textarea></title><marquee title="{place}">{{{{ 7*7 }}}} \'&amp;'

    def holds(page, *places):
        assert page.html.xpath("//marquee | //script") == []
        assert [place for place in places if marked(place) not in page.text] == []
        return page

    brief = acme.BRIEF.replace("Staff have phones", marked("assumption").replace("&amp;", "&"))
    fde("init", "acme", "--title", marked("title"), "--idea", marked("quote"))
    acme.reach(fde, "interview", brief=brief)
    link = served.invite(name=marked("name"))

    def at(path, *places):
        return holds(opened(served, link + path), "title", "name", *places)

    key = "AKIA" + "Q7RW" * 4
    assert holds(at("questions").send("Save and continue", marked("kept"), key), "kept").typed[0] == marked("kept")
    at("questions").send("Save and continue", marked("answer"))
    at("assumptions").send("Save", marked("why"), choose=["No, it"])
    fde("answer", "acme", "--propose", fde.write("../proposals.md", f"### T2\n- Quote: {marked('quote')}\n"))
    at("heard", "quote").send("Save", marked("correction"))
    name = "<marquee>.txt"
    assert name in holds(at("files").send("Send", marked("note"), files={name: b"Hello."})).text
    acme.reach(fde, "architecture")
    publish(fde, "architecture", bakery.ARCHITECTURE.replace("six in the evening", marked("guess")))
    at("guesses", "guess").send("Save", marked("doubt"), choose=["I do not know"])
    at("approve/architecture").send("Ask for a change", marked("reason"))
    publish(fde, "architecture", bakery.ARCHITECTURE.replace("six in the evening", marked("changed")))
    at("approve/architecture", "reason").send("Approve", marked("approval"))
    at("guesses").send("Save", choose=["Yes"])
    acme.reach(fde, "prototype", architecture=acme.ARCHITECTURE, plan=bakery.PLAN.replace("aloud", marked("manual")))
    bakery.prototyped(fde)
    at("checks/V2", "manual").send("Sign off", marked("seen"), choose=["It worked"], files={name: bakery.picture()})
    at("checks", "seen")
    fde("deliver", "acme")
    at("delivery").send("Ask for a change", marked("wrong"))
    at("delivery", "wrong")
    at("requests").send("Send the request", marked("request"))
    at("requests", "request", "reason", "wrong")
    for path in ("", "report"):
        at(path, "answer", "why", "correction", "reason", "wrong", "request")
