"""A store on a git host over HTTP, at 50 ms a request."""

from fde_engine.store.git.store import GitStore
from tests import acme
from tests.benchmarks.measuring import medians, report, seconds
from tests.machine import COMMAND, Machine
from tests.store.git_server import GitHost


def run(folder):
    fde = Machine(folder, folder / "store")
    acme.reach(fde, "prototype")
    with GitHost(folder / "host") as host:
        fde("copy", "acme", "--to", host.url)
        fde.env |= host.env
        host.latency = 0.05
        yield from status_beside_a_fetch(fde, host)
        for size in (20, 1000):
            fill(GitStore(host.url, folder / "cache"), size - 1)
            seconds(fde, [COMMAND, "list"])
            host.requests.clear()
            took = seconds(fde, [COMMAND, "list"])
            yield report(f"requests for a warm list of {size} on git, in {took:.2f} s", len(host.requests), at_most=3)


def status_beside_a_fetch(fde, host):
    status = [COMMAND, "status", "acme"]
    seconds(fde, status)
    host.requests.clear()
    seconds(fde, status)
    yield report(f"fetches for a warm status, in {len(host.requests)} requests", host.count("fetches"), at_most=1)
    fetch = ["git", "fetch", "--quiet", host.address, "refs/fde/store:refs/fde/store"]
    fde.git("init", "--quiet")
    seconds(fde, fetch)
    on_git, in_folder, alone = medians(
        lambda: seconds(fde, status),
        lambda: seconds(fde, status, FDE_STORE=str(fde.store)),
        lambda: seconds(fde, fetch),
        rounds=11,
    )
    label = f"status on git {on_git:.2f} s over status in a folder {in_folder:.2f} s and a fetch {alone:.2f} s"
    yield report(label, on_git / (in_folder + alone), at_most=1.3)


def fill(store, engagements):
    with store.batch():
        for n in range(engagements):
            text = f"---\nschema: fulcra.fde.engagement.v1\nslug: e{n}\ntitle: E\nphase: intake\n---\n"
            store.write(f"fde/engagements/e{n}/engagement.md", text.encode())
