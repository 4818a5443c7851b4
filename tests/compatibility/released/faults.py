"""Documents that between them have every fault that release af17c77 lets a person waive."""

from tests.compatibility.released.worker import ARCHITECTURE, BRIEF, FULCRA_ARCHITECTURE, PLAN

NO_ITEMS = {
    "brief": "# Brief\n\nWe will know it when we see it.\n",
    "topics": "# Topics\n\nWe talked over lunch.\n",
    "architecture": "# Architecture\n\nA page and a file.\n",
    "plan": "# Plan\n\nWe start on Monday.\n",
}

GRAMMAR = {
    "brief": BRIEF
    + """
### G1: Orders are counted again

### C2:

### A1.1: Some staff have two phones

## Notes

- A7: People will pay

### M7: Ship it
- Accept: `true`

```text
This fence has no end.
""",
    "topics": """# Topics

### T1: Everything
- Priority: urgent
- Covers: success, weather
""",
    "architecture": ARCHITECTURE.replace("The shop holds its own orders.", "- Accounts: several")
    + """
### N3: Print a receipt
- Serves: the first goal
- Primitive: printer
- Deferred: after the pilot

### N4: Refund an order
- Serves: M1
- Primtive: files
- Deferred: after the pilot

### N5: Export the orders
- Serves: G1-G9999
- Primitive: files
- Primitive: tags
- Name: TODO
- Fields: dish name
- Deferred: after the pilot

### N6: Archive the orders
- Fields: day: date
- Deferred: after the pilot

<!-- This comment has no end.
""",
    "plan": PLAN.replace("- After: M1", "- Depends on: M1")
    + """
### S2: Warm the oven
- Run: echo one
  echo two

### S3: Lay the tables
- Run: please run `true`

### S4: Open the door
- Run: `true` and then look at it

### S5: Greet the guests
- Run: `echo “hello”`

### S6: Sweep the floor

### V3: The owner likes it
- Kind: hunch
- Tests: A1

## The last piece
- Delivers: N1
- Accept: `true`
""",
}

ITEMS = {
    "brief": BRIEF + "\n### G2: Waste is halved\n\n### A2: Orders fit in one file\n\n### A3: The till has a port\n",
    "topics": """# Topics

### T1: Everything
- Priority: P1
- Covers: success, users, tenancy, data, value, deployment

### T2: Phones and files
- Priority: P1
- Tests: A1, A2
- Proposal: killed
- Quote: words that nobody said
""",
    "architecture": FULCRA_ARCHITECTURE.replace("- Path: each shop gets an account after the pilot\n", "")
    + """
### N4: Ring a bell
- Serves: A1, G9
- Primitive: none

### N5: Note a mood
- Serves: G1
- Primitive: custom-data
- Data type: Mood

### N6: Read the weather
- Serves: G1
- Primitive: existing-data
- Data type: Rainfall

### N7: Note a moment
- Serves: G1
- Primitive: custom-data
- Data type: MomentAnnotation
- Fields: dish
- Tags: a tag that is far too long for the account
""",
    "plan": PLAN.replace("- Delivers: N1\n", "- Delivers: N1\n- After: M2\n"),
}

# Each is a good brief but for its size, so a release that raises a limit finds nothing else wrong.
TOO_LARGE = {
    "bytes": BRIEF + "\n" + ("x" * 999 + "\n") * 2_001,
    "lines": BRIEF + "\n" * 50_001 + "The end.\n",
    "items": BRIEF + "".join(f"### C{number}: A rule\n" for number in range(2, 2_001)),
}
