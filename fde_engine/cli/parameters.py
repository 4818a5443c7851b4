"""Arguments and options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

WORKERS = "claude, codex, gemini, opencode, model:NAME, cmd:COMMAND"

Slug = Annotated[str, Argument(metavar="SLUG", help="The engagement's short name, such as acme.")]
Title = Annotated[str, Option(metavar="TEXT", help="Its name for people. Default: the slug.")]
Sources = Annotated[
    list[Path] | None, Option("--from", metavar="FILE", help="A deck, plan or other source. Can be repeated.")
]
Idea = Annotated[str | None, Option(metavar="TEXT", help="An idea, typed, as a source.")]
Repo = Annotated[Path | None, Option(metavar="DIR", help="The git repo for the code. Remembered on this machine.")]
By = Annotated[str, Option(metavar="NAME", help="The person whose decision this is.")]
