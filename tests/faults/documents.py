"""What the agents write. Every edit leaves a mark of its own, which no later edit removes."""

import re

from tests import acme
from tests.faults.oracle import marks

LINES = 3
PRIVATE = ("Private-word-one", "Private-word-two")
PATHS = acme.PATHS | {"notes": "notes.md"}
SCAFFOLD = re.compile("Replace every TODO|L1: TODO")  # Only a mirror that was there in its phase gets one.
# A result for a plan without these does not count for a plan with them.
STRICTER = {"grep -q good spike": "grep -sq good spike", "grep -q good m1": "grep -sq good m1"}

# It keeps to the shell's own commands where it can, because most of a schedule's time goes on starting processes.
# It repeats the notes in its prompt, so that its transcript shows what it was told.
WORKER = """cmd:read -r task < "$FDE_TASK"; id=${task#*'"id": "'}; id=${id%%'"'*}
while read -r line; do case $line in
*"Note mark-"*) echo "$line";;
*"good request-"*) request=${line#*good }; request=${request%%\\`*};;
esac; done
case $id in
M[12]) echo "WORK" > m${id#M}; echo $id >> by-$FDE_AGENT;;
M?) echo "WORK" > "${request:-m1}"; echo $id >> by-$FDE_AGENT;;
prototype) echo "WORK" > spike; echo $id >> by-$FDE_AGENT;;
topics) ;;
*) if grep -q '^## Notes' $id.md; then echo Revised. >> $id.md; else cp "$HOME/$id.md" .; fi;;
esac"""


def worker(work="good"):
    return WORKER.replace("WORK", work)


def accept(mark):
    """The command that shows a request to be met."""
    return f"grep -q good request-{mark.split('-')[1]}"


def text(name, marked=(), strict=False, rounds=""):
    """Marks share a few lines, so that some edits merge cleanly and some overlap."""
    lines = [[f"Line {n}:"] for n in range(LINES)]
    for mark in sorted(marked):
        lines[int(mark.split("-")[1]) % LINES].append(mark)
    body = acme.TEXTS.get(name, "")
    for loose, stricter in STRICTER.items() if strict else ():
        body = body.replace(loose, stricter)
    notes = "".join(f"\n{' '.join(line)}\n\nApart.\n" for line in lines)
    return f"{body}\n## Notes\n\n{' and '.join(PRIVATE)}\n{notes}{rounds}"


def _rounds(plan):
    """The milestones that rounds have added, each with an Accept command."""
    found = re.findall(r"^### (M\d+): (mark-\d+-)\n- Delivers: (R\d+)\n- Accept: (.*)", plan, re.M)
    written = {}
    for id, mark, request, command in found:
        command = command.replace("TODO", f"`{accept(mark)}`")
        written.setdefault(id, f"\n### {id}: {mark}\n- Delivers: {request}\n- Accept: {command}\n")
    return "".join(written.values())


def edit(agent, name, *new, strict=False):
    """Write a document afresh with every mark that it holds, which also resolves any conflict in it."""
    file = agent.folder / "fde/acme" / PATHS[name]
    old = file.read_text() if file.exists() else ""
    agent.write(file, text(name, marks(old).union(new), strict or "-sq" in old, _rounds(old)))


def in_mirror(agent):
    root = agent.folder / "fde/acme"
    texts = {str(file.relative_to(root)): file.read_text() for file in sorted(root.rglob("[!.]*")) if file.is_file()}
    return {path: text for path, text in texts.items() if not SCAFFOLD.search(text)}
