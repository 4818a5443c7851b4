from html.parser import HTMLParser

import pytest

from tests import acme
from tests.acme import put, reach

HOSTILE = (
    "<script>alert(1)</script> [a](javascript:alert(2)) ![b](http://127.0.0.1:9/b.png) <img src=//127.0.0.1:9/c> "
    "<javascript:alert(3)> {{ 7 * 7 }} {% raw %} </title></style>"
)
OURS = {
    *("html", "head", "meta", "title", "style", "body", "header", "nav", "section", "article", "footer", "a", "div"),
    *("h1", "h2", "h3", "p", "span", "strong", "em", "ol", "ul", "li", "dl", "dt", "dd", "time", "blockquote", "pre"),
    *("code", "table", "thead", "tbody", "tr", "th", "td", "svg", "g", "path", "rect", "text"),
    *("main", "figure", "figcaption", "h4", "h5"),
}


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.parts, self.section = [], {}, "top"
        self.feed(str(html))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))
        self.section = dict(attributes).get(
            "id", "style" if tag == "style" else "top" if tag == "body" else self.section
        )

    def handle_data(self, data):
        self.parts[self.section] = self.parts.get(self.section, "") + data

    def __getitem__(self, section):
        return " ".join(self.parts[section].split())


def report(fde, *slug):
    fde("report", *slug, "--output", "out/page.html")
    return Page(fde.read("out/page.html"))


def test_it_opens_with_what_is_needed_from_the_client(fde):
    reach(fde, "intake")
    assert "Nothing for now. The next step is ours." in report(fde, "acme")["top"]
    reach(fde, "interview")
    top = report(fde, "acme")["top"]
    assert "Answer 8 questions" in top and "Tell us whether these are true Staff have phones" in top
    reach(fde, "architecture")
    put(fde, "architecture", acme.ARCHITECTURE + "\nGuess: One till is enough.\n")
    fde("sync", "acme", "push")
    top = report(fde, "acme")["top"]
    assert "Read the design, and approve" in top and "guessed right One till is enough." in top
    reach(fde, "plan")
    put(fde, "plan", acme.PLAN)
    fde("sync", "acme", "push")
    page = report(fde, "acme")
    assert "The next step is ours." in page["top"] and "we can approve this ourselves" in page["top"]
    assert "A1 Staff have phonesdoes not hold" in page["assumptions"]
    assert "$ grep -q good spike" in page["checks"] and "$ grep -q good m2" in page["milestones"]


@pytest.mark.slow
def test_all_that_people_and_commands_wrote_stays_text_and_nothing_is_loaded(fde):
    def spoil(text):
        return "\n".join(f"{line} {HOSTILE}" if line.startswith("###") else line for line in text.split("\n"))

    fde("init", "acme", "--title", HOSTILE, "--idea", "Count orders.")
    reach(fde, "interview", brief=spoil(acme.BRIEF))
    fde("answer", "acme", "A2", HOSTILE, "--parks", "A2")
    fde("decide", "acme", HOSTILE, FDE_AGENT=HOSTILE)
    design = f"{spoil(acme.ARCHITECTURE)}\n{HOSTILE}\n\n"
    design += "<div onclick=x>\n\n[c]: javascript:x\n\n| a |\n|---|\n| **b** [c] |\n"
    reach(
        fde, "prototype", architecture=design, plan=spoil(acme.PLAN.replace("grep -q good spike", "cat spike; false"))
    )
    fde.commit(spike=HOSTILE)
    fde("verify", "acme", code=1)
    fde("phase", "acme", "plan", "--reason", HOSTILE)
    fde("phase", "acme", "prototype")
    fde("approve", "acme", "verification", "--by", HOSTILE)
    fde("phase", "acme", "build", "--waive", HOSTILE, "--waive-item", "V1")

    page = report(fde, "acme")
    for section in ("top", "timeline", "goals", "assumptions", "decisions", "architecture", "trace", "milestones"):
        assert HOSTILE in page[section], section
    assert f"$ cat spike; false {HOSTILE}" in page["checks"] and f"The reason given: {HOSTILE}" in page["waivers"]
    assert (
        page["architecture"].count(HOSTILE) == 3 and page["product"].count(HOSTILE) == 3 and ("strong", {}) in page.tags
    )
    for shown in (page, report(fde)):
        assert {tag for tag, _ in shown.tags} <= OURS
        assert not any(name.startswith("on") or name == "src" for _, given in shown.tags for name in given)
        assert all(given["href"].startswith("#") for _, given in shown.tags if "href" in given)
        assert "url(" not in shown["style"] and "@import" not in shown["style"]


def test_with_no_slug_it_shows_every_engagement_and_names_one_that_cannot_be_read(fde, store):
    assert "None yet" in report(fde)["top"]
    fde("init", "aaa", "--title", "First by name")
    reach(fde, "interview")
    (store / "fde/engagements/broken").mkdir()
    (store / "fde/engagements/broken/engagement.md").write_text("No frontmatter.")
    text = report(fde)["top"]
    assert text.index("Acme Orderswaiting on client") < text.index("First by namewaiting on engineer")
    assert "broken could not be read" in text


@pytest.mark.slow
def test_the_file_has_a_default_name_and_a_folder_is_refused(fde):
    reach(fde, "intake")
    assert fde.json("report", "acme")["path"] == str(fde.folder / "acme-report.html")
    assert fde("report", "acme", "-o", "-").out == fde.read("acme-report.html")
    assert "is a folder" in fde.error("report", "acme", "--output", ".", code=2)["message"]
    reach(fde, "build")  # A report left in the repo is no uncommitted code.


@pytest.mark.slow
def test_a_waived_manual_check_is_still_asked_for_and_a_late_edit_is_warned_of(fde):
    reach(fde, "prototype", plan=acme.PLAN.replace("Run: `test -f spike`", "Manual: watch it start"))
    fde.commit(spike="good")
    fde("verify", "acme")
    fde("approve", "acme", "verification", "--by", "Client", "--note", "Whole euros only")
    fde("phase", "acme", "build", "--waive", "She is away", "--waive-item", "V2")
    assert "Client said: Whole euros only" in fde("next", "acme").out
    reach(fde, "retro")
    fde("report", "acme")
    page = fde.read("acme-report.html")
    assert "When you can, try this: It runs in the shop" in page and "Data mode" not in page
    put(fde, "brief", acme.BRIEF + "More.\n")
    fde("sync", "acme", "push")
    assert "the brief changed since" in fde("status", "acme").out
