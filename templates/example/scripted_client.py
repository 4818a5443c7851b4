"""A SCRIPT in the invented client's place. It opens their link, and fills in the real pages as a browser would."""

import sys

import httpx
from lxml import html

NAME = "The example client"
ONE_ACCOUNT = "The shed keeps one account. Members are known by number, and will not sign up."
THE_LAPTOP = "The old laptop, on Saturdays. It has Python, and nobody may install anything else."
# Each answer, by some words of its question. On Fulcra, the same two things are asked in other words.
ANSWERS = {
    "another person's data": ONE_ACCOUNT,
    "kept in Fulcra": ONE_ACCOUNT,
    "Where will this run": THE_LAPTOP,
    "Which machine will run this": THE_LAPTOP,
}
REQUEST = "Show the committee which tools are borrowed most"


class Client:
    """Each method sends one page's form, and returns what was done, in words."""

    def __init__(self, link: str) -> None:
        self.link = link.rstrip("/")
        # A proxy that the environment names must not be sent the link.
        self.browser = httpx.Client(follow_redirects=True, trust_env=False, timeout=120)

    def confirm_what_was_heard(self) -> str:
        form = self._open("heard")
        boxes = form.xpath(".//input[@value='right']")
        self._send(form, {box.name: box.get("value") for box in boxes})
        return f"confirms {len(boxes)} answers from the call, such as “{form.xpath('.//blockquote')[-1].text}”"

    def answer_questions(self) -> str:
        form = self._open("questions")
        typed = {
            label.get("for"): answer
            for label in form.iter("label")
            for words, answer in ANSWERS.items()
            if words in label.text_content()
        }
        self._send(form, typed)
        return f"answers {len(typed)} questions that the call left open"

    def doubt_the_assumption(self) -> str:
        form = self._open("assumptions")
        (box,) = form.xpath(".//input[@value='unsure']")
        self._send(form, {box.name: box.get("value")})
        return f"is not sure that “{form.findtext('.//legend')}”, and asks for a test"

    def approve(self, page: str) -> str:
        form = self._open(page)
        (button,) = form.xpath(".//button[@value='approve']")
        self._send(form, {button.get("name"): button.get("value")})
        return f"opens /{page}, and presses “{button.text}”"

    def ask_for_a_change(self) -> str:
        self._send(self._open("requests"), {"words-request": REQUEST})
        return f"asks for a change: “{REQUEST}”"

    def _open(self, page: str) -> html.FormElement:
        forms = _read(self.browser.get(f"{self.link}/{page}")).forms
        if not forms:
            sys.exit(f"The demo stops here, since the client's page /{page} has no form. See demo.log.")
        return forms[0]

    def _send(self, form: html.FormElement, typed: dict[str, str]) -> None:
        fields: dict[str, list[str]] = {}
        for name, value in form.form_values():
            fields.setdefault(name, []).append(value)
        _read(self.browser.post(form.action, data=fields | typed))


def _read(response: httpx.Response) -> html.HtmlElement:
    page = html.fromstring(response.text, base_url=str(response.url))
    if not response.is_success:
        sys.exit(f"The client's page was refused: {' '.join(page.body.text_content().split())}")
    return page
