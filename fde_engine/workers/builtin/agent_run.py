"""One attempt by the built-in worker: the agent's run, and what its ending means."""

from contextlib import AsyncExitStack
from json import JSONDecodeError

import pydantic_ai
from anyio.from_thread import start_blocking_portal
from pydantic_ai import Agent, CallToolsNode, ModelRequestNode, UsageLimits
from pydantic_ai import exceptions as errors
from pydantic_ai.capabilities import TRANSIENT_MODEL_ERRORS, RetryOnModelErrors

from fde_engine.errors import FdeError
from fde_engine.render.templates import Templates
from fde_engine.settings import Settings
from fde_engine.workers.builtin import equipment
from fde_engine.workers.builtin.chat import Chat
from fde_engine.workers.builtin.endpoint import Endpoint
from fde_engine.workers.builtin.model_transcript import Transcript
from fde_engine.workers.builtin.shell_tool import Shell
from fde_engine.workers.protocol import Assignment, Report

REQUESTS = 200
REPEATS = 6
TRIES = 5
LONGEST_WAIT = 60
_OUTAGES = (errors.ModelUnavailableError, errors.ModelServerError, errors.ModelConnectionError)

# Showing the banner also starts a daily check for new releases, at a host that the user did not name.
pydantic_ai.BANNER_ENABLED = False


class AgentRun:
    def __init__(
        self, model: str, endpoint: Endpoint, settings: Settings, assignment: Assignment, was_reached: bool
    ) -> None:
        self._was_reached = was_reached  # If so, a server that does not answer is down, and its address is not wrong.
        self.endpoint = endpoint
        self.settings = settings
        self._assignment = assignment
        self.chat = Chat(model, endpoint, settings, assignment)
        self.shell = Shell(assignment, settings, endpoint)
        self.transcript = Transcript(endpoint, assignment.say)

    def run(self) -> Report:
        # Leaving the portal by Ctrl-C cancels the conversation, and waits until its servers have closed.
        with start_blocking_portal() as portal:
            conversation = portal.start_task_soon(self._converse)
            self.shell.serve(conversation)
        error = conversation.exception()
        causes = [self._cause(error)] if error else []
        if self.shell.refused:
            causes.append(self._refusals())
        cause = self.endpoint.hide_key("\n".join(causes))
        if _is_quota(error):
            return Report("quota", str(self.transcript), cause, self.chat.spent)
        if isinstance(error, _OUTAGES):
            return Report("outage", str(self.transcript), cause, self.chat.spent)
        return Report("failed" if error else "submitted", str(self.transcript), cause, self.chat.spent)

    def _refusals(self) -> str:
        commands = ", ".join(f"`{command}`" for command in dict.fromkeys(self.shell.refused))
        shown = self.endpoint.hide_key(commands)[:1000]
        return f"These commands were refused: {shown}. The setting `allow` (FDE_ALLOW) permits more."

    async def _converse(self) -> None:
        assignment, settings = self._assignment, self.settings
        retry = RetryOnModelErrors[None](retry_on=self._may_pass, max_attempts=TRIES, max_delay=LONGEST_WAIT)
        conventions = equipment.conventions(assignment)
        values = {"task": assignment, "prefixes": self.shell.prefixes, "conventions": conventions}
        async with self.chat.client, AsyncExitStack() as stack:
            agent = Agent(
                self.chat,
                instructions=Templates(settings.templates).render("prompts/builtin.md.j2", **values),
                output_type=[str, type(None)],  # Some models say nothing when they have finished.
                tools=[self.shell.shell],
                toolsets=await equipment.mcp_servers(settings.mcp_servers, stack),
                capabilities=equipment.capabilities(assignment, settings.context_window, retry),
                retries={"tools": REQUESTS},
            )
            stack.enter_context(agent.parallel_tool_call_execution_mode("sequential"))
            limits = UsageLimits(request_limit=REQUESTS)
            async with agent.iter(assignment.prompt, usage_limits=limits, timeout=assignment.timeout) as run:
                async for node in run:
                    if isinstance(node, CallToolsNode):
                        self.transcript.add(node.model_response)
                    elif isinstance(node, ModelRequestNode):
                        self.transcript.add(node.request)
                        if self.transcript.repeats(REPEATS):
                            raise errors.UnexpectedModelBehavior(f"It did the same thing {REPEATS} times in a row.")
                    assignment.transcribe(self.transcript.take_new())
                    assignment.report_usage(self.chat.spent)

    def _may_pass(self, error: Exception) -> bool:
        """Whether a request that failed so is worth sending again."""
        garbled = isinstance(error, errors.ModelInvalidResponseError) or isinstance(error.__cause__, JSONDecodeError)
        if not (garbled or isinstance(error, TRANSIENT_MODEL_ERRORS)) or self._cannot_start(error):
            return False
        self.transcript.note(f"A request failed: {self._summary(error)}")
        return True

    def _cannot_start(self, error: BaseException) -> bool:
        """Once the model has answered there is work and cost to record, so any error ends a real attempt."""
        if self.chat.replies or _is_quota(error) or isinstance(error, errors.ModelContextWindowExceededError):
            return False
        if status := _status(error):
            return 300 <= status < 500 and not isinstance(error, TRANSIENT_MODEL_ERRORS)
        return isinstance(error, errors.ModelConnectionError) and error.phase == "connect" and not self._was_reached

    def _cause(self, error: BaseException) -> str:
        """Why the attempt failed. An error that should spend no attempt is raised instead."""
        if isinstance(error, FdeError):
            raise error
        if self._cannot_start(error):
            raise self.endpoint.unusable(self.chat.model_name, _status(error), self._summary(error))
        match error:
            case errors.RunTimedOut():
                return f"The worker timed out after {self._assignment.timeout:g} s."
            case errors.UsageLimitExceeded() if "request_limit" in error.message:
                return f"The model did not finish in {REQUESTS} requests."
            case errors.UsageLimitExceeded():
                return f"{error.message.partition('. ')[0]}."
            case errors.ModelContextWindowExceededError():
                return f"The model's context is full. Set FDE_CONTEXT_WINDOW to its real size. {self._summary(error)}"
            case errors.ModelAPIError():
                return f"The request to {self.endpoint.url} failed: {self._summary(error)}"
        return f"The model's run ended early. {self._summary(error)}"

    def _summary(self, error: BaseException) -> str:
        text = str(error) or repr(error)
        if isinstance(error, errors.ModelHTTPError):
            body = error.body.get("message", error.body) if isinstance(error.body, dict) else error.body
            text = f"HTTP {error.status_code}, {body or 'with no reason given'}"
        return " ".join(self.endpoint.hide_key(text).split())[:300]


def _is_quota(error: BaseException | None) -> bool:
    limited = isinstance(error, errors.ModelQuotaExceededError | errors.ModelRateLimitError)
    return limited or _status(error) in (402, 429)


def _status(error: BaseException | None) -> int | None:
    """The HTTP status behind an error. For a redirect, only the client's error that caused it has one."""
    if error is None:
        return None
    return getattr(error, "status_code", None) or getattr(error.__cause__, "status_code", None)
