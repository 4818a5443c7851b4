"""Stored results and approvals hold these hashes. Release af17c77 computed each one, so none may ever change."""

import pytest

from tests.rules.builder import Builder

TEXTS = {
    "brief": """### G1: Orders are *counted*

Every day,
at the café.

### C1: No budget
### A1: Staff have phones
- Source: "deck.pdf, page 3"
""",
    "topics": """### T1: Phones
- Priority: p1
- Covers: users and data
- Tests: A1
- Follows: T2
- Proposal: Killed
- Quote: “nobody has one”

1. Who has one?
2. متى؟
""",
    "architecture": """### N1: Take an order
- Serves: G1, A1
- Primitive: custom-data
- Data type: `Event`
- Name: Order
- Fields: till, count (int)
- Tags: Shop; food
- Deferred: after the pilot

### X1: No server
- Affects: [N1](#n1)
- Workaround: a local
  file
""",
    "plan": """### V1: It fits
- Kind: real data
- Tests: A1, N1
- Run: `grep  -q good spike`
- Reads: N1
- Writes: N1

### V2: It installs
- Kind: deployment
- Tests: X1
- Manual: watch the owner

### M1: Take orders
- Delivers: N1
- After: M2-M3
- Accept:
  ```sh
  make
  make test
  ```

#### Milestone M1 notes

Keep it small. <!-- for now -->

### [M2](#m2): 借用（一）
- Delivers: N1
- \u200fAfter: M1
- Accept: true。

### S1: Install
- Run: make install
""",
    "retro": "### L1: Ask for the data first\n- Tags: data\n\nIt was late.\n",
}
ITEM_HASHES = {
    "G1": "ded3fcfd65c2ae4284fafa27c3927afe",
    "C1": "2dbd7b05bc9a8f54da1beba69c97a7c1",
    "A1": "bdbea13c437eaa4cbe6b0b377215e8ec",
    "T1": "f1eefe9915fb1198fd44265b388cd4c4",
    "N1": "09674fe98f120824cb28fe3f39455553",
    "X1": "0812f11fb3c8a374118d79a6a650540a",
    "V1": "0a61aa01612a3ee15616cd77503ec09e",
    "V2": "75f9667a71c6a9fd19f6d278a2027c7b",
    "M1": "652fb9c0d0a8a5b755b7dc5426e221f6",
    "M2": "984e33c20a65756795ac2b8004b69ba8",
    "S1": "6db31748a0afc64eea98f43cc51fc406",
    "L1": "e6e3b20ea62f511d3495f6b8a7e82da7",
}
TEXT_HASHES = {
    "brief": "1bbec050c89aab4be9abcec9b55eb4fd",
    "topics": "1a168971a7ec54286f227efa654893c1",
    "architecture": "5fd30ecc2a2fca55156f477fadbb1677",
    "plan": "df27ed862a7686de3ae167df33b7804b",
    "retro": "8fff8e8b4b3bee829d4a0bd770e910b2",
}


@pytest.fixture(scope="module")
def engagement():
    acme = Builder("fulcra")
    for name, text in TEXTS.items():
        acme.write(name, text)
    return acme.engagement


def test_an_item_of_each_kind_has_the_hash_that_the_release_gave_it(engagement):
    assert [problem for parsed in engagement.parsed.values() for problem in parsed.problems] == []
    assert {id: engagement.item_hash(item) for id, item in engagement.by_id.items()} == ITEM_HASHES


def test_each_document_has_the_hash_that_the_release_gave_it(engagement):
    assert {name: engagement.text_hash(name) for name in TEXTS} == TEXT_HASHES
