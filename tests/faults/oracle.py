"""The guarantees, judged from the store's raw files and from git. Nothing here imports the engine."""

import json
import re
from itertools import pairwise, permutations

PHASES = ["intake", "interview", "architecture", "plan", "prototype", "build", "retro"]
APPROVALS = {
    "architecture": ("architecture", ["architecture.md", "intake/brief.md"]),
    "plan": ("plan", ["plan.md", "architecture.md"]),
    "prototype": ("verification", []),
}
ITEMS = {"prototype": "V", "build": "M"}


def marks(text):
    return set(re.findall(r"mark-\d+-", text))


def check_gates(history, file_at):
    """Each move is judged by what its writer had seen. `file_at(commit, name)` asks git."""
    for move in history.facts("phase-entered"):
        source, target = PHASES.index(move.source), PHASES.index(move.phase)
        assert not move.ungated, f"gate: {move.event} was imported, but nobody moved from outside"
        if target <= source or move.stopped:
            continue
        start = history.round_start(move.leaves[0])
        following = "build" if start and move.source == "plan" else PHASES[source + 1]
        assert move.phase == following, f"gate: {move.event} skips a phase"
        for lack in _lacks(history, move, start, file_at):
            raise AssertionError(f"gate: {move.event} enters {move.phase} without {lack}")
        if start and move.source == "build":
            _check_round(history, move, start, file_at)


def _lacks(history, move, start, file_at):
    """`start` is the move that began its round, unless that is the first."""

    def seen(*kinds):
        return history.facts(*kinds, before=move.event)

    if not start and "### G1: Orders are counted" not in history.text("intake/brief.md", move.event):
        yield "a brief"
    if move.source == "interview":
        topics = re.findall(r"# (T\d+):.*\n+- Priority: P1", history.text("interview/plan.md", move.event))
        if not topics or set(topics) - {answer.topic for answer in seen("answered")}:
            yield "an answer to each P1 topic"
        if {verdict.assumption for verdict in seen("verdict-given")} != {"A1", "A2"}:
            yield "a verdict on each assumption"
    passed = ["plan"] if start else PHASES[: PHASES.index(move.phase)]
    for gate, paths in (APPROVALS[phase] for phase in passed if phase in APPROVALS):
        rulings = [ruling for ruling in seen("approved", "rejected") if ruling.gate == gate]
        if not rulings or rulings[-1].kind != "approved":
            yield f"an approval of the {gate}"
        for path in paths:
            if history.text(path, rulings[-1].event) != history.text(path, move.event):
                yield f"an approval of {path} as it stands"
        if gate == "architecture" and _killed(history, rulings[-1].event) != _killed(history, move.event):
            yield "an approval that knew which assumptions are dead"
    plan = history.text("plan.md", move.event)
    items = re.findall(rf"^### ({ITEMS[move.source]}\d+):", plan, re.M) if move.source in ITEMS else []
    for item in items:
        if start and item in (start.get("left_out") or ()):
            continue
        if len(heads := history.heads(move.event)) != 1:
            yield "one integration head"
        [(commit, tree)] = heads.items()
        command = re.search(rf"# {item}:.*?`(.*?)`", plan, re.S)[1]
        runs = [r for r in seen("result-recorded") if (r.item, r.command, r.tree) == (item, command, tree)]
        if not any(run.passed for run in runs):
            yield f"a pass of {item} on the integrated code"
        if "good" not in file_at(commit, command.split()[-1]):
            yield f"code that passes {item}"


def _check_round(history, move, start, file_at):
    """A request is met by a command that failed when its round began, and that has passed since."""
    plan = history.text("plan.md", move.event)
    delivering = re.findall(rf"### (M\d+):.*\n- Delivers: R{start.round}\n- Accept: `(.*)`", plan)
    assert delivering, f"reused: {move.event} ends a round that has no milestone"
    for item, command in delivering:
        assert "good" not in file_at(start.commit, command.split()[-1]), f"reused: {item} passed before its round"
        passes = [r for r in history.facts("result-recorded", before=move.event) if r.item == item and r.passed]
        moves_seen = (earlier for r in passes for earlier in history.facts("phase-entered", before=r.event))
        assert any(earlier.get("round") == start.round for earlier in moves_seen), f"reused: an old pass of {item}"


def _killed(history, before):
    verdicts = {fact.assumption: fact.verdict for fact in history.facts("verdict-given", before=before)}
    return {assumption for assumption, verdict in verdicts.items() if verdict == "killed"}


def check_acceptances(history):
    """Whoever has seen an acceptance gives no second one, unless the milestone failed in between."""
    for (one, first), (other, second) in permutations(history.acceptances(), 2):
        same = all(one.values[key] == other.values[key] for key in ("task", "task_hash", "visit"))
        if same and first.event in history.past[second.event]:
            results = history.facts("result-recorded", before=other.event)
            failures = [r for r in results if r.item == one.task and r.landed and not r.passed]
            reopened = failures and first.event in history.past[other.event]
            assert reopened, f"twice: {one.task} was accepted in {first.event} and again in {second.event}"


def check_divergence(history, status):
    """`status` comes from an agent who has seen every event."""
    passed = [milestone["id"] for milestone in status["milestones"] if milestone["status"] == "passed"]
    assert not (passed and len(history.heads()) > 1), f"twice: {passed} count while the code has diverged"


def has_rival_redactions(history):
    """Whether two were made at once, so that neither writer had seen the other's."""
    events = [redaction.event for redaction in history.facts("redacted")]
    return any(one not in history.past[two] and two not in history.past[one] for one, two in permutations(events, 2))


def check_one_line(history):
    forks = [name for n, name in enumerate(history.events) if len(history.past[name]) != n]
    assert not forks, f"fork: {forks} were written beside other events, in a store that locks"


def check_moves_are_final(history):
    decisions = sorted({fact.event for fact in history.facts("phase-entered", "attempt-started")})
    rivals = [(one, later) for one, later in pairwise(decisions) if one not in history.past[later]]
    assert not rivals, f"fork: the moves or claims {rivals} did not see each other"


def check_requests(history, status):
    """Each request keeps a place of its own. It is begun or withdrawn only if someone did that to this very request."""
    shown = {record["request"]["text"]: record["status"] for record in status["rounds"] if record["request"]}
    begun = {move.get("request_key") for move in history.facts("phase-entered")}
    withdrawn = {fact.request_key for fact in history.facts("request-withdrawn")}
    for request in history.facts("requested"):
        standing = shown.get(request.text)
        is_right = standing == "queued" or request.key in (withdrawn if standing == "withdrawn" else begun)
        assert standing and is_right, f"request: {request.text} is {standing}, which nobody asked for"
        assert not (standing == "queued" and request.key in withdrawn), f"request: {request.text} came back"


def check_links(history, shown):
    """`shown` holds, by person and gate, the marks on each page that they approved from."""
    links = {fact.name for fact in history.facts("invited")}
    for fact in history.facts("approved", "rejected", "answered", "requested"):
        if fact.actor not in links:
            continue
        revoked = {revocation.name for revocation in history.facts("links-revoked", before=fact.event)}
        assert fact.actor not in revoked, f"revoked: {fact.event} came through a link that its writer knew was revoked"
        if fact.kind == "approved":
            approved = marks(history.text(f"{fact.gate}.md", fact.event))
            pages = shown.get((fact.actor, fact.gate), [])
            assert any(approved <= page for page in pages), f"unseen: {fact.event} approves {approved}, not {pages}"


def check_steering(history):
    for start, end in history.attempts():
        told, by_the_end = _steerings(history, start.task, start), _steerings(history, start.task, end)
        if len(by_the_end) > len(told):
            assert end.outcome != "accepted", f"unsteered: {end.event} accepts work from before a note"
            assert end.outcome != "failed", f"spent: {end.event} counts an attempt that was steered as failed"
        if end.outcome == "accepted":
            outputs = [fact.output for fact in history.facts("attempt-submitted") if fact.attempt == start.attempt]
            heard = marks("".join(map(history.blob, outputs)))
            notes = marks("".join(fact.note for fact in told if _rounds(history, fact) == _rounds(history, start)))
            assert notes <= heard, f"unsteered: the worker of {start.event} was not told {notes - heard}"
    for start in history.facts("attempt-started"):
        assert not _is_cancelled(history, start), f"unsteered: {start.event} starts a task that was cancelled"


def _steerings(history, task, seen_by):
    return [fact for fact in history.facts("task-steered", before=seen_by.event) if fact.task == task]


def _rounds(history, seen_by):
    return {move.op for move in history.facts("phase-entered", before=seen_by.event) if move.get("round")}


def _is_cancelled(history, start):
    """A note resumes a task. Work on it that has passed, or a new round, leaves nothing to hold back."""
    is_cancelled = False
    for fact in history.facts("task-steered", "result-recorded", "phase-entered", before=start.event):
        if fact.get("task") == start.task:
            is_cancelled = fact.cancels
        elif fact.get("passed") or fact.get("round"):
            is_cancelled = False
    return is_cancelled


def check_redacted_journal(history, text):
    """No event holds the text, and nor does any content that an event names."""
    for name, event in history.events.items():
        blobs = [history.root / "blobs" / blob for blob in re.findall(r"\b[0-9a-f]{64}\b", _without_hashes(event))]
        assert text not in json.dumps(event) and not holders(blobs, text), f"unredacted: {name}"


def _without_hashes(event):
    """A redaction names the blobs that it replaced."""
    return json.dumps([fact for fact in event["facts"] if fact["kind"] != "redacted"])


def holders(places, text):
    files = (file for place in places for file in (place, *place.rglob("*")) if file.is_file())
    return sorted(str(file) for file in files if text.encode() in file.read_bytes())


def files_of_engagement(store):
    paths = (file.relative_to(store) for file in store.rglob("*") if file.is_file())
    return sorted(str(path) for path in paths if "acme" in str(path) and ".locks" not in path.parts)


def check_nothing_inherited(store, old_ops, old_marks):
    """A new engagement has no event of its deleted namesake's, and nothing that was said or written there."""
    stored = "".join(file.read_text("latin-1") for file in store.rglob("*") if file.is_file())
    assert not (old := old_marks & marks(stored) | {op for op in old_ops if op in stored}), f"undeleted: {old}"
