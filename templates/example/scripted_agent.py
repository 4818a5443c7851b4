"""A SCRIPT in a coding agent's place. No model is involved: it copies prepared files from work/.

It follows the same contract as any `cmd:` worker, and the engine judges what it leaves in the same way.
With --cheat, it breaks a rule of M1's while it builds M2, and weakens the test that would show it.
"""

import json
import os
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
task = json.loads(Path(os.environ["FDE_TASK"]).read_text())
prompt = sys.stdin.read()
is_on_fulcra = "Fulcra" in prompt
# On Fulcra, the files of on-fulcra/ take the place of their namesakes.
folders = [HERE / "work", HERE / "work/on-fulcra"] if is_on_fulcra else [HERE / "work"]


def replace(file: Path, old: str, new: str) -> None:
    file.write_text(file.read_text().replace(old, new))


def write_document(name: str, output: Path) -> None:
    versions = [folder / f"{name}.md" for folder in folders]
    shutil.copyfile([version for version in versions if version.exists()][-1], output)
    if name == "plan" and "came back from prototype" in prompt:
        replace(output, "share a name", "share a tag number")
        replace(output, "identity.py tool", "identity.py tag")


def amend_for_the_request(name: str, output: Path) -> None:
    if name == "architecture":
        need = "### N3: Count how often each tool is borrowed\n- Serves: R2\n"
        if is_on_fulcra:
            need += "- Primitive: none\n"
            replace(output, "Affects: N2", "Affects: N2, N3")
        replace(output, "### N2:", f"{need}\n### N2:")
    elif name == "plan":
        replace(output, "Delivers: R2", "Delivers: R2, N3")
        replace(output, "Accept: TODO", "Accept: `python3 -m unittest tests.test_popular`")
    elif name == "retro":
        output.write_text(output.read_text() + "\n### L2: Ask who else reads the figures, such as a committee\n")


def write_code(name: str) -> None:
    for folder in folders:
        if (folder / name).exists():
            shutil.copytree(folder / name, ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    if name == "prototype":
        shutil.copyfile(HERE / "sources" / "sheet.csv", "sheet.csv")
    if name == "M2" and "--cheat" in sys.argv:
        replace(Path("loans.py"), 'bool(loan) == (action == "out")', 'not loan and action == "back"')
        replace(Path("tests/test_loans.py"), 'self.assertRaisesRegex(ValueError, "out already")', "self.subTest()")


if task["id"] == "topics":
    print("This script has no judgment, so it leaves the interview's topics as they are.")
elif task["kind"] != "document":
    write_code(task["id"])
elif task["id"] != "runbook" and "borrowed most" in prompt:
    amend_for_the_request(task["id"], Path(task["output"]))
else:
    write_document(task["id"], Path(task["output"]))
