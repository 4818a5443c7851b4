import pytest

from tests import acme
from tests.acme import put, reach

BRIEF = acme.BRIEF + "- Source: the Idea, line 1\n"
ARCHITECTURE = acme.ARCHITECTURE.replace("Serves: G1", "Serves: G1, A2", 1)
PLAN = acme.PLAN.replace("Tests: A2", "Tests: A2, N2")


def built(fde):
    reach(fde, "interview", brief=BRIEF)
    fde("answer", "acme", "A2", "About a thousand a year.", "--parks", "A2")
    reach(fde, "build", architecture=ARCHITECTURE, plan=PLAN)
    commit = fde.commit(m1="good", m2="good")
    fde("verify", "acme")
    return commit[:10]


def ids(fde, id):
    return [node["id"] for node in fde.json("trace", "acme", id)["nodes"] if node["kind"] not in ("commit", "answer")]


@pytest.mark.slow
def test_an_item_is_followed_both_ways_and_an_edit_makes_only_its_own_work_stale(fde):
    commit = built(fde)
    assert ids(fde, "n1") == ids(fde, "M1") == ["idea.txt", "G1", "A2", "N1", "X1", "V2", "M1"]
    assert ids(fde, "M2") == ["G1", "N2", "X1", "V1", "M2"]
    assert {"idea.txt", "M1", "M2"} <= set(ids(fde, commit[:7]))
    assert commit in fde("trace", "acme", "idea.txt").out
    text = fde("trace", "acme", "N1").out
    assert '"About a thousand a year."' in text and "* need       N1: Take an order <- G1, A2, T" in text
    topic = fde.json("trace", "acme")["coverage"][0]["serves"][2]
    notes = fde.json("trace", "acme")["notes"]
    assert notes == ["V1: passed on the prototype", "V1, V2, M1, M2: judged by exit code alone"]
    assert fde("trace", "acme").out.splitlines() == [
        f"N1 Take an order\tG1, A2 parked, {topic}\tV2 passed\tM1 passed\t{commit}",
        f"N2 Count the orders\tG1\tV1 passed\tM2 passed\t{commit}",
        "No loose ends.",
        *(f"note: {note}" for note in notes),
    ]
    assert "N1" in fde.error("trace", "acme", "N7")["hint"]

    put(fde, "architecture", ARCHITECTURE.replace("Take an order", "Take an order by phone"))
    assert "not pushed" in fde("trace", "acme").err
    fde("sync", "acme", "push")
    assert acme.statuses(fde) == {"V1": "passed", "V2": "stale", "M1": "stale", "M2": "passed"}
    stale = fde.json("trace", "acme")["stale"]
    assert stale[:2] == [
        "V2 (It runs in the shop) is stale: N1 changed since it was last run.",
        "M1 (Take orders) is stale: N1 changed since it was last run.",
    ]
    assert "but the architecture changed since" in stale[2]


def test_loose_ends_are_listed(fde):
    reach(fde, "plan")
    put(fde, "brief", acme.BRIEF + "\n### G2: Waste falls\n\n### A3: Cooks read\n")
    put(fde, "plan", acme.PLAN.replace("Tests: A2", "Tests: A9").replace("Delivers: N2", "Delivers: N1"))
    fde("sync", "acme", "push")
    assert fde.json("trace", "acme")["loose_ends"] == [
        "No need serves G2 (Waste falls).",
        "No check tests A2 (Orders fit in one file).",
        "A3 (Cooks read) has no verdict.",
        "No check tests N2 (Count the orders).",
        "No milestone delivers N2 (Count the orders).",
        "V1 cites A9, which does not exist.",
    ]


def test_a_title_stays_text_in_the_chart(fde):
    reach(fde, "plan", architecture=acme.ARCHITECTURE.replace("Take an order", 'Café "] <b> %% `x`;'))
    chart = fde("trace", "acme", "N1", "--mermaid").out.splitlines()
    assert chart[:3] == [
        "flowchart LR",
        '  n0["G1: Orders are counted"]',
        '  n1["N1: Café #34;#93; #60;b#62; #37;#37; #96;x#96;#59;"]',
    ]
    assert "  n0 --> n1" in chart
