"""Each action in the words of the command line. Workers and agents on the bus have a shell, so they read these too."""

import shlex
from typing import NamedTuple

from fde_engine.remedies import Action, ActionKind
from fde_engine.render.wording import Wording

# The commands that take --continue.
FINISH_A_STEP = {"init", "change", "sync", "answer", "approve", "reject", "trust", "verify", "attest", "phase"}
_VERDICT_FLAGS = {"validated": "--validates", "killed": "--kills", "parked": "--parks"}


class _Words(NamedTuple):
    arguments: str  # Empty for an action that is a flag of the command in hand, or no command of ours.
    sentence: str = "Run {command}."


_WORDS: dict[ActionKind, _Words] = {
    "edit": _Words("sync {slug} push", "Edit {file}, then run {command}."),
    "push": _Words("sync {slug} push"),
    "reread": _Words("", "The mirror is up to date now. Read it, then approve again."),
    "answer": _Words('answer {slug} {subject} "their words"'),
    "answer-or-park": _Words('answer {slug} {subject} "the answer"', "Run {command}, or park it with --park."),
    "give-verdict": _Words(
        'answer {slug} {subject} "what you learned" --validates {subject}', "Run {command} (or --kills, or --parks)."
    ),
    "confirm-verdict": _Words("answer {slug} {subject} {verdict} {subject}", "If the client agrees, run {command}."),
    "settle-dispute": _Words(
        'answer {slug} {subject} "why" --validates {subject} --settle --by NAME',
        "Settle it with {command} (or --kills, or --parks).",
    ),
    "correct-answer": _Words("", 'To replace an answer, add --corrects "some of its words".'),
    "propose": _Words("answer {slug} --propose FILE", "Propose them with {command}."),
    "see-proposals": _Words("answer {slug} --proposals", "See them with {command}."),
    "confirm-proposals": _Words(
        "answer {slug} --confirm {subject} --by NAME",
        'Once the client agrees, run {command}. Add --leave-out N or --correct "N=their words" for any that is wrong.',
    ),
    "answer-worker": _Words('answer {slug} {subject} "the answer"'),
    "rule-on-guess": _Words(
        'answer {slug} {subject} "their words" --validates {subject}',
        "Run {command}. Use --kills if it is wrong, or --parks to go on without knowing.",
    ),
    "questionnaire": _Words("answer {slug} --blank", "{command} prints a form."),
    "approve": _Words("approve {slug} {subject} --by NAME"),
    "trust": _Words("trust {slug}", "Read them with {command}, and add --yes to allow them."),
    "verify": _Words("verify {slug} {subject}"),
    "attest": _Words("attest {slug} {subject} --by NAME"),
    "review": _Words("review {slug} {subject} --reviewer {reviewer}"),
    "collect": _Words("collect {slug}"),
    "advance": _Words("phase {slug} {subject}"),
    "settle": _Words('phase {slug} PHASE --reason "why"', "Settle it with {command}."),
    "waive": _Words('phase {slug} {subject} --waive "why" --by NAME', "To go on regardless, run {command}."),
    "waive-items": _Words("", "Add --waive-item {subject}."),
    "retry": _Words("run {slug} --retry {subject}"),
    "steer": _Words('steer {slug} {subject} "a note"', "To resume it with a note, run {command}."),
    "raise-budget": _Words("", "Run again with a larger --budget."),
    "next": _Words("next {slug}", "See {command}."),
    "status": _Words("status {slug}", "See {command}."),
    "resume": _Words("resume {slug}", "For its brief, run {command}."),
    "log": _Words("log {slug}", "See {command}."),
    "list": _Words("list", "See what is there with {command}."),
    "cost": _Words("cost {slug}", "See {command}."),
    "see-bus": _Words("resume {slug} --json", "See {command}."),
    "list-stash": _Words("stash list", "See {command}."),
    "init": _Words("init {slug}", "To start it, run {command}."),
    "start-run": _Words("run {slug} --from FILE", "To start it, run {command}, or give --idea TEXT."),
    "continue": _Words("run {slug}", "Continue it with {command}."),
    "change": _Words('change {slug} "the request" --from FILE', "To have it acted on, run {command}."),
    "begin-round": _Words("change {slug}"),
    "checkout": _Words("resume {slug} --checkout {folder}", "Get the code with {command}."),
    "park": _Words("park {slug}"),
    "park-with-remote": _Words("park {slug} --remote {remote}", "Name the remote with {command}."),
    "leave-notes": _Words("", "Say what comes next with --next."),
    "name-repo": _Words("", "Name the code's repo with --repo."),
    "set-workdir": _Words("run {slug} --workdir {folder}", "To start them there, run {command}."),
    "name-agent": _Words("", "Give another name with --agent."),
    "copy": _Words("copy SLUG --store {folder} --to {detail}", "Bring one over with {command}."),
    "copy-back": _Words("copy {slug} --store {folder} --to {detail}", "To work here, first run {command}."),
    "deliver": _Words("deliver {slug}"),
    "write-runbook": _Words("deliver {slug}", "Edit {file} and run {command}, or add --worker to have that done."),
    "trust-runbook": _Words("trust {slug} --runbook", "Read them with {command}, and add --yes to allow them."),
    "follow-runbook": _Words("deliver {slug}", "To have them followed, run {command}."),
    "doctor": _Words("doctor {slug}"),
    "accept-loss": _Words("doctor {slug} --accept-loss", "To go on without it, run {command}."),
    "upgrade": _Words("", "Upgrade fde-engine to read it."),
    "allow-secrets": _Words("", "If it is no secret, add --unsafe-allow-secrets."),
    "discover": _Words("discover {slug}"),
    "provision": _Words("provision {slug}"),
}


class CommandLine(Wording):
    def action(self, action: Action) -> str:
        file = self.file(action.slug, action.subject)
        return _WORDS[action.kind].sentence.format(command=self.reference(action), file=file, subject=action.subject)

    def command(self, action: Action) -> str:
        arguments = _WORDS[action.kind].arguments.format(
            slug=action.slug,
            subject=action.subject,
            detail=action.detail,
            folder=shlex.quote(action.subject or "DIR"),
            remote=shlex.quote(action.subject or "URL"),
            reviewer=shlex.quote(action.detail or "AGENT"),
            verdict=_VERDICT_FLAGS.get(action.detail),
        )
        return f"fde-engine {arguments}".strip() if arguments else ""

    def reference(self, action: Action) -> str:
        return f"`{self.command(action)}`"

    def file(self, slug: str, path: str) -> str:
        return f"fde/{slug}/{path}"


COMMAND_LINE = CommandLine()
