"""The typer application, and the one place where errors become output."""

import inspect
import io
import re
import sys
from collections.abc import Callable
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from fde_engine import __version__
from fde_engine.cli.examples import epilog
from fde_engine.cli.output import Output, Stderr, at_terminal
from fde_engine.engagement.facts import How
from fde_engine.errors import FdeError, UsageError
from fde_engine.render.command_line import COMMAND_LINE
from fde_engine.session.context import Context
from fde_engine.settings import load_settings

# The headings of the help, and their commands. Each command is the file of that name in commands/.
COMMANDS = {
    "Run an engagement": ("run", "init", "add", "sync"),
    "See where things stand": ("status", "next", "resume", "list", "log", "cost", "trace", "report"),
    "Record what people said": ("answer", "decide"),
    "Pass the gates": ("approve", "reject", "trust", "verify", "attest", "phase", "stop"),
    "Build on Fulcra": ("discover", "provision"),
    "Work with other agents": ("delegate", "work", "collect", "tasks", "review", "stash"),
    "Set up a coding agent": ("install", "context", "mcp"),
    "Hand over and look after": ("park", "copy", "doctor"),
}

Store = Annotated[str, typer.Option("--store", metavar="STORE", help="A folder, or fulcra. Also FDE_STORE.")]
Agent = Annotated[str, typer.Option("--agent", metavar="NAME", help="Who acts, for the log. Also FDE_AGENT.")]
Team = Annotated[str, typer.Option("--team", metavar="NAME", help="The team on the bus. Also FDE_TEAM.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, for failures too.")]
Unsafe = Annotated[bool, typer.Option("--unsafe-allow-secrets", help="Store what the secrets guard wrongly refuses.")]


def execute(arguments: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        if re.search("[\ud800-\udfff]", "".join(arguments)):
            raise UsageError("An argument is not valid UTF-8.", "Use a UTF-8 locale, and rename any such file.")
        command = typer.main.get_command(build(arguments[0] if arguments else ""))
        code = command.main(arguments or ["--help"], "fde-engine", standalone_mode=False)
        if code != 130:
            return int(code or 0)
        raise typer.Abort
    except FdeError as refused:
        error = refused
    except typer.TyperException as misuse:
        named = f" {arguments[0]}" if any(arguments[0] in names for names in COMMANDS.values()) else ""
        error = UsageError(f"error: {misuse.format_message()}", f"See `fde-engine{named} --help`.")
    except (typer.Abort, KeyboardInterrupt):
        error = FdeError("interrupted", "Interrupted.", "What was recorded is kept. Run it again to continue.")
        error.exit_code = 130
    except OSError as failure:
        message = f"{failure.strerror or failure}: {failure.filename or 'a file on this machine'}."
        error = FdeError("io", message, "Check the path, its permissions and the free space.")
    described = COMMAND_LINE.error_json(error)
    if "--json" in arguments and "mcp" not in arguments[:1]:  # Its stdout belongs to the protocol.
        Output({"error": described}, "").print(as_json=True)
    Stderr().say(f"{described['message']}\n{described['hint']}")
    return error.exit_code


def build(wanted: str = "") -> typer.Typer:
    """With a command's name, only that command is imported and built, which keeps start-up short."""
    everything = all(wanted not in names for names in COMMANDS.values())
    app = typer.Typer(add_completion=everything, context_settings={"help_option_names": ["-h", "--help"]})
    app.callback(epilog=epilog(""))(_root)
    for heading, names in COMMANDS.items():
        for name in names if everything else {wanted}.intersection(names):
            function = getattr(import_module(f"fde_engine.cli.commands.{name}"), f"{name}_command")
            app.command(name, rich_help_panel=heading, epilog=epilog(name))(
                _with_shared_options(function, writes=heading != "See where things stand")
            )
    return app


def _show_version(asked: bool) -> None:
    if asked:
        print(f"fde-engine {__version__}")
        raise typer.Exit


def _root(
    store: Store = "",
    agent: Agent = "",
    team: Team = "",
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Take a business plan, deck or idea to working software, with evidence for every step."""


def _with_shared_options(function: Callable[..., Output], writes: bool) -> Callable[..., int]:
    """Replace a command's `context` parameter with the options that it is made from."""

    def command(
        *,
        click: typer.Context,
        store: Store = "",
        agent: Agent = "",
        team: Team = "",
        as_json: Json = False,
        unsafe: Unsafe = False,
        **own: Any,
    ) -> int:
        leading = click.find_root().params
        settings = load_settings(
            store=store or leading["store"], agent=agent or leading["agent"], team=team or leading["team"]
        )
        how: How = "terminal" if at_terminal() and not as_json else "relayed"
        output = function(Context(settings, Stderr(), Path.cwd(), how, unsafe), **own)
        output.print(as_json)
        return output.exit_code

    own = list(inspect.signature(function).parameters.values())[1:]
    shared = list(inspect.signature(command).parameters.values())[: -1 if writes else -2]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    command.__doc__ = function.__doc__
    return command
