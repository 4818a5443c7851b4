"""A SCRIPT in a coding agent's place. No model is involved: it copies prepared files from work/.

It follows the same contract as any `cmd:` worker, and the engine judges what it leaves in the same way.
"""

import json
import os
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).parent
task = json.loads(Path(os.environ["FDE_TASK"]).read_text())
prompt = sys.stdin.read()
# On Fulcra, the files of on-fulcra/ take the place of their namesakes.
folders = [HERE / "work", HERE / "work/on-fulcra"] if "Fulcra" in prompt else [HERE / "work"]

if task["id"] == "topics":
    print("This script has no judgment, so it leaves the interview's topics as they are.")
elif task["kind"] == "document":
    versions = [folder / f"{task['id']}.md" for folder in folders]
    text = [version for version in versions if version.exists()][-1].read_text()
    if task["id"] == "plan" and "came back from prototype" in prompt:
        text = text.replace("share a name", "share a tag number").replace("identity.py tool", "identity.py tag")
    Path(task["output"]).write_text(text)
else:
    for folder in folders:
        if (folder / task["id"]).exists():
            shutil.copytree(folder / task["id"], ".", dirs_exist_ok=True, copy_function=shutil.copyfile)
    if task["kind"] == "prototype":
        shutil.copyfile(HERE / "sources" / "sheet.csv", "sheet.csv")
