"""The `verify` command."""

from typing import Annotated

from typer import Argument

from fde_engine.actions.verify import verify
from fde_engine.cli.output import Output, indented
from fde_engine.cli.parameters import Repo, Slug
from fde_engine.platforms.fulcra.data_mode import result_mode
from fde_engine.session.context import Context


def verify_command(
    context: Context,
    slug: Slug,
    ids: Annotated[list[str] | None, Argument(metavar="[ID]...", help="Default: all of this phase's.")] = None,
    repo: Repo = None,
) -> Output:
    """Run checks or Accept commands on the committed code, and record the results. Exits 1 on a failure."""
    proofs = verify(context, slug, ids or (), repo)
    passed = all(proof.result.passed for proof in proofs)
    lines = [
        f"{proof.result.item} passed ({proof.result.seconds:g} s)" if proof.result.passed else indented(str(proof))
        for proof in proofs
    ]
    lines += [
        f"{proof.result.item} data mode: {result_mode(proof.result)}" for proof in proofs if proof.result.observed
    ]
    results = [
        proof.result.model_dump(mode="json", exclude={"kind"})
        | {"output": proof.output, "data_mode": result_mode(proof.result)}
        for proof in proofs
    ]
    return Output({"slug": slug, "passed": passed, "results": results}, "\n".join(lines), int(not passed))
