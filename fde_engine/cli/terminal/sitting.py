"""One sitting at the terminal's interview: who is speaking, and the commands that they can type for an answer."""

import re

from fde_engine.actions.answer import record_reply
from fde_engine.cli.terminal.prompts import ask, show
from fde_engine.errors import FdeError
from fde_engine.rules.replies import Reply, Voice
from fde_engine.session.context import Context


class Sitting:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.speaker = ""
        self.questions_put: set[str] = set()  # Those that were asked or offered, so that none is again.
        self._last: tuple[str, Reply, Voice] | None = None  # The slug too.

    def record(self, slug: str, reply: Reply) -> None:
        voice = Voice(self.speaker)
        record_reply(self.context, slug, reply, voice)
        if reply.answers and not reply.parked:
            self._last = slug, reply, voice

    def read_answer(self, question: str) -> str:
        """A lone word after a slash is taken for a command, so that a mistyped one is not stored as the answer."""
        while True:
            text = ask(f"{self.speaker}: {question}" if self.speaker else question)
            command, _, rest = text.partition(" ")
            if command.lower() == "/by":
                self.speaker = rest.strip()
            elif command.lower() == "/correct":
                self._correct(rest.strip())
            elif text.lower() == "/park" or not re.fullmatch(r"/\w*", text):
                return text
            elif "/quit".startswith(text.lower()):
                raise KeyboardInterrupt
            else:
                show("The commands are /park, /by NAME, /correct TEXT and /quit.", "yellow")

    def _correct(self, words: str) -> None:
        if self._last is None or not words:
            show("Once you have given an answer, /correct and the right words replace it.", "yellow")
            return
        slug, reply, voice = self._last
        ((question, old),) = reply.answers.items()
        corrected = Reply(reply.topic, {question: words}, {})
        try:
            record_reply(self.context, slug, corrected, voice._replace(corrects=old))
        except FdeError as error:
            show(error.message, "yellow")
            return
        self._last = slug, corrected, voice
        show(f"That replaces your last answer, to {reply.topic}.", "dim")
