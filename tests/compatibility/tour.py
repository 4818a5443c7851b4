"""One invented engagement that meets every command, and ends in mid-build. It notes the shape of all the JSON."""

from collections import defaultdict

from fde_engine.coord.team import Team
from fde_engine.store.folder import FolderStore
from tests import acme
from tests.acme import put
from tests.coord.peer import block_on_user
from tests.delivery.shop import ASK, RUNBOOK, SERVER, with_remote
from tests.intake.files import png
from tests.standin import StandIn

ARCHITECTURE = acme.ARCHITECTURE.replace("none", "custom-data\n- Data type: Event\n- Fields: dish\n- Tags: lunch", 1)
ARCHITECTURE += "\nGuess: One till is enough.\n"
PLAN = acme.PLAN.replace("Tests: A2", "Tests: A2\n- Reads: N1").replace("Run: `test -f spike`", "Manual: watch it run")
ACCOUNTS = b'{"accounts": [{"id": "shared", "windows": [{"hours": 5, "cap": 1000}]}]}'
# Their keys are data, such as ids and paths.
MAPS = (
    "artifacts",
    "covers",
    "topics",
    "verdicts",
    "by_phase",
    "by_model",
    "by_round",
    "left_out",
    "texts",
    "fields",
    "waived",
    "verified",
)


def shape(value, path=""):
    """Each place in a JSON value, with the type that stands there."""
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from shape(inner, f"{path}.{'*' if path.rpartition('.')[2] in MAPS else key}")
    elif isinstance(value, list):
        for inner in value:
            yield from shape(inner, f"{path}[]")
    names = {dict: "object", list: "array", str: "string", int: "number", float: "number", bool: "boolean"}
    yield f"{path or '.'}: {names.get(type(value), 'null')}"


def tour(fde, other):
    shapes = defaultdict(set)

    def run(*arguments, on=fde, code=0, **env):
        value = on.json(*arguments, code=code, **env)
        shapes["error" if code else arguments[0]].update(shape(value))
        return value

    def worker(machine, **scripts):
        """By a variable, so that no path of this machine is stored."""
        machine.env["AGENT"] = acme.worker(machine, **scripts).removeprefix("cmd:")
        return "cmd:$AGENT"

    run("init", "done", "--idea", "An earlier idea.")
    run("run", "done", "--title", "An earlier idea", "--platform", "fulcra")
    run("stop", "done", "--reason", "Nobody wanted it.")
    fde.write("fde/done/retro.md", acme.RETRO)
    run("sync", "done", "push")

    other.write("../shop/till/test_till.py", "import unittest\n")
    for words in (("init", "--quiet"), ("add", "."), ("commit", "--quiet", "-m", "feat: open the shop")):
        other.git(*words, cwd=other.root / "shop")
    request = ("Greet the customer.", "--accept", "test -f greeting", "--from", fde.write("../mail.txt", "Hi."))
    run("change", "small", *request, "--repo", other.root / "shop", "--branch", "greet", "--workdir", "till")
    run("change", "small", "Play music.")
    run("change", "small", "--withdraw", "R2")
    run("redact", "small", "--yes", STDIN=fde.write("../secret.txt", "Play music"))
    run("archive", "small")
    run("archive", "small", "--undo")
    run("status", "small")
    run("init", "spare")
    run("delete", "spare", "--yes")

    run("init", "acme", "--title", "Acme Orders (an invented example)", "--idea", "Count the shop's orders.")
    run("add", "acme", fde.write("../notes.txt", "Café orders\r\n".encode("cp1252")))
    menu, photo = fde.write("../menu.txt", "Çay".encode("cp1254")), fde.write("../counter.png", png())
    run("add", "acme", menu, photo, "--encoding", "cp1254")
    run("phase", "acme", "interview", code=1)
    run("next", "acme")
    run("run", "acme", "--worker", worker(fde))
    run("answer", "acme", "--blank")
    run("answer", "acme", "--propose", fde.write("../proposals.md", "### T4\n- Quote: Café orders\n"))
    run("answer", "acme", "--proposals")
    run("answer", "acme", "--confirm", "1", "--by", "Owner")
    run("answer", "acme", "T4", "Shop orders", "--corrects", "Café", "--by", "Owner", "--kills", "A1")
    run("answer", "acme", "--file", fde.write("../answers.md", acme.ANSWERS))
    run("decide", "acme", "One shop first.")
    run("phase", "acme", "architecture")

    (given,) = run("delegate", "acme", "--to", "author")["delegated"]
    block_on_user(Team(FolderStore(fde.store), "fde", "bo"), given["ticket"], "Which shop?")
    run("collect", "acme")
    run("status", "acme")
    run("tasks", "acme")
    run("answer", "acme", "Q1", "The first.")
    run("work", "--once", "--role", "author", "--worker", worker(other), on=other)
    run("collect", "acme")
    run("reject", "acme", "architecture", "--by", "The client", "--reason", "Keep the orders in Fulcra.")
    put(fde, "architecture", ARCHITECTURE)
    run("review", "acme", "architecture", "--reviewer", "bo", "--no-require")
    run("work", "--once", "--worker", worker(other, architecture='echo approve > "$OUTPUT"'), on=other)
    run("collect", "acme")
    run("next", "acme")
    run("answer", "acme", "design.1", "--validates", "design.1")
    run("approve", "acme", "architecture", "--by", "The client")
    run("phase", "acme", "plan")
    put(fde, "plan", PLAN)
    run("sync", "acme", "push", "--continue")
    run("approve", "acme", "plan", "--by", "The client", "--note", "Start small.")
    run("trust", "acme", "--yes", on=other)
    run("phase", "acme", "prototype")

    fde.commit(**{"spike": "good", "spikes/try.sh": "true", "server.py": SERVER, "ask.py": ASK})
    with StandIn() as standin:
        login = standin.sign_in(fde.home)
        run("provision", "acme", **login)
        run("discover", "acme", **login)
        run("verify", "acme", **login)
    (fde.home / ".config/fulcra/credentials.json").unlink()
    run("attest", "acme", "V2", "--by", "The client", "--note", "It ran.", "--file", fde.write("../till.txt", "Sold."))
    run("approve", "acme", "verification", "--by", "The client")
    run("phase", "acme", "build", "--waive", "There are no orders yet.", "--by", "The client")
    run("steer", "acme", "M1", "--cancel")
    run("status", "acme")
    run("steer", "acme", "M1", "Count whole orders.")
    run("run", "acme", "--worker", worker(fde, M1="printf good > m1; exit 75"))
    run("run", "acme", "--worker", worker(fde, M1="true", M2="exit 1"), "--retry", "M1", FDE_ATTEMPTS=1)
    run("park", "acme", "--next", "Build M2.", "--question", "Who counts refunds?")

    fde.write("fde/acme/runbook.md", RUNBOOK)
    run("trust", "acme", "--runbook", "--yes")
    with_remote(fde)
    run("deliver", "acme", "--push")
    run("approve", "acme", "delivery", "--by", "The client")

    run("invite", "acme", "--name", "The client")
    run("invite", "acme", "--name", "The client", "--revoke")
    run("invite", "--overview", "--name", "Ada")
    FolderStore(fde.store).write("team/fde/atc/accounts.json", ACCOUNTS)

    for command in ("status", "next", "resume", "log", "cost", "trace", "doctor"):
        run(command, "acme")
    run("log", "acme", "--attempt", given["attempt"])
    run("log", "acme", "--evidence", "V2")
    run("trace", "acme", "N1", "--mermaid")
    run("list")
    run("context")
    run("report", "acme", "--output", fde.root / "report.html")
    run("copy", "acme", "--to", fde.root / "copy")
    run("sync", "acme", "pull")
    run("install", "--hooks", on=other)
    for action in (("push", fde.write("../tool.sh", "true\n")), ("list",), ("pull", "--dir", fde.root / "tools")):
        run("stash", *action)
    return shapes


def lines(shapes):
    return sorted(f"{command} {place}" for command, places in shapes.items() for place in places)
