"""The typer application, and the one place where errors become output."""

import inspect
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from fde_engine import __version__
from fde_engine.cli.examples import epilog
from fde_engine.cli.output import Output, Stderr, at_terminal
from fde_engine.cli.saving import run_and_save
from fde_engine.cli.streams import open_streams
from fde_engine.engagement.facts import How
from fde_engine.errors import FdeError, UsageError, io_error
from fde_engine.render.command_line import COMMAND_LINE, FINISH_A_STEP
from fde_engine.session.context import Context
from fde_engine.session.secrets_guard import Guard
from fde_engine.settings import load_settings
from fde_engine.text import well_formed

# The headings of the help, and their commands. Each command is the file of that name in commands/.
COMMANDS = {
    "Every day": ("run", "status", "list", "answer", "approve", "change", "deliver"),
    "Work step by step": ("init", "add", "next", "sync", "decide"),
    "See where things stand": ("watch", "log", "cost", "trace", "report"),
    "Let the client take part": ("serve", "invite"),
    "Pass the gates": ("reject", "trust", "verify", "attest", "phase", "stop"),
    "Build on Fulcra": ("discover", "provision"),
    "Work with other agents": ("steer", "delegate", "work", "collect", "tasks", "review", "stash"),
    "Set up a coding agent": ("install", "context", "mcp"),
    "Hand over and look after": ("park", "resume", "copy", "doctor"),
    "Remove things": ("redact", "archive", "delete"),
}
NAMES = [name for names in COMMANDS.values() for name in names]
# These store nothing that they are given, so they take no --unsafe-allow-secrets.
READ_ONLY = {"status", "next", "resume", "list", "log", "cost", "trace", "report"}
ALWAYS_GUARDED = {*READ_ONLY, "serve"}  # What comes through a link must pass the guard, whoever started the server.
# These last long, report on each write, or act outside the store on the strength of what they have recorded.
SAVE_AS_THEY_GO = {"run", "watch", "work", "serve", "mcp", "context", "doctor", "deliver", "provision"}
INTERRUPTED = 130

Store = Annotated[
    str, typer.Option("--store", metavar="STORE", help="A folder, fulcra, git+URL or s3://BUCKET. Also FDE_STORE.")
]
Agent = Annotated[str, typer.Option("--agent", metavar="NAME", help="Who acts, for the log. Also FDE_AGENT.")]
Team = Annotated[str, typer.Option("--team", metavar="NAME", help="The team on the bus. Also FDE_TEAM.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON value, for failures too.")]
Unsafe = Annotated[bool, typer.Option("--unsafe-allow-secrets", help="Store what the secrets guard wrongly refuses.")]
Continue = Annotated[
    bool, typer.Option("--continue", help="Then make the moves that need no decision, and print the next step.")
]


def execute(arguments: list[str]) -> int:
    """Run a command line and return its exit code. A reader who stops reading, as `head` does, is no failure."""
    stdout = open_streams()
    try:
        code = _run(arguments)
    except FdeError as error:
        code = _report(error, arguments)
    sys.stdout.flush()
    if stdout.failure and not isinstance(stdout.failure, BrokenPipeError):
        advice = "Whatever the command recorded is kept. Send its output somewhere else."
        Stderr().say(f"The output could not be written: {stdout.failure.strerror}.\n{advice}")
        return code or 1
    return code


def _run(arguments: list[str]) -> int:
    """Every kind of failure leaves here as an FdeError."""
    if any(well_formed(argument) != argument for argument in arguments):
        raise UsageError("An argument is not valid UTF-8.", "Use a UTF-8 locale, and rename any such file.")
    arguments = arguments or ["--help"]
    try:
        command = typer.main.get_command(build(arguments[0]))
        code = command.main(arguments, "fde-engine", standalone_mode=False)
    except typer.TyperException as misuse:
        named = f" {arguments[0]}" if arguments[0] in NAMES else ""
        raise UsageError(f"error: {misuse.format_message()}", f"See `fde-engine{named} --help`.") from None
    except (typer.Abort, KeyboardInterrupt):
        raise _interrupted() from None
    except OSError as failure:
        raise io_error(failure) from None
    if code == INTERRUPTED:  # typer turns Ctrl-C within a command into this code.
        raise _interrupted()
    return int(code or 0)


def _interrupted() -> FdeError:
    error = FdeError("interrupted", "Interrupted.", "What was recorded is kept. Run it again to continue.")
    error.exit_code = INTERRUPTED
    return error


def _report(error: FdeError, arguments: list[str]) -> int:
    described = COMMAND_LINE.error_json(error)
    if "--json" in arguments and arguments[0] != "mcp":  # The stdout of `mcp` belongs to the protocol.
        Output({"error": described}, "").print(as_json=True)
    Stderr().say(f"{described['message']}\n{described['hint']}")
    return error.exit_code


class _UnderHeadings(TyperGroup):
    """typer's plain help, which shows flags without a value, but with the commands first, under their headings."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        width = max(map(len, NAMES))
        for heading, names in COMMANDS.items():
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), self.commands[name].help) for name in names])
        with formatter.section("Options"):
            formatter.write_dl([row for option in self.get_params(ctx) if (row := option.get_help_record(ctx))])


def build(wanted: str = "") -> typer.Typer:
    """With a command's name, only that command is imported and built, which keeps start-up short."""
    names = [wanted] if wanted in NAMES else NAMES
    app = typer.Typer(
        cls=_UnderHeadings,
        add_completion=wanted not in NAMES,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 120},
    )
    app.callback(epilog=epilog(""))(_root)
    for name in names:
        function = getattr(import_module(f"fde_engine.cli.commands.{name}"), f"{name}_command")
        app.command(name, epilog=epilog(name))(_with_shared_options(function, name))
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
    """Take a business plan, deck or idea to working software, with evidence for every step.

    To start: fde-engine run acme --from deck.pdf
    """


def _with_shared_options(function: Callable[..., Output], name: str) -> Callable[..., int]:
    """Replace a command's `context` parameter with the options that it is made from."""

    def command(
        *,
        click: typer.Context,
        store: Store = "",
        agent: Agent = "",
        team: Team = "",
        then_continue: Continue = False,
        as_json: Json = False,
        unsafe: Unsafe = False,
        **own: Any,
    ) -> int:
        leading = click.find_root().params
        settings = load_settings(
            store=store or leading["store"], agent=agent or leading["agent"], team=team or leading["team"]
        )
        how: How = "terminal" if at_terminal() and not as_json else "relayed"
        new_context = partial(Context, settings, Stderr(), Path.cwd(), how, Guard(unsafe))
        work = partial(function, **own)
        output = work(new_context()) if name in SAVE_AS_THEY_GO else run_and_save(work, new_context, name in READ_ONLY)
        if then_continue and output.exit_code == 0:
            from fde_engine.cli.continuing import continued

            output = continued(output, own["slug"], new_context)
        output.print(as_json)
        return output.exit_code

    # typer reads a command's options from its signature, and has no way to declare some for every command.
    _context, *own = inspect.signature(function).parameters.values()
    left_out = {"own", "unsafe"} if name in ALWAYS_GUARDED else {"own"}
    if name not in FINISH_A_STEP:
        left_out.add("then_continue")
    shared = [parameter for key, parameter in inspect.signature(command).parameters.items() if key not in left_out]
    command.__signature__ = inspect.Signature([*own, *shared])  # type: ignore[attr-defined]
    command.__annotations__ = {parameter.name: parameter.annotation for parameter in (*own, *shared)}
    command.__doc__ = function.__doc__
    return command
