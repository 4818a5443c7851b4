"""The `attest` command."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from fde_engine.actions import fact_json
from fde_engine.actions.attest import attest
from fde_engine.cli.output import Output
from fde_engine.cli.parameters import By, Repo, Slug
from fde_engine.rules import test_results
from fde_engine.session.context import Context


def attest_command(
    context: Context,
    slug: Slug,
    id: Annotated[str, Argument(metavar="ID", help="A manual check.")],
    by: By,
    failed: Annotated[bool, Option("--failed", help="It was done, and did not pass.")] = False,
    note: Annotated[str, Option(metavar="TEXT", help="What was seen.")] = "",
    files: Annotated[
        list[Path] | None, Option("--file", metavar="FILE", help="A photo or log to keep as evidence. Can be repeated.")
    ] = None,
    repo: Repo = None,
) -> Output:
    """Sign off a manual check."""
    result = attest(context, slug, id, by, not failed, note, repo, files or ())
    lines = [f"{result.item} {'failed' if failed else 'passed'} ({test_results.describe(result)})"]
    lines += [f"kept {file.name} ({file.size:,} bytes)" for file in result.artifacts]
    return Output({"slug": slug, **fact_json(result)}, "\n".join(lines))
