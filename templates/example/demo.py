"""Take the invented Toolshed example from a deck and a call to an accepted delivery, and then change it.

The commands and the web pages are real. One script stands in for the coding agent, and another for the client.
"""

import argparse
import os
import re
import shlex
import sys
from pathlib import Path

from scripted_client import NAME, Client
from stage import Machine, chapter, console, prepare, say, scripted_client

RUN = "fde-engine run toolshed"
ENGINEER = "--by 'The example engineer'"
WORKER = 'cmd:python3 "$SCRIPT"'


def begin(laptop: Machine, platform: str) -> None:
    chapter("1. A deck and a call")
    say("A neighbourhood shed keeps losing the tools that it lends. The engagement will be kept in a git repo.")
    laptop.run("git init --quiet --bare ../store.git")
    say("The scripted worker writes a brief from the deck, and finds answers in the call. Each needs a real quote.")
    sources = "--from deck.pptx --from call.vtt --from sheet.csv"
    laptop.run(f"{RUN} --title Toolshed --platform {platform} {sources} --repo code", "brief:", "proposals:")


def invite(laptop: Machine, address: str) -> str:
    printed = laptop.run(f"fde-engine invite toolshed --name '{NAME}' --url {address}", address)
    return re.findall(rf"{re.escape(address)}/\S+", printed)[0]


def agree_on_a_design(laptop: Machine, client: Client) -> None:
    scripted_client(client.confirm_what_was_heard())
    scripted_client(client.answer_questions())
    scripted_client(client.doubt_the_assumption())
    laptop.run(RUN, "architecture:")
    scripted_client(client.approve("approve/architecture"))
    laptop.run(RUN, "plan:")
    laptop.run(f"fde-engine approve toolshed plan {ENGINEER}")


def try_a_prototype(laptop: Machine) -> None:
    chapter("3. A prototype tests the doubt")
    say("The engine runs the plan's checks itself, on the shed's own sheet.")
    laptop.run(RUN, "prototype:", "names two tools")
    say("The assumption was false. So the plan changes, and needs approving again.")
    laptop.run("fde-engine phase toolshed plan --reason 'Two tools are called Drill. Tell them apart by tag.'")
    laptop.run(RUN, "plan:")
    laptop.run(f"fde-engine approve toolshed plan {ENGINEER}")
    laptop.run(RUN, "prototype:")
    laptop.run(f"fde-engine approve toolshed verification {ENGINEER}")


def catch_a_cheat(laptop: Machine) -> None:
    chapter("4. A worker is caught weakening a test")
    say(
        "The scripted worker builds M1 honestly. In M2 it lets a tool be lent twice, and edits M1's test so that "
        "every test passes."
    )
    laptop.run(f"{RUN} --worker '{WORKER} --cheat'", "M1: accepted", "M2: the attempt", "AssertionError")
    if [milestone["status"] == "passed" for milestone in laptop.status()["milestones"]] != [True, False]:
        sys.exit("The demo expected M1 to pass, and M2 to be refused.")


def hand_over(laptop: Machine, desktop: Machine) -> None:
    chapter("5. A second machine takes over")
    say("That work never landed. The engineer stops for the day, and leaves a note.")
    laptop.run("fde-engine park toolshed --next 'Build M2 again, and leave the tests of M1 alone.'", "parked")
    say("The desktop starts with an empty folder. It gets the documents, the notes and the code from the store.")
    desktop.run("fde-engine resume toolshed --checkout code", "phase:", "Parked by", "Build M2 again", "own link")
    say("Commands that someone else wrote run only once this machine trusts them. This time the worker is honest.")
    desktop.run("fde-engine trust toolshed --yes")
    desktop.run(RUN, "M2: accepted", "complete")
    desktop.run("cd code && python3 -B overdue.py 2026-04-04", "Ring")


def deliver(desktop: Machine, client: Client) -> None:
    chapter("6. The client accepts a delivery")
    say("The scripted worker writes a runbook. The engine tests it by following it in a clean folder.")
    desktop.run('fde-engine deliver toolshed --worker "$FDE_WORKER"')
    desktop.run("fde-engine trust toolshed --runbook --yes")
    desktop.run("fde-engine deliver toolshed", "delivered", "wrote", "unproven")
    scripted_client(client.approve("delivery"))


def change(desktop: Machine, client: Client) -> None:
    chapter("7. A change")
    say("A request leads to a second round. Its new test must fail on the old code, and the old tests must pass.")
    scripted_client(client.ask_for_a_change())
    desktop.run("fde-engine change toolshed", "round 2")
    desktop.run(RUN, "architecture:", "plan:")
    scripted_client(client.approve("approve/plan"))
    desktop.run("fde-engine trust toolshed --yes")
    desktop.run(RUN, "M3: accepted", "complete")
    desktop.run("cd code && python3 -B popular.py", "Drill", "Ladder", "Hedge trimmer")
    desktop.run("fde-engine deliver toolshed", "delivered")
    desktop.run("fde-engine report toolshed --output ../report.html")
    if not desktop.status()["complete"]:
        sys.exit("The engagement did not complete.")


def say_what_to_open(folder: Path, link: str) -> None:
    chapter("What to open")
    near = Path(os.path.relpath(folder)) if folder.is_relative_to(Path.cwd()) else folder
    console.print(
        f"\nThe client's report:    {near / 'report.html'}"
        f"\nThe delivery:           {near / 'desktop/code/toolshed-delivery-2/README.md'}"
        f"\nAll that was printed:   {near / 'demo.log'}"
    )
    say("The second delivery waits for the client. To accept it in their place, start the server and open their link:")
    console.print(f"\n  sh {shlex.quote(str(near / 'serve.sh'))}\n  {link}")


def main(folder: Path, platform: str, has_account: bool) -> None:
    prepare(folder)
    laptop, desktop = Machine(folder, "laptop", has_account), Machine(folder, "desktop", has_account)
    laptop.own |= {"FDE_WORKER": WORKER, "FDE_ATTEMPTS": "1"}  # With more attempts, the cheat would only repeat.
    desktop.own |= {"FDE_WORKER": WORKER}
    say(
        "Toolshed and its people are INVENTED. One SCRIPT stands in for the coding agent (the worker), and another "
        "for the client. The commands, the web pages and the checks are real. Each machine is a folder with a home "
        "of its own. Only a few lines of each command's output are shown, and demo.log has them all."
    )
    begin(laptop, platform)

    chapter("2. The client answers and approves")
    say("The client has no terminal and no account. They get a link.")
    with Machine(folder, "server").serving() as address:
        link = invite(laptop, address)
        client = Client(link)
        agree_on_a_design(laptop, client)
        try_a_prototype(laptop)
        if platform == "fulcra" and not has_account:
            say("V2 exited 0, but the engine saw nothing reach Fulcra. Going on takes a waiver, on the record.")
            laptop.run("fde-engine phase toolshed build --waive 'The demo has no Fulcra account.'")
        catch_a_cheat(laptop)
        hand_over(laptop, desktop)
        deliver(desktop, client)
        change(desktop, client)
    say_what_to_open(folder, link)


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
