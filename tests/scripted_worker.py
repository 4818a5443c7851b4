"""A stand-in for a coding agent. See `acme.worker`."""

import json
import os
import subprocess
import sys
from pathlib import Path

folder = Path(sys.argv[1])
task = json.loads(Path(os.environ["FDE_TASK"]).read_text())
call = f"{task['id']}:{task['attempt']}"
(folder / f"{call}.prompt").write_text(sys.stdin.read())
with (folder / "calls").open("a") as log:
    print(call, file=log)

script = folder / f"{task['id']}.sh"
if script.exists():
    variables = {"ATTEMPT": str(task["attempt"]), "OUTPUT": task["output"] or "", "HERE": str(folder)}
    sys.exit(subprocess.run(["sh", script], env=os.environ | variables).returncode)
if task["output"]:
    if (text := folder / f"{task['id']}.md").exists() or task["id"] != "topics":
        Path(task["output"]).write_text(text.read_text())
else:
    Path("spike" if task["kind"] == "prototype" else task["id"].lower()).write_text("good")
