"""A stand-in for a coding agent. See `acme.worker`.

It is started hundreds of times, so it imports no more than it must.
"""
# ruff: noqa: PTH110, PTH123

import json
import os
import sys


def read(path):
    with open(path) as file:
        return file.read()


def write(path, text, mode="w"):
    with open(path, mode) as file:
        file.write(text)


folder = sys.argv[1]
task = json.loads(read(os.environ["FDE_TASK"]))
call = f"{task['id']}:{task['attempt']}"
write(f"{folder}/{call}.prompt", sys.stdin.read())
write(f"{folder}/calls", f"{call}\n", "a")

script, text = f"{folder}/{task['id']}.sh", f"{folder}/{task['id']}.md"
if os.path.exists(script):
    import subprocess

    variables = {"ATTEMPT": str(task["attempt"]), "OUTPUT": task["output"] or "", "HERE": folder}
    variables["QUESTION"] = task["question"]
    sys.exit(subprocess.run(["sh", script], env=os.environ | variables).returncode)
if not task["output"]:
    write("spike" if task["kind"] == "prototype" else task["id"].lower(), "good")
elif task["id"] not in ("topics", "proposals") or os.path.exists(text):
    write(task["output"], read(text))
