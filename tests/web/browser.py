"""A client in headless Chromium, at a phone's width, who uses the keyboard alone."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

PHONE, DESKTOP = {"width": 390, "height": 844}, {"width": 1280, "height": 800}
_FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@contextmanager
def chromium(javascript):
    """With JavaScript on, axe-core looks at every page. FDE_TEST_SCREENSHOTS names a folder for pictures of them."""
    playwright = pytest.importorskip("playwright.sync_api", reason="playwright is not installed")
    program, axe = shutil.which("chromium"), os.environ.get("FDE_TEST_AXE", "")
    if not program:
        pytest.skip("chromium is not on PATH")
    if javascript and not axe:
        pytest.skip("FDE_TEST_AXE does not name axe-core's axe.min.js")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=_FLAGS)
        page = browser.new_context(viewport=PHONE, java_script_enabled=javascript).new_page()
        page.set_default_timeout(20_000)
        yield Client(page, Path(axe).read_text() if javascript else None)
        browser.close()


class Client:
    def __init__(self, page, axe):
        self.page, self._axe = page, axe
        self._pages_seen = 0
        self._blocked = []  # What the content policy refused.
        page.on("console", lambda said: "Content Security Policy" in said.text and self._blocked.append(said.text))

    @property
    def text(self):
        return self.page.inner_text("body")

    def open(self, url):
        self.page.goto(url)
        self._look()

    def follow(self, name):
        self._go(self.page.get_by_role("link", name=name, exact=True).first)

    def scroll_by(self, name):
        """Follow a link to the form further down the page."""
        self._tab_to(self.page.get_by_role("link", name=name, exact=True))
        self.page.keyboard.press("Enter")
        self.page.wait_for_url("**#now")

    def press(self, name):
        self._go(self.page.get_by_role("button", name=name, exact=True))

    def type(self, text, place=0):
        self._tab_to(self.page.get_by_role("textbox").nth(place))
        self.page.keyboard.insert_text(text)

    def choose(self, name, group=0):
        radios = self.page.get_by_role("group").nth(group).get_by_role("radio")
        wanted = self.page.get_by_role("group").nth(group).get_by_label(name)
        checked = radios.and_(self.page.locator(":checked"))
        self._tab_to(checked if checked.count() else radios.first)
        self.page.keyboard.press("Space")
        for _ in range(radios.count()):
            if not wanted.is_checked():
                self.page.keyboard.press("ArrowDown")
        assert wanted.is_checked()

    def attach(self, name, data):
        self._tab_to(self.page.locator("input[type=file]"))
        self.page.set_input_files("input[type=file]", {"name": name, "mimeType": "text/plain", "buffer": data})

    def download(self, name):
        self._tab_to(self.page.get_by_role("link", name=name))
        with self.page.expect_download() as started:
            self.page.keyboard.press("Enter")
        return started.value.path()

    def _go(self, target):
        self._tab_to(target)
        with self.page.expect_navigation():
            self.page.keyboard.press("Enter")
        self._look()

    def _tab_to(self, target):
        element = target.element_handle()
        for _ in range(60):
            if element.evaluate("element => element === document.activeElement"):
                return
            self.page.keyboard.press("Tab")
        pytest.fail(f"The Tab key does not reach {target}")

    def _look(self):
        page = self.page
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], page.title()
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)"), page.title()
        assert self._blocked == []
        if self._axe:
            page.evaluate(self._axe)
            found = page.evaluate("axe.run()")["violations"]
            grave = [one for one in found if one["impact"] in ("serious", "critical")]
            assert [(one["id"], one["nodes"][0]["html"]) for one in grave] == [], page.title()
        if folder := os.environ.get("FDE_TEST_SCREENSHOTS"):
            self._pages_seen += 1
            stem = Path(folder, f"{self._pages_seen:02}")
            page.screenshot(path=f"{stem}-phone.png", full_page=True)
            page.pdf(path=f"{stem}-print.pdf", format="A4")
            page.set_viewport_size(DESKTOP)
            page.screenshot(path=f"{stem}-desktop.png", full_page=True)
            page.set_viewport_size(PHONE)
