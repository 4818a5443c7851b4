"""What every post passes through, whichever page it is for."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from fde_engine import limits
from fde_engine.hashing import blob_id
from tests import acme
from tests.intake.files import blank_png

pytestmark = pytest.mark.slow
TYPED = "We count them by hand, on <Fridays>."
KEPT = "We count them by hand, on &lt;Fridays&gt;."


@pytest.fixture
def link(fde, served):
    acme.reach(fde, "interview")
    return served.invite()


def events(fde):
    return len(list((fde.store / "fde/journals/acme/events").iterdir()))


def send(served, link, files, note=TYPED):
    return served.http.post(link + "files", data=served.hidden(link + "files") | {"words-note": note}, files=files)


def test_a_restart_between_two_answers_loses_neither_and_repeats_neither(fde, served, link):
    first = served.answers(link, "The first answer.")
    served.http.post(link + "questions", data=first).raise_for_status()
    second = served.answers(link, "The second answer.")
    served.restart()
    before = events(fde)
    served.http.post(link + "questions", data=first).raise_for_status()
    assert events(fde) == before
    served.http.post(link + "questions", data=second).raise_for_status()
    findings = (fde.store / "fde/engagements/acme/interview/findings.md").read_text()
    assert (findings.count("The first answer."), findings.count("The second answer.")) == (1, 1)


def test_a_double_tap_records_once_and_an_edited_form_again(fde, served, link):
    fields, before = served.answers(link, TYPED), events(fde)
    with ThreadPoolExecutor(4) as pool:
        taps = list(pool.map(lambda _: served.http.post(link + "questions", data=fields), range(4)))
    assert len({(tap.status_code, tap.url) for tap in taps}) == 1 and events(fde) == before + 1
    served.http.post(link + "questions", data=fields | {f"words-{fields['key']}": "And on Mondays."})
    assert events(fde) == before + 2


def test_a_post_from_another_site_records_nothing(fde, served, link):
    fields, anothers = served.answers(link, TYPED), served.answers(served.invite("acme", "The clerk"), TYPED)
    before = events(fde)
    attempts = [
        (fields, {"Origin": "https://example.com"}),
        (fields, {"Origin": "http://127.0.0.1:1"}),
        (fields, {"Origin": "null", "Sec-Fetch-Site": "cross-site"}),
        (fields, {"Sec-Fetch-Site": "same-site"}),
        (fields | {"form-key": "é"}, {}),
        (anothers, {}),
        ({}, {}),
    ]
    statuses = {served.http.post(link + "questions", data=data, headers=sent).status_code for data, sent in attempts}
    assert statuses == {403} and events(fde) == before
    served.http.post(link + "questions", data=fields, headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"})
    assert events(fde) == before + 1


def test_an_oversized_upload_is_refused_and_what_was_typed_comes_back(fde, served, link):
    before = events(fde)
    key = served.hidden(link + "files")["form-key"]
    video = ("files", ("video.mp4", bytes(limits.POST_BYTES + 1)))
    typed_after_it = [video, ("form-key", (None, key)), ("words-note", (None, TYPED))]
    too_many = [("files", (f"{number}.txt", b"A line.")) for number in range(limits.POST_FILES + 1)]
    answers = [
        served.http.post(link + "files", files=typed_after_it),
        send(served, link, too_many),
        send(served, link, None, TYPED + "x" * limits.POST_TEXT_BYTES),
    ]
    assert [(answer.status_code, KEPT in answer.text) for answer in answers] == [(413, True)] * 3
    assert send(served, link, None, "x" * 20 * limits.POST_TEXT_BYTES).status_code == 413
    assert events(fde) == before


def test_an_upload_passes_the_guard_and_the_limits_of_intake(fde, served, link):
    before = events(fde)
    uploads = {".env": b"COLOUR=red\n", "mail.txt": f"See {link}".encode(), "huge.png": blank_png(9_000, 9_000)}
    answers = [send(served, link, {"files": upload}) for upload in uploads.items()]
    assert [(answer.status_code, KEPT in answer.text) for answer in answers] == [(422, True), (422, True), (413, True)]
    assert events(fde) == before


def test_an_upload_stays_in_its_engagement_and_never_comes_back_as_a_page(fde, served, link):
    page, photo = b"<html><p>Opening hours</p><script>alert(1)</script></html>", blank_png(40, 40)
    uploads = [("files", ("../../../hours.html", page)), ("files", ("C:\\photos\\till.png", photo))]
    send(served, link, uploads).raise_for_status()
    stored = {file.name for file in (fde.store / "fde/engagements/acme").rglob("*")}
    assert {"hours.html", "till.png"} <= stored
    assert served.http.get(f"{link}pictures/{blob_id(page)}").status_code == 404
    shown = served.http.get(f"{link}pictures/{blob_id(photo)}")
    assert (shown.headers["content-type"], shown.headers["x-content-type-options"]) == ("image/png", "nosniff")

    fde("init", "beta", "--idea", "Something else.")
    betas, before = served.invite("beta"), events(fde)
    on_acme = betas.replace("/beta/", "/acme/")
    picture = f"pictures/{blob_id(photo)}"
    urls = [on_acme, on_acme + "report", on_acme + picture, betas + picture, f"{betas}..%2F..%2Facme/"]
    assert {served.http.get(url).status_code for url in urls} == {404}
    fields = served.hidden(betas + "files") | {"words-note": TYPED}
    assert served.http.post(on_acme + "files", data=fields).status_code == 404 and events(fde) == before


def test_a_post_on_a_link_that_was_revoked_meanwhile_is_given_back(fde, served, link):
    fields = served.answers(link, TYPED)
    fde("invite", "acme", "--name", "The owner", "--revoke")
    before = events(fde)
    answer = served.http.post(link + "questions", data=fields)
    assert answer.status_code == 410 and KEPT in answer.text and "Acme" not in answer.text
    assert events(fde) == before


def test_a_post_that_the_store_fails_is_given_back_and_can_be_sent_again(fde, served, link):
    fields, before = served.answers(link, TYPED), events(fde)
    lock = fde.store / "fde/.locks/acme.lock"
    lock.unlink(missing_ok=True)
    lock.mkdir()
    failed = served.http.post(link + "questions", data=fields)
    assert failed.status_code == 503 and KEPT in failed.text and str(fde.store) not in failed.text
    lock.rmdir()
    served.http.post(link + "questions", data=fields).raise_for_status()
    assert events(fde) == before + 1


def test_too_many_posts_hold_up_that_link_alone(fde, served, link):
    anothers, fields = served.invite("acme", "The clerk"), served.answers(link, TYPED)
    for _ in range(limits.POSTS_A_MINUTE):
        assert served.http.post(link + "questions", data=fields, follow_redirects=False).status_code == 303
    refused = served.http.post(link + "questions", data=fields)
    assert refused.status_code == 429 and KEPT in refused.text
    assert served.http.post(anothers + "questions", data=served.answers(anothers, TYPED)).status_code == 200


def test_a_post_that_is_no_form_is_refused(served, link):
    for kind, body in [("multipart/form-data", b"x"), ("multipart/form-data; boundary=b", b"\xff"), ("", b"\xff=%ff")]:
        assert served.http.post(link + "files", content=body, headers={"Content-Type": kind}).status_code in (400, 403)
