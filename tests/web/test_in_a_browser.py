"""A whole engagement from a phone. `browser.Client` checks each page's width, pictures and accessibility."""

from zipfile import ZipFile

import pytest

from tests import acme
from tests.delivery import shop
from tests.web import bakery
from tests.web.browser import chromium

CALL = "Ann: We take about forty orders on a Friday.\nBo: Nobody here has a phone at the counter.\n"
PROPOSALS = (
    "### T1\n- Quote: We take about forty orders on a Friday.\n- Answer: Forty orders a day are counted.\n\n"
    "### A1\n- Quote: Nobody here has a phone at the counter.\n- Verdict: killed\n"
)


@pytest.mark.slow
@pytest.mark.parametrize("javascript", [True, False], ids=["with-axe", "javascript-off"])
def test_a_client_goes_from_the_first_question_to_an_accepted_delivery_and_a_request(fde, served, javascript):
    with chromium(javascript) as client:
        acme.reach(fde, "interview")
        link = served.invite()
        interview(fde, client, link)
        design(fde, client, link)
        plan_and_prototype(fde, client, link)
        delivery(fde, client, link)
        request(fde, client, link)


def interview(fde, client, link):
    fde("add", "acme", fde.write("../call.txt", CALL))
    fde("answer", "acme", "--propose", fde.write("../proposals.md", PROPOSALS))
    client.open(link)
    client.follow("Answer the questions")
    client.attach("orders.csv", b"bread,count\nrye,14\n")
    for questions in (3, 3, 2):
        for place in range(questions):
            client.type("It is all on paper today.", place)
        client.press("Save and continue")
    client.choose("Not sure", group=1)
    client.press("Save")
    client.scroll_by("Check what we heard")
    client.type("Forty on a Friday, and ten on other days.")
    client.choose("Yes, that is right", group=1)
    client.press("Save")
    assert "Forty on a Friday, and ten on other days." in client.text
    client.follow("Send files")
    client.attach("counter.png", bakery.picture("The counter"))
    client.press("Send")
    assert "counter.png" in client.text and "orders.csv" in client.text
    fde("phase", "acme", "architecture")


def design(fde, client, link):
    fde("run", "acme", "--worker", acme.worker(fde, architecture='echo "Which tablet is it?" > "$QUESTION"'))
    client.open(link)
    client.type("The grey one by the till.")
    client.press("Send the answer")
    acme.put(fde, "architecture", bakery.ARCHITECTURE)
    fde("sync", "acme", "push")
    client.open(link)
    client.choose("Yes, that is right")
    client.press("Save")
    client.scroll_by("Read and approve")
    client.type("Twelve a month is too much.")
    client.press("Ask for a change")
    acme.put(fde, "architecture", bakery.ARCHITECTURE.replace("12 euros", "5 euros"))
    fde("sync", "acme", "push")
    client.open(link)
    assert (client.page.inner_text("del").strip(), client.page.inner_text("ins").strip()) == ("12", "5")
    client.press("Approve")
    fde("phase", "acme", "plan")


def plan_and_prototype(fde, client, link):
    acme.put(fde, "plan", bakery.PLAN)
    fde("sync", "acme", "push")
    client.open(link)
    client.follow("Read and approve")
    assert "The price is 4,000 euros, and excludes training." in client.text
    client.press("Approve")
    fde("phase", "acme", "prototype")
    fde("trust", "acme", "--yes")
    bakery.prototyped(fde)
    client.open(link)
    client.follow("Checks")
    client.follow("Say how it went")
    assert client.page.locator("img").count() == 1
    client.choose("It did not work")
    client.press("Sign off")
    assert "Please write what went wrong." in client.text
    client.choose("It worked")
    client.attach("tablet.png", bakery.picture("On the tablet"))
    client.press("Sign off")
    client.follow("Read and approve")
    client.press("Approve")
    fde("phase", "acme", "build")


def delivery(fde, client, link):
    acme.reach(fde, "retro")
    acme.put(fde, "retro", acme.RETRO)
    fde.write("fde/acme/runbook.md", shop.RUNBOOK)
    fde("deliver", "acme")
    client.open(link)
    client.follow("Delivery")
    with ZipFile(client.download("Download the software")) as code:
        assert code.read("acme/m2") == b"good"
    client.press("Accept the delivery")
    assert "The owner accepted the delivery." in client.text
    assert fde.json("status", "acme")["complete"]
    client.follow("The full report, with the technical details")


def request(fde, client, link):
    client.open(link)
    client.follow("Ask for a change or report a bug")
    client.type("Add a column for gluten-free orders.")
    client.attach("wish.png", bakery.picture("Like this"))
    client.press("Send the request")
    assert "Add a column for gluten-free orders." in client.text and "not started" in client.text
    assert fde.json("status", "acme")["phase"] == "retro"
    client.open(link)
