"""A store in SeaweedFS, through a proxy that holds each request for 50 ms."""

import os

from fde_engine import parallel
from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.store import s3_server
from tests.store.s3_proxy import Proxy

LATENCY = 0.05


def run(folder):
    if not s3_server.program() and "FDE_TEST_S3" not in os.environ:
        print(s3_server.ABSENT)
        return []
    with s3_server.running() as endpoint, Proxy(endpoint) as proxy:
        place = s3_server.Place.fresh(endpoint)
        fde = Machine(folder, place.url)
        fde.env |= place.env | {"AWS_ENDPOINT_URL": proxy.endpoint}
        acme.reach(fde, "prototype")
        met = [status(fde, proxy)]
        for size in (20, 1000):
            fill(place, size - 1)
            proxy.latency = 0
            seconds(fde, [COMMAND, "list"])
            proxy.latency = LATENCY
            proxy.log.clear()
            time = seconds(fde, [COMMAND, "list"])
            met.append(report(f"requests for a warm list of {size}, in {time:.2f} s", len(proxy.log), at_most=3))
    return met


def status(fde, proxy):
    def timed(latency):
        proxy.latency = latency
        proxy.log.clear()
        return seconds(fde, [COMMAND, "status", "acme"])

    def round_trips():
        timed(LATENCY)
        return proxy.round_trips()

    near, far, trips = medians(lambda: timed(0), lambda: timed(LATENCY), round_trips, rounds=11)
    label = f"round trips for a warm status, of {len(proxy.log)} requests ({far:.2f} s, and {near:.2f} s with no delay)"
    return report(label, trips, at_most=1)


def fill(place, copies):
    """Each has a folder of views, a journal and a card, which is all that `list` looks at."""
    client = place.client()
    card = bytes(client.get("fde/index/acme.json").bytes())

    def add(slug):
        client.put(f"fde/index/{slug}.json", card.replace(b'"acme"', f'"{slug}"'.encode()))
        client.put(f"fde/engagements/{slug}/engagement.md", b"Never read.")
        client.put(f"fde/journals/{slug}/events/first.json", b"Never read.")

    parallel.each(add, [f"e{n}" for n in range(copies)], 8)
