"""The server: a page when it is idle, against `status`, and 50 clients who post at once."""

import re
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests import acme, histories
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.web.served import Served

CLIENTS = 50
PAGES = ("", "report", "requests")


def run(folder):
    return idle_pages(folder / "idle") + crowd(folder / "crowd")


def idle_pages(folder):
    fde = Machine(folder, folder / "store")
    histories.mid_build(fde, 200, 20)
    with Served(fde) as served:
        link = served.invite()

        def page_seconds(path):
            started = time.perf_counter()
            served.http.get(link + path).raise_for_status()
            return time.perf_counter() - started

        timers = [lambda path=path: page_seconds(path) for path in PAGES]
        status, *pages = medians(lambda: seconds(fde, [COMMAND, "status", "acme"]), *timers, rounds=21)
    return [
        report(f"the page /{path}, {page * 1000:.0f} ms, over status, {status * 1000:.0f} ms", page / status, 0.25)
        for path, page in zip(PAGES, pages, strict=True)
    ]


def crowd(folder):
    """They all answer in one engagement, so they all want its lock."""
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "interview")
    with Served(fde) as served:
        links = [served.invite("acme", f"Client {number}") for number in range(CLIENTS)]
        texts = [f"The answer of client {number}." for number in range(CLIENTS)]
        forms = list(map(served.answers, links, texts))
        together = threading.Barrier(CLIENTS)

        def post(link, form):
            together.wait()
            return served.http.post(link + "questions", data=form).status_code

        started = time.perf_counter()
        with ThreadPoolExecutor(CLIENTS) as pool:
            statuses = list(pool.map(post, links, forms))
        took = time.perf_counter() - started
        peak = int(re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{served.process.pid}/status").read_text())[1]) / 1024
    findings = (fde.store / "fde/engagements/acme/interview/findings.md").read_text()
    lost = sum(status != 200 or findings.count(text) != 1 for status, text in zip(statuses, texts, strict=True))
    return [
        report(f"answers lost or doubled, of {CLIENTS} posted at once and done in {took:.1f} s", lost, at_most=0),
        report("the server's peak MB meanwhile", peak, at_most=150),
    ]
