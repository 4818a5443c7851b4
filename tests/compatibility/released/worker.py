"""The documents of an invented shop. As a program, it is a `cmd:` worker that does every task well.

With PROMPTS set, it adds each prompt to that file. With FAIL set, it writes code that does not pass.
"""

import json
import os
import sys
from pathlib import Path

BRIEF = """# Brief

### G1: Orders are counted

### C1: No budget

### A1: Staff have phones
- Source: the idea
"""

ARCHITECTURE = """# Architecture

## Tenancy

The shop holds its own orders.

## Needs

### N1: Take an order
- Serves: G1
- Primitive: none

### N2: Count the orders
- Serves: G1
- Primitive: none

### X1: Nothing runs on a server
- Affects: N1, N2
- Workaround: a local file
"""

PLAN = """# Plan

### S1: Make a scratch folder
- Run: `mkdir -p scratch`

### V1: The real orders fit
- Kind: real-data
- Tests: N1
- Run: `grep -q good spike`

### V2: It runs in the shop
- Kind: deployment
- Tests: N2
- Run: `test -f spike`

### M1: Take orders
- Delivers: N1
- Accept: `grep -q good m1`

### M2: Count orders
- Delivers: N2
- After: M1
- Accept: `grep -q good m2`
"""

RETRO = "# Retro\n\n### L1: Ask for the data first\n- Tags: data\n\nIt was late.\n"

FULCRA_ARCHITECTURE = """# Architecture

### N1: Take an order
- Serves: G1
- Primitive: custom-data
- Data type: Event
- Name: Order
- Fields: dish, portions: integer
- Tags: lunch

### N2: Count the orders
- Serves: G1
- Primitive: existing-data
- Data type: StepCount

### N3: Keep the receipts
- Serves: C1
- Primitive: files
- Deferred: after the pilot

## Tenancy

- Accounts: single
- Path: each shop gets an account after the pilot
"""

FULCRA_PLAN = PLAN.replace("- Tests: N1\n", "- Tests: N1\n- Reads: N2\n- Writes: N1\n")
MANUAL_CHECK = "\n### V3: The owner can use it\n- Kind: assumption\n- Tests: A1\n- Manual: watch the owner\n"

TEXTS = {"brief": BRIEF, "architecture": ARCHITECTURE, "plan": PLAN, "retro": RETRO}
DESIGNS = {
    "plain": TEXTS,
    "manual": TEXTS | {"plan": PLAN + MANUAL_CHECK},
    "fulcra": TEXTS | {"architecture": FULCRA_ARCHITECTURE, "plan": FULCRA_PLAN + MANUAL_CHECK},
}


def hire(machine, design="plain"):
    """Name this worker by a variable, so that no path is stored."""
    machine.env |= {"PYTHON": sys.executable, "WORKER": __file__}
    return f'cmd:"$PYTHON" -S "$WORKER" {design}'


def work(texts):
    task, prompt = json.loads(Path(os.environ["FDE_TASK"]).read_text()), sys.stdin.read()
    if "PROMPTS" in os.environ:
        with Path(os.environ["PROMPTS"]).open("a") as file:
            file.write(prompt)
    if task["kind"] == "review":
        Path(task["output"]).write_text(os.environ.get("VERDICT", "approve"))
    elif task["id"] in texts:
        Path(task["output"]).write_text(texts[task["id"]])
    elif not task["output"]:
        name = "spike" if task["kind"] == "prototype" else task["id"].lower()
        Path(name).write_text("bad" if "FAIL" in os.environ else "good")


if __name__ == "__main__":
    work(DESIGNS[sys.argv[1]])
