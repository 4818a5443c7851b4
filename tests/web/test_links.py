"""Who a link lets in, and where its token never goes."""

import json
import re

import pytest

from tests import acme
from tests.web.served import Served


def token_of(link):
    return link.split("/")[-2]


def all_files(*folders):
    return b"\n".join(file.read_bytes() for folder in folders for file in folder.rglob("*") if file.is_file())


@pytest.fixture
def link(fde, served):
    acme.reach(fde, "interview")
    return served.invite()


def test_a_link_opens_until_it_is_revoked(fde, served, link):
    page = served.http.get(link.rstrip("/"))
    assert page.status_code == 200 and "Acme Orders" in page.text
    assert page.headers["referrer-policy"] == "no-referrer" and page.headers["cache-control"] == "no-store"
    policy = page.headers["content-security-policy"]
    assert "default-src 'none'" in policy and "frame-ancestors 'none'" in policy and "unsafe" not in policy

    wrong = link[:-2] + ("0" if link[-2] != "0" else "1") + "/"
    refusals = [served.http.get(url) for url in (wrong, link.replace("/acme/", "/nobody/"), link[:-9], served.url)]
    assert {(answer.status_code, answer.text) for answer in refusals} == {(404, refusals[0].text)}
    assert "Acme" not in refusals[0].text and refusals[0].headers["referrer-policy"] == "no-referrer"

    assert len(fde.json("invite", "acme", "--name", " the OWNER", "--revoke")["revoked"]) == 1
    closed = served.http.get(link)
    assert closed.status_code == 410 and "withdrawn" in closed.text and "Acme" not in closed.text


@pytest.mark.slow
def test_revoking_ends_all_of_one_persons_links_and_nobody_elses(fde, served, link):
    second, anothers = served.invite(), served.invite("acme", "The clerk")
    assert "The clerk, The owner" in fde.error("invite", "acme", "--name", "Owner", "--revoke")["hint"]
    fde("invite", "acme", "--name", "The owner", "--revoke")
    assert fde.json("invite", "acme", "--name", "The owner", "--revoke")["revoked"] == []
    links = (link, second, anothers, served.invite())
    assert [served.http.get(one).status_code for one in links] == [410, 410, 200, 200]


@pytest.mark.slow
def test_an_expired_link_opens_nothing(served, link):
    expired = served.http.get(served.invite("acme", "The clerk", "--days", "1e-9"))
    assert expired.status_code == 410 and "expired" in expired.text and "Acme" not in expired.text


@pytest.mark.slow
def test_a_link_opens_only_under_its_own_host(fde, served, link):
    made = fde.json("invite", "acme", "--name", "The clerk", "--url", "https://Pages.example.com/")["url"]
    outside = made.replace("https://Pages.example.com", served.url)

    def status(url, host):
        return served.http.get(url, headers={"Host": host}).status_code

    assert [status(outside, "pages.example.com"), status(outside, "localhost:1")] == [200, 200]
    assert {status(link, host) for host in ("pages.example.com", "127.0.0.1.example.com", "[")} == {400}
    with Served(fde, "--allow-host", "Moved.example.com:8443") as moved:
        assert status(link.replace(served.url, moved.url), "moved.example.com") == 200


@pytest.mark.slow
def test_the_token_is_kept_nowhere(fde, served, link):
    served.http.get(link)
    served.http.get(link + "no/such/page")
    assert fde.error("decide", "acme", f"I sent {link}")["code"] == "secret"
    assert fde.error("add", "acme", fde.write("../reply.txt", f"> {link}\nThanks."))["code"] == "secret"
    fde("park", "acme", "--next", "Wait for the answers.")
    told = fde("log", "acme").all + fde("resume", "acme").all
    served.stop()
    secret = token_of(link).removeprefix("fdelink_")
    assert "invited The owner" in told and secret not in told + served.log
    assert secret.encode() not in all_files(fde.store, fde.home, fde.folder)


@pytest.mark.slow
def test_a_link_works_on_another_machines_server_after_a_copy(fde, other, served, link):
    revoked = served.invite("acme", "The clerk")
    fde("invite", "acme", "--name", "The clerk", "--revoke")
    fde("copy", "acme", "--to", other.root / "copy")
    with Served(other, "--store", other.root / "copy") as theirs:
        statuses = [theirs.http.get(one.replace(served.url, theirs.url)).status_code for one in (link, revoked)]
    assert statuses == [200, 410]


@pytest.mark.slow
def test_on_fulcra_a_revocation_acts_although_listings_lag(fde, other, account):
    fde("init", "acme", "--idea", "Count the orders.")
    with Served(other) as served:
        link = fde.json("invite", "acme", "--name", "The owner", "--url", served.url)["url"]
        account.faults.always(503)
        assert served.http.get(link).status_code == 503
        account.faults.clear()
        account.files.freeze_listings()
        note = served.hidden(link + "files") | {"words-note": "We open at six."}
        served.http.post(link + "files", data=note).raise_for_status()
        assert "The owner" in next(line for line in fde("log", "acme").out.splitlines() if "note.txt" in line)
        fde("invite", "acme", "--name", "The owner", "--revoke")
        assert served.http.get(link).status_code == 410


@pytest.mark.slow
def test_no_link_opens_while_an_event_that_may_be_its_revocation_is_damaged(fde, served, link):
    fde("invite", "acme", "--name", "The owner", "--revoke")
    max((fde.store / "fde/journals/acme/events").iterdir()).write_text("{}")
    answer = served.http.get(link)
    assert answer.status_code == 503 and str(fde.store) not in answer.text
    served.stop()
    assert "cannot be read whole" in served.log and served.process.returncode == 0


@pytest.mark.parametrize(
    "flags",
    [
        ("--url", "pages.example.com"),
        ("--url", "https://pages.example.com/acme"),
        ("--url", "https://me@pages.example.com"),
        ("--days", "0"),
        ("--days", "nan"),
        ("--name", " "),
        ("--overview",),
    ],
)
def test_a_link_that_could_not_work_is_not_made(fde, flags):
    assert fde.error("invite", "acme", "--name", "The owner", *flags, code=2)["code"] == "usage"


def test_a_worker_cannot_invite(fde):
    for target in ("acme", "--overview"):
        assert fde.error("invite", target, "--name", "Me", FDE_TASK="task.json")["code"] == "worker-forbidden"


@pytest.mark.slow
def test_a_port_in_use_is_named(fde, served):
    error = fde.error("serve", "--port", served.port)
    assert error["code"] == "cannot-listen" and str(served.port) in error["message"]


@pytest.mark.slow
def test_the_overview_shows_who_waits_and_what_went_wrong(fde, served):
    acme.reach(fde, "architecture")
    acme.put(fde, "architecture", acme.ARCHITECTURE)
    fde("reject", "acme", "architecture", "--by", "The owner", "--reason", "Too <b>dear</b>")
    fde("init", "beta", "--title", "<i>Beta</i>", "--idea", "Something else.")
    card = fde.store / "fde/index/beta.json"
    card.write_text(json.dumps(json.loads(card.read_text()) | {"waiting_since": "2020-01-01T00:00:00Z"}))
    assert re.fullmatch(r"\d{4} days", fde.json("list")[1]["age"])

    overview, clients = served.invite("--overview", "Ada"), served.invite()
    acmes, betas = served.http.get(overview).text.split("<tr>")[2:]
    assert "The owner rejected the architecture: Too &lt;b&gt;dear&lt;/b&gt;" in acmes
    assert "&lt;i&gt;Beta" in betas and "write the brief" in betas and re.search(r"\d{4} days", betas)
    assert token_of(overview).encode() not in all_files(fde.store)

    swapped = [overview.replace(token_of(overview), token_of(clients)), f"{served.url}/c/acme/{token_of(overview)}/"]
    assert [served.http.get(url).status_code for url in swapped] == [404, 404]
    assert served.http.get(overview, headers={"Host": "example.com"}).status_code == 400
    assert served.http.get(served.invite("--overview", "Bo", "--days", "1e-9")).status_code == 410
    fde("invite", "--overview", "--name", "Ada", "--revoke")
    assert served.http.get(overview).status_code == 404


def test_a_card_from_the_first_release_is_made_again_for_its_age(fde):
    acme.reach(fde, "intake")
    card = fde.store / "fde/index/acme.json"
    card.write_text(re.sub(r'"waiting_since":"[^"]*",', "", card.read_text()))
    assert re.fullmatch(r"\d+ min", fde.json("list")[0]["age"])
