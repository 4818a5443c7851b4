"""The `verify` command."""

from typing import Annotated

from typer import Argument

from fde_engine.actions import fact_json
from fde_engine.actions.verify import verify
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import Branch, Repo, Slug, Workdir
from fde_engine.platforms.fulcra.data_mode import result_mode
from fde_engine.session.context import Context


def verify_command(
    context: Context,
    slug: Slug,
    ids: Annotated[list[str] | None, Argument(metavar="ID", help="Default: all of this phase's.")] = None,
    repo: Repo = None,
    branch: Branch = "",
    workdir: Workdir = None,
) -> Output:
    """Run checks or Accept commands on the committed code, and record the results. Exits 1 on a failure."""
    runs = verify(context, slug, ids or (), repo, branch=branch, workdir=workdir)
    passed = all(run.result.passed for run in runs)
    lines = []
    for run in runs:
        result = run.result
        lines.append(f"{result.item} passed ({result.seconds:g} s)" if result.passed else indented(str(run)))
    lines += [f"{run.result.item} data mode: {result_mode(run.result)}" for run in runs if run.result.observed]
    results = [fact_json(run.result) | {"output": run.output, "data_mode": result_mode(run.result)} for run in runs]
    return Output({"slug": slug, "passed": passed, "results": results}, "\n".join(lines), 0 if passed else 1)
