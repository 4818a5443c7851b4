"""Each fact as a sentence for the log, in which it follows the name of whoever recorded it."""

from typing import assert_never

from fde_engine.engagement import facts as ev
from fde_engine.engagement.state import State
from fde_engine.rules import deliveries, test_results
from fde_engine.rules.approvals import HOW_WORDS, code_of

_ORIGINS: dict[ev.Origin, str] = {
    "author": "revised",
    "engine": "wrote",
    "outside": "imported an outside edit of",
    "merge": "merged concurrent edits of",
}


def sentence(state: State, fact: ev.Fact) -> str:
    match fact:
        case ev.Started():
            return f"started the engagement: {fact.title}"
        case ev.Retitled():
            return f"changed the title to: {fact.title}"
        case ev.PlatformChosen():
            return f"changed the platform to: {fact.platform}"
        case ev.SourceAdded():
            return " ".join([f"added the source {fact.original}.", *fact.warnings]).rstrip(".")
        case ev.Revised():
            verb = _ORIGINS[fact.origin] if fact.blob else "deleted"
            return f"{verb} {fact.path}{', with a conflict' if fact.conflict else ''}"
        case ev.BaselineRecorded():
            return f"found {len(fact.failed)} test(s) of {fact.item} failing before the work began"
        case ev.TestsWeakened():
            return _joined(f"found that commit {fact.commit[:10]} weakens earlier tests", " ".join(fact.reasons))
        case ev.Answered():
            return _answer(fact)
        case ev.VerdictGiven():
            whose = f", as {fact.by} {'settled it' if fact.settles else 'says'}" if fact.by else ""
            return f"marked {fact.assumption} ({fact.title}) as {fact.verdict}{whose}"
        case ev.Proposed():
            what = f"that {fact.assumption} is {fact.verdict}" if fact.verdict else f"an answer to {fact.topic}"
            return f"proposed {what}, from {fact.speaker or 'words'} in {fact.quote.place}: {fact.quote.words}"
        case ev.ProposalsRuled():
            counts = f"{len(fact.confirmed)} proposal(s), corrected {len(fact.corrected)}"
            return (
                f"recorded that {fact.by} confirmed {counts} and left out {len(fact.left_out)} ({HOW_WORDS[fact.how]})"
            )
        case ev.GuessRuled():
            return _joined(f'recorded that the guess "{fact.guess}" is {fact.verdict}', fact.words)
        case ev.Decided():
            return f"decided: {fact.text}"
        case ev.Approved():
            how = (
                f"{HOW_WORDS[fact.how]} {fact.link}, version {code_of(fact.covers)}"
                if fact.link
                else HOW_WORDS[fact.how]
            )
            return _joined(f"recorded that {fact.by} approved the {fact.gate} ({how})", fact.note)
        case ev.Rejected():
            return f"recorded that {fact.by} rejected the {fact.gate}: {fact.reason}"
        case ev.PhaseEntered():
            return _move(fact)
        case ev.Requested():
            return f"recorded a request{f' from {fact.by}' if fact.by else ''}: {fact.text}"
        case ev.RequestWithdrawn():
            return _joined(f"withdrew {fact.request}", fact.reason)
        case ev.ResultRecorded():
            code = f" on {fact.commit[:10]}" if fact.commit else ""
            text = f"{fact.item} {'passed' if fact.passed else 'failed'}{code} ({test_results.describe(fact)})"
            kept = [f"kept {file.name}" for file in fact.artifacts]
            return "\n".join([_joined(text, fact.tail if fact.attested_by else fact.command), *kept])
        case ev.AttemptStarted():
            return f"gave {fact.task} to {fact.worker}, as attempt {fact.attempt}"
        case ev.AttemptSubmitted():
            return f"took {fact.commit[:10]} as submitted for {_task(state, fact.attempt)}"
        case ev.AttemptEnded():
            return _joined(f"ended the attempt at {_task(state, fact.attempt)}, {fact.outcome}", fact.detail)
        case ev.RetriesGranted():
            return f"allowed more attempts at {fact.task}"
        case ev.TaskSteered():
            return f"cancelled {fact.task}" if fact.cancels else _joined(f"steered {fact.task}", fact.note)
        case ev.WorkKept():
            return f"kept the unfinished work on {_task(state, fact.attempt)}"
        case ev.CodeSaved():
            return f"set the integration head to {fact.commit[:10]}"
        case ev.RemoteNamed():
            return f"named {fact.url} as holding the code"
        case ev.BranchChosen():
            return f"chose the work branch {fact.branch}" + (f", from {fact.base}" if fact.base else "")
        case ev.WorkdirChosen():
            return f"chose to start commands and workers in {fact.workdir or 'the top folder'}"
        case ev.Delivered():
            unfinished = f", with {', '.join(fact.unfinished)} unfinished" if fact.unfinished else ""
            return f"delivered {fact.commit[:10]}{unfinished}"
        case ev.Rechecked():
            return f"{fact.item} {'passed' if fact.passed else 'failed'} without the throw-away code ({fact.summary})"
        case ev.RunbookFollowed():
            return f"followed the runbook on {fact.commit[:10]}: {deliveries.describe_test(fact)}"
        case ev.DeliveryPushed():
            return _joined(f"pushed {fact.commit[:10]} to {fact.branch} on {fact.remote}", fact.request)
        case ev.DeliveryRuled():
            ruling = f"{'accepted' if fact.accepted else 'rejected'} the delivery of {fact.commit[:10]}"
            return _joined(f"recorded that {fact.by} {ruling} ({HOW_WORDS[fact.how]})", fact.note)
        case ev.Surveyed():
            if not (fact.files and fact.commit):
                return "withdrew the survey, since the repo holds no code yet"
            return f"surveyed {fact.files} file(s) of {fact.workdir or 'the repo'} at {fact.commit[:10]}"
        case ev.Invited():
            return f"invited {fact.name}, with the link {fact.id}, until {fact.expires[:10]}"
        case ev.LinksRevoked():
            return f"revoked the link(s) of {fact.name}: {', '.join(fact.links)}"
        case ev.Parked():
            return "\n".join(["parked the engagement", *hand_over(fact)])
        case ev.LossAccepted():
            return f"accepted the loss of {', '.join(fact.events)}"
        case ev.DirectiveSent():
            return f"sent the directive {fact.ticket}"
        case ev.AttemptTaken():
            return f"recorded that {fact.agent} has taken {_task(state, fact.attempt)}"
        case ev.QuestionAsked():
            return f"took a question about {_task(state, fact.attempt)}: {fact.text}"
        case ev.QuestionAnswered():
            return f"answered the question about {_task(state, fact.attempt)}: {fact.text}"
        case ev.ReviewPolicySet():
            how = ", by a different model" if fact.different_model else ""
            return f"made review{how} {'part' if fact.required else 'no part'} of the gates"
        case ev.ReviewRequested():
            return f"asked {fact.reviewer} to review {fact.subject} at {fact.head[:10]}"
        case ev.Reviewed():
            verb = "approved" if fact.approved else "asked for changes to"
            return _joined(f"recorded that {fact.reviewer} {verb} {fact.subject} at {fact.head[:10]}", fact.note)
        case ev.Discovered():
            active = len([found for found in fact.types if found.records])
            return f"found {len(fact.types)} data type(s) in the account, {active} with data in {fact.days} day(s)"
        case ev.Provisioned():
            return f"provisioned {fact.name} as {fact.id}"
        case ev.LessonsRecalled():
            return "\n".join(["recalled from the playbook:", *(lesson.title for lesson in fact.lessons)])
        case ev.Archived():
            return "took the engagement out of the archive" if fact.undone else "archived the engagement"
        case ev.Redacted():
            return "removed a text from the record: REDACTED stands in its place"
        case ev.UnknownFact():
            return f"recorded something that only a newer fde-engine can show ({fact.kind})"
        case _:
            assert_never(fact)


def hand_over(parked: ev.Parked) -> list[str]:
    lines = [f"Next: {action}" for action in parked.next_actions]
    lines += [f"Open question: {question}" for question in parked.open_questions]
    if parked.uncommitted:
        lines.append(f"Uncommitted, so not saved: {', '.join(parked.uncommitted)}")
    return lines


def _answer(fact: ev.Answered) -> str:
    noun = "a corrected answer" if fact.corrects else "an answer"
    verb = "parked" if fact.parked else f"recorded {noun} to"
    speaker = f" from {fact.by}" if fact.by else ""
    return _joined(f"{verb} {fact.topic} ({fact.question or fact.title}){speaker}", fact.text)


def _move(move: ev.PhaseEntered) -> str:
    if move.round:
        return f"began round {move.round}, for R{move.round}"
    verb = "stopped the engagement, moving" if move.stopped else "moved"
    back = " back" if move.is_back else ""
    how = ""
    if move.ungated:
        how = " (made outside, ungated)"
    elif len(move.leaves) > 1:
        how = " (settling a contest)"
    lines = [_joined(f"{verb}{back} from {move.source} to {move.phase}{how}", move.reason)]
    lines += [f"failing then: {failure}" for failure in move.failures]
    lines += [f"waived by {move.waived_by}, because {move.waiver}: {message}" for message in move.waived.values()]
    return "\n".join(lines)


def _task(state: State, attempt: str) -> str:
    return state.attempts[attempt].started.task if attempt in state.attempts else attempt


def _joined(text: str, detail: str) -> str:
    return f"{text}: {detail}" if detail else text
