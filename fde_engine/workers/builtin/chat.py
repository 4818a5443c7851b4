"""The model behind the endpoint: each reply is streamed, and what it cost is counted."""

from collections.abc import AsyncIterator
from dataclasses import dataclass

from openai import AsyncOpenAI, DefaultAsyncHttpxClient
from openai.types import CompletionUsage
from openai.types.chat import ChatCompletionChunk
from pydantic_ai.exceptions import UsageLimitExceeded
from pydantic_ai.messages import ModelMessage, ModelResponse
from pydantic_ai.models import ModelRequestParameters
from pydantic_ai.models.openai import OpenAIChatModel, OpenAIStreamedResponse
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider
from pydantic_ai.settings import ModelSettings

from fde_engine.engagement.facts import Usage
from fde_engine.settings import Settings
from fde_engine.workers.builtin.endpoint import Endpoint
from fde_engine.workers.protocol import Assignment

_PROFILE = OpenAIModelProfile(
    # A stream that just stops would otherwise pass for a whole reply.
    openai_chat_streaming_requires_finish_reason=True,
    # Many local servers support neither of these.
    openai_chat_supports_multiple_system_messages=False,
    openai_supports_strict_tool_definition=False,
)


@dataclass
class _Stream(OpenAIStreamedResponse):
    """A stream that keeps the server's own usage figures, since the library guesses prices from the model's name."""

    reported: CompletionUsage | None = None

    async def validate_chunks(self) -> AsyncIterator[ChatCompletionChunk]:
        async for chunk in super().validate_chunks():
            self.reported = chunk.usage or self.reported
            yield chunk


class Chat(OpenAIChatModel):
    def __init__(self, model: str, endpoint: Endpoint, settings: Settings, assignment: Assignment) -> None:
        client = AsyncOpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",  # Given nothing, the client would send OPENAI_API_KEY.
            max_retries=0,
            http_client=DefaultAsyncHttpxClient(follow_redirects=False),
        )
        super().__init__(model, provider=OpenAIProvider(openai_client=client), profile=_PROFILE)
        self.replies: list[CompletionUsage | None] = []
        self._prices = settings.input_price, settings.output_price
        self._assignment = assignment

    @property
    def streamed_response_cls(self) -> type[OpenAIStreamedResponse]:
        return _Stream

    async def request(
        self,
        messages: list[ModelMessage],
        model_settings: ModelSettings | None,
        model_request_parameters: ModelRequestParameters,
    ) -> ModelResponse:
        """The agent gets only whole replies, so it can retry one that breaks off, and runs no half of a tool call."""
        cost, budget = self.spent.cost, self._assignment.budget
        if cost is not None and budget is not None and cost >= budget:
            raise UsageLimitExceeded(f"The budget is spent: this attempt cost ${cost:.4f}.")
        async with self.request_stream(messages, model_settings, model_request_parameters) as stream:
            shown = 0
            async for _ in stream:
                text = stream.get().text or ""
                self._assignment.tick(text[shown:].encode(errors="replace"))
                shown = len(text)
        self._assignment.tick(b"\n")
        assert isinstance(stream, _Stream)
        self.replies.append(stream.reported)
        return stream.get()

    @property
    def spent(self) -> Usage:
        counted = [reply for reply in self.replies if reply]
        if not counted:
            return Usage(model=self.model_name)
        costs = [cost for reply in counted if (cost := self._cost(reply)) is not None]
        return Usage(
            model=self.model_name,
            input_tokens=sum(reply.prompt_tokens or 0 for reply in counted),
            output_tokens=sum(reply.completion_tokens or 0 for reply in counted),
            cost=sum(costs) if costs else None,
        )

    def _cost(self, reply: CompletionUsage) -> float | None:
        """The cost that the server gives, else what the prices in the settings make it, else None."""
        cost = getattr(reply, "cost", None)
        if isinstance(cost, int | float) and 0 <= cost < float("inf"):
            return cost
        price_in, price_out = self._prices
        if price_in is None or price_out is None:
            return None
        return ((reply.prompt_tokens or 0) * price_in + (reply.completion_tokens or 0) * price_out) / 1e6
