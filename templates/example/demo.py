"""Take the invented Toolshed example from its sources to a complete retro.

The commands are real. A script stands in for the coding agent, and this one speaks for the client.
"""

import argparse
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).parent.resolve()
MARK = ".made-by-the-demo"


def prepare(folder: Path, fulcra: bool) -> None:
    """Everything, the store and this machine's trust included, stays inside the folder."""
    if (folder / MARK).exists():
        shutil.rmtree(folder)
    elif folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty. Name a new folder for the demo.")
    shutil.copytree(HERE / "sources", folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    (folder / MARK).touch()
    shutil.copyfile(HERE / "answers.md", folder / "answers.md")
    os.chdir(folder)
    for name in [name for name in os.environ if name.startswith("FDE_")]:
        del os.environ[name]
    os.environ.update({f"XDG_{kind}_HOME": str(folder / ".home" / kind) for kind in ("DATA", "CACHE", "CONFIG")})
    os.environ.update(FDE_STORE=str(folder / "store"), FDE_AGENT="demo", FDE_ATTEMPTS="1")
    if not fulcra:
        os.environ["HOME"] = str(folder / ".home")  # Where there is no login.
    os.environ["SCRIPTED_AGENT"] = str(HERE / "scripted_agent.py")


def say(text: str) -> None:
    print(f"\n# {text}", flush=True)


def sh(command: str, expect: int = 0) -> None:
    print(f"\n$ {command}", flush=True)
    code = subprocess.run(shlex.split(command), stdin=subprocess.DEVNULL).returncode
    if code != expect:
        sys.exit(f"The demo expected exit code {expect}, and got {code}.")


def main(folder: Path, platform: str, fulcra: bool) -> None:
    prepare(folder, fulcra)
    run = "fde-engine run toolshed --worker 'cmd:python3 \"$SCRIPTED_AGENT\"'"
    client = "--by 'The example client'"
    engineer = "--by 'The example engineer'"

    say("An invented example. A SCRIPT stands in for the coding agent, and another speaks for the client.")
    sh(f"{run} --title Toolshed --platform {platform} --from proposal.md --from sheet.csv --repo code")
    say("The client has filled in the questionnaire. One assumption is killed and one is parked.")
    sh("fde-engine answer toolshed --file answers.md")
    sh(run)
    sh(f"fde-engine approve toolshed architecture {client}")
    sh(run)
    sh(f"fde-engine approve toolshed plan {engineer}")
    say("The prototype tests the parked assumption on the shed's own sheet. It is false.")
    sh(run)
    say("A blanket waiver cannot hide that.")
    sh("fde-engine phase toolshed build --waive 'we are in a hurry'", expect=1)
    sh("fde-engine decide toolshed 'Every tool gets a numbered tag, since names repeat.'")
    say("So the engagement goes back to the plan, which needs approving again.")
    sh("fde-engine phase toolshed plan --reason 'Two tools are called Drill. Tell them apart by tag number.'")
    sh(run)
    sh(f"fde-engine approve toolshed plan {engineer}")
    sh(run)
    sh(f"fde-engine approve toolshed verification {engineer}")
    if platform == "fulcra" and not fulcra:
        say("V2 exited 0, but the engine saw nothing reach Fulcra. Going on takes a waiver, on the record.")
        sh("fde-engine phase toolshed build --waive 'the demo has no Fulcra account, so loans stay in a local file'")
    sh(run)
    say("Every need can be followed from its source to its commit.")
    sh("fde-engine trace toolshed N1")
    say("Any agent could take over from this brief.")
    sh("fde-engine resume toolshed")
    say("The program that was built:")
    os.chdir("code")
    sh("python3 -B overdue.py 2026-04-04")
    os.chdir(folder)
    say("And a page for the client:")
    sh("fde-engine report toolshed --output report.html")

    status = json.loads(subprocess.check_output(["fde-engine", "status", "toolshed", "--json"]))
    if not status["complete"]:
        sys.exit("The engagement did not complete.")
    say(f"Complete. Open {folder / 'report.html'}. The documents, the code and the store are beside it.")
    show_the_way_to_the_page(folder)


def show_the_way_to_the_page(folder: Path) -> None:
    invite = ["fde-engine", "invite", "toolshed", "--name", "The example client", "--json"]
    link = json.loads(subprocess.run(invite, capture_output=True, check=True).stdout)["url"]
    serve = [shutil.which("fde-engine") or "fde-engine", "serve", "--store", str(folder / "store")]
    say("To see the example client's own page, start the server, and open their link:")
    print(f"\n  {shlex.join(serve)}\n  {link}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", nargs="?", default="toolshed-demo", type=Path)
    parser.add_argument("--platform", choices=["none", "fulcra"], default="none", help="This needs no account.")
    parser.add_argument(
        "--fulcra",
        action="store_true",
        help="Build on the Fulcra account that is signed in. This creates one data type, with the invented loans.",
    )
    options = parser.parse_args()
    main(options.folder.resolve(), "fulcra" if options.fulcra else options.platform, options.fulcra)
