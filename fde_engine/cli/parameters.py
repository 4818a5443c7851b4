"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

from fde_engine.engagement.facts import Approvable
from fde_engine.errors import FdeError, UsageError, did_you_mean
from fde_engine.phases import PHASES, Phase
from fde_engine.settings import load_settings
from fde_engine.store import layout
from fde_engine.store.open_store import open_store


def phase_named(typed: str) -> Phase:
    for phase in PHASES:
        if phase == typed.strip().lower():
            return phase
    raise UsageError(f"'{typed}' is no phase.", f"{did_you_mean(typed, PHASES)}Use one of {', '.join(PHASES)}.")


def _slugs(ctx: Context) -> list[str]:
    """The slugs for the shell to complete. An error has nowhere to go there, so it gives none."""
    try:
        settings = load_settings(store=ctx.params.get("store") or ctx.find_root().params.get("store"))
        return sorted(filter(layout.is_slug, open_store(settings.store).listing(layout.ENGAGEMENTS).folders))
    except FdeError:
        return []


def _encoding_named(typed: str) -> str:
    try:
        b"a".decode(typed or "ascii", "ignore")
    except (LookupError, ValueError):
        hint = "Use a name such as shift_jis, gbk, big5, euc_kr, cp1250, cp1251, cp1254 or mac_roman."
        raise UsageError(f"'{typed}' is no encoding.", hint) from None
    return typed


WORKERS = "claude, codex, gemini, opencode, model:NAME, cmd:COMMAND"

Slug = Annotated[
    str, Argument(metavar="SLUG", help="The engagement's short name, such as acme.", autocompletion=_slugs)
]
AnySlug = Annotated[
    str, Argument(metavar="SLUG", help="Default: every engagement.", show_default=False, autocompletion=_slugs)
]
Title = Annotated[str, Option(metavar="TEXT", help="Its name for people. Default: the slug.")]
Sources = Annotated[
    list[Path] | None, Option("--from", metavar="FILE", help="A deck, folder or other source. Can be repeated.")
]
Encoding = Annotated[
    str,
    Option(
        metavar="NAME",
        callback=_encoding_named,
        help="The code page of text files that are not Unicode, such as shift_jis. Default: Windows-1252.",
    ),
]
Idea = Annotated[str | None, Option(metavar="TEXT", help="An idea, typed, as a source.")]
Repo = Annotated[Path | None, Option(metavar="DIR", help="The git repo for the code. Remembered on this machine.")]
Branch = Annotated[
    str, Option(metavar="NAME", help="Land the work on this branch, and leave your checkout alone. Remembered.")
]
Workdir = Annotated[
    Path | None, Option(metavar="DIR", help="The folder of the repo in which commands and workers start. Remembered.")
]
Seen = Annotated[
    str | None, Option(metavar="CODE", help="The version code on what they read. Refused if it has changed since.")
]
By = Annotated[str, Option(metavar="NAME", help="The person whose decision this is.")]
GateName = Annotated[
    Approvable,
    Argument(
        metavar="architecture|plan|verification|delivery", case_sensitive=False, help="The gate, or the delivery."
    ),
]
Sandbox = Annotated[
    bool | None,
    Option("--sandbox/--no-sandbox", help="Confine the plan's commands and workers. Remembered on this machine."),
]
Reason = Annotated[str, Option(metavar="TEXT", help="Why, for whoever comes next.")]
Platform = Annotated[
    str, Option(metavar="NAME", help="What it is built on: fulcra or none. Default: fulcra if you use it here.")
]
