"""The examples in each command's help and in the command reference."""

EXAMPLES = {
    "": ["run acme --from deck.pdf", "list", "resume acme --checkout acme"],
    "run": [
        "run acme --from deck.pdf --worker claude",
        "run acme --worker codex --jobs 3 --budget 20",
        "run acme --branch feature/orders --workdir apps/shop",
    ],
    "change": [
        'change acme "Totals are a penny out" --from receipt.pdf',
        """change typo "Correct the greeting" --accept 'grep -q Welcome app.py'""",
    ],
    "init": ['init acme --title "Acme Orders" --from deck.pdf', "init tips --idea 'Split the tips' --repo ../till"],
    "steer": ['steer acme M2 "Use the rounding in money.py"', "steer acme M3 --cancel"],
    "add": ["add acme prices.xlsx notes.docx"],
    "sync": ["sync acme push"],
    "status": ["status acme"],
    "next": ["next acme --json"],
    "resume": ["resume acme", "resume acme --checkout acme"],
    "list": ["list", "list --phase build", "list --archived"],
    "log": ["log acme", "log acme --evidence M1 --output shots"],
    "cost": ["cost acme"],
    "trace": ["trace acme", "trace acme N2 --mermaid"],
    "report": ["report acme --output acme.html", "report acme --no-costs", "report"],
    "answer": [
        'answer acme T3 "Only the owner sees it" --kills A1',
        "answer acme --file reply.eml",
        "answer acme --propose proposals.md",
        'answer acme --confirm 1-8 --leave-out 3 --by "The owner"',
    ],
    "decide": ['decide acme "Poll at log-in: the laptop is off at night"'],
    "serve": ["serve", "serve --port 9000 --allow-host pages.example.com"],
    "invite": [
        'invite acme --name "The owner" --url https://pages.example.com',
        'invite acme --name "The owner" --revoke',
        'invite --overview --name "The engineer"',
    ],
    "approve": ['approve acme plan --by "The owner"', 'approve acme delivery --by "The owner"'],
    "reject": ['reject acme plan --reason "Test it on the old laptop"'],
    "trust": ["trust acme", "trust acme --runbook"],
    "verify": ["verify acme", "verify acme M2"],
    "attest": ['attest acme V3 --by "The owner" --note "Took a minute" --file till.jpg'],
    "phase": ["phase acme build", 'phase acme plan --reason "V2 failed"'],
    "stop": ['stop acme --reason "Nobody will pay for it"'],
    "discover": ["discover acme --days 30"],
    "provision": ["provision acme --dry-run"],
    "delegate": ["delegate acme M2 --to builder"],
    "work": ["work --agent builder --worker claude --once"],
    "collect": ["collect acme"],
    "tasks": ["tasks acme"],
    "review": ["review acme plan --reviewer critic"],
    "stash": ["stash list"],
    "install": ["install --hooks --dry-run", "install --user"],
    "context": ["context"],
    "mcp": ["mcp --store fulcra"],
    "deliver": ["deliver acme --worker claude", "deliver acme --push"],
    "park": ['park acme --next "Rewrite V2" --question "Who can install it?"'],
    "copy": ["copy acme --to fulcra"],
    "redact": ["redact acme", "redact acme --yes"],
    "archive": ["archive acme", "archive acme --undo"],
    "delete": ["delete acme"],
    "doctor": ["doctor", "doctor acme"],
}


def epilog(command: str) -> str:
    """The opening `\\b` tells the help formatter not to rewrap the lines."""
    return "\n".join(["\b", "Examples:", *(f"  fde-engine {example}" for example in EXAMPLES[command])])
