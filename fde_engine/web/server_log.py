"""What the server tells the engineer. No request is logged, and a token is blanked wherever else it turns up."""

import logging
import re
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext

from fde_engine.actions.invite import TOKEN_PREFIX
from fde_engine.errors import FdeError
from fde_engine.progress import Activity, ProgressEvent
from fde_engine.remedies import Notice
from fde_engine.session.context import Context


class ServerLog(logging.Handler):
    """As a handler, it takes what the libraries log."""

    def __init__(self, context: Context) -> None:
        super().__init__(logging.WARNING)
        self._context = context

    def say(self, message: str) -> None:
        self._context.warn(re.sub(rf"{TOKEN_PREFIX}\w*", "[link]", message))

    def failure(self, error: Exception) -> None:
        if isinstance(error, FdeError):
            self.say(self._context.wording.error(error))
        else:
            self.say("".join(traceback.format_exception(error)))

    def event(self, event: ProgressEvent) -> None:
        self.say(self._context.wording.event(event))

    def emit(self, record: logging.LogRecord) -> None:
        self.say(self.format(record))


class Notes(list[str]):
    """A visit's `Progress`. The page may show the warnings, and the engineer is told of them."""

    def __init__(self, log: ServerLog) -> None:
        self._log = log

    def tell(self, event: ProgressEvent) -> None:
        if isinstance(event, Notice):
            self.append(event.message)
            self._log.event(event)

    def confirm(self, question: str) -> bool:
        return False

    def working(self, activity: Activity) -> AbstractContextManager[Callable[[bytes], None]]:
        return nullcontext(lambda output: None)
