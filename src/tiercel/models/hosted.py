"""Models behind an API, through pydantic-ai: Anthropic, OpenAI, Bedrock and any OpenAI-compatible server."""

import asyncio
import json
import os
import re
import threading
import warnings
from collections.abc import Coroutine, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, cast
from urllib.parse import urlsplit

from tiercel.base.clock import SECOND
from tiercel.base.errors import BadInput
from tiercel.base.extras import needs
from tiercel.models.context import served_context
from tiercel.models.families import family_of
from tiercel.models.port import (
    MODEL_DEFAULT,
    Message,
    ModelCard,
    ModelFailure,
    Prompt,
    Reply,
    Settings,
    Unfinished,
    Usage,
)
from tiercel.models.secrets import scrub
from tiercel.models.thoughts import after_thought
from tiercel.models.tokens import ESTIMATE, estimate

with needs("hosted"):
    import httpx2
    from pydantic_ai import exceptions, messages
    from pydantic_ai.direct import model_request
    from pydantic_ai.models import ModelRequestParameters
    from pydantic_ai.output import OutputObjectDefinition
    from pydantic_ai.profiles.anthropic import ANTHROPIC_THINKING_BUDGET_MAP
    from pydantic_ai.tools import ToolDefinition

_KEYS = {
    "anthropic": ("ANTHROPIC_API_KEY",),
    "openai": ("OPENAI_API_KEY",),
    "bedrock": ("AWS_BEARER_TOKEN_BEDROCK", "AWS_ACCESS_KEY_ID", "AWS_PROFILE"),
}
_SERVER_KEY = "TIERCEL_MODEL_KEY"
_OWN_HOSTS = {
    "anthropic": r"api\.anthropic\.com",
    "openai": r"([a-z]+\.)?api\.openai\.com",
    # Anyone can have a host under amazonaws.com, so the service and the region must both be there.
    "bedrock": r"([\w-]+\.)?bedrock-runtime(-fips)?\.[a-z]{2}(-[a-z]+)+-[0-9]+\.((vpce\.)?amazonaws\.com|api\.aws)",
}
_LATER = "Try again later, or raise `retries=`."
_SMALLER = "Give the server a longer context, or its size as `context=`; or show less: a smaller view or arm."
# A compatible server does not say whether its model thinks, and several refuse a limit above 8,192.
_REPLY_TOKENS = {"thinking": 16384, "compatible": 8192, "plain": 2048}
_LEAST_THINKING = 1024
# The first that fits names the failure.
_FAILURES: tuple[tuple[Any, str, str], ...] = (
    ((exceptions.ModelRequestTimeout, exceptions.ModelTimeoutError), "model-timeout", "Raise `deadline=`."),
    (exceptions.ModelQuotaExceededError, "quota-exceeded", "Check the account's billing."),
    (exceptions.ModelRateLimitError, "rate-limited", _LATER),
    (exceptions.ModelAuthenticationError, "bad-key", "Check the key in the environment."),
    (exceptions.ModelNotFoundError, "missing-model", "Check the model's name and the server's address."),
    (exceptions.ModelContextWindowExceededError, "context-exceeded", _SMALLER),
    (exceptions.ModelConnectionError, "model-unreachable", "Check the network and the server's address."),
    ((exceptions.ModelServerError, exceptions.ModelUnavailableError), "provider-error", _LATER),
    ((exceptions.ModelHTTPError, exceptions.UserError), "request-rejected", "Check the model's name and settings."),
    (Exception, "malformed-reply", "Check that the address is that of the provider's API."),
)


class Hosted:
    def __init__(self, provider: str, name: str, settings: Settings) -> None:
        self._provider, self._name, self._settings = provider, name, settings
        self._url = _address(provider, settings)
        own = is_own_address(provider, self._url)
        keys = _KEYS[provider] if own else (_SERVER_KEY,)
        self._key = next(filter(None, (os.environ.get(key, "").strip() for key in keys)), "")
        if not self._key and own:
            hint = f"Set {' or '.join(_KEYS[provider])} in the environment."
            raise ModelFailure("missing-key", f"there is no key for {provider}", hint)
        self._own = own
        with needs("hosted"):
            self._model = self._connect(None)
        thinks = settings.thinking_level or self._model.profile.get("supports_thinking")
        self.max_tokens = _REPLY_TOKENS["thinking" if thinks else "plain" if own else "compatible"]
        temperature, thinking = self._accepted()
        self.card = ModelCard(
            provider=provider if own else f"{provider}-compatible",
            model=name,
            version=name,
            family=family_of(name),
            tokenizer=ESTIMATE,
            token_accounting="provider",
            endpoint_class="hosted" if own else "compatible",
            temperature=settings.temperature if temperature and settings.temperature is not None else MODEL_DEFAULT,
            thinking_level=settings.thinking_level if thinking and settings.thinking_level else MODEL_DEFAULT,
            context=settings.context or self._served_context(),
        )

    def _served_context(self) -> int | None:
        if self._own or self._provider != "openai" or not self._url:
            return None
        return served_context(self._url, self._name, self._key, self._settings.deadline / SECOND)

    def count(self, text: str) -> int:
        return estimate(text)

    def complete(self, prompts: Sequence[Prompt], max_tokens: int, stop: Sequence[str]) -> list[Reply]:
        # Stop strings are applied to the text afterwards, since many hosted models reject them.
        return [self._one(prompt, max_tokens) for prompt in prompts]

    def _one(self, prompt: Prompt, max_tokens: int) -> Reply:
        options = self._options(max_tokens)
        try:
            response = self._send(self._model, prompt, options)
        except Exception as error:
            raise self._failure(error) from None
        text = next((call.args_as_json_str() for call in response.tool_calls), after_thought(response.text or ""))
        used = response.usage
        # Some servers report no usage, and a cap must still hold.
        usage = Usage(
            used.input_tokens or sum(estimate(message.text) for message in prompt),
            used.output_tokens or estimate(text),
            used.cache_read_tokens,
            used.cache_write_tokens,
        )
        if response.finish_reason in ("content_filter", "error"):
            raise self._stopped(response.finish_reason, usage)
        if not self._own and _was_cut_short(prompt, used.input_tokens):
            message = f"the server read only {used.input_tokens:,} tokens of a prompt that is far longer"
            failure = Unfinished("context-exceeded", message, _SMALLER)
            failure.usage = usage
            raise failure
        return Reply(text, usage, cut=response.finish_reason == "length")

    def _stopped(self, reason: str, usage: Usage) -> Unfinished:
        if reason == "error":
            failure = Unfinished("provider-error", f"{self._name} broke off its reply", _LATER)
        else:
            message = f"the provider refused or filtered the reply of {self._name}"
            failure = Unfinished("reply-filtered", message, "Check the account's content filters, and try again.")
        failure.usage = usage
        return failure

    def _send(self, model: Any, prompt: Prompt, options: Any) -> messages.ModelResponse:
        with warnings.catch_warnings(action="ignore"):
            request = model_request(
                model, _history(prompt), model_settings=options, model_request_parameters=self._output()
            )
            return _wait(request)

    def _output(self) -> ModelRequestParameters:
        """Anthropic and Bedrock limit the optional fields of a native schema, so there it is a tool's arguments."""
        if (schema := self._settings.schema) is None:
            return ModelRequestParameters()
        if self._provider == "openai" and self._model.profile.get("supports_json_schema_output"):
            wanted = OutputObjectDefinition(schema, name="reply", strict=False)
            return ModelRequestParameters(output_mode="native", output_object=wanted)
        tool = ToolDefinition(name="reply", parameters_json_schema=schema, kind="output", strict=False)
        return ModelRequestParameters(output_mode="tool", output_tools=[tool], allow_text_output=False)

    def _options(self, max_tokens: int) -> Any:
        settings = self._settings
        options = {
            "max_tokens": max_tokens,
            "request_timeout": settings.deadline / SECOND,
            "max_retries": None if self._provider == "bedrock" else 0,
            "temperature": settings.temperature,
            "thinking": settings.thinking_level,
            "cache": settings.cache,
        }
        return {name: value for name, value in options.items() if value is not None} | self._thinking(max_tokens)

    def _thinking(self, max_tokens: int) -> dict[str, object]:
        """Older Claude models take a budget, which must be under `max_tokens`. A quarter is kept for the answer."""
        level, profile = self._settings.thinking_level, self._model.profile
        adaptive = profile.get(f"{self._provider}_supports_adaptive_thinking")
        claude = self._provider != "openai" and family_of(self._name) == "claude"
        if not (level and claude and profile.get("supports_thinking")) or adaptive:
            return {}
        budget = min(ANTHROPIC_THINKING_BUDGET_MAP[cast(Any, level)], max_tokens * 3 // 4)
        if budget < _LEAST_THINKING:
            message = (
                f"{self._name} thinks for {_LEAST_THINKING:,} tokens at least, and a reply may take {max_tokens:,}"
            )
            raise BadInput("bad-setting", message, "Give `max_tokens=2048` or more, or leave out `thinking_level=`.")
        thinking = {"type": "enabled", "budget_tokens": budget}
        if self._provider == "bedrock":
            return {"bedrock_additional_model_requests_fields": {"thinking": thinking}}
        return {"anthropic_thinking": thinking}

    def _accepted(self) -> tuple[bool, bool]:
        """Whether the temperature and the thinking level reach the provider, seen in a request that is never sent."""
        options = self._options(self._settings.max_tokens or self.max_tokens)
        with warnings.catch_warnings(action="ignore"):
            sent, parameters = self._model.prepare_request(options, ModelRequestParameters())
        if self._provider != "bedrock" and self._settings.temperature is not None:
            sent = {}

            def swallow(request: httpx2.Request) -> httpx2.Response:
                sent.update(json.loads(request.content))
                return httpx2.Response(400, json={})

            rehearsal = self._connect(httpx2.AsyncClient(transport=httpx2.MockTransport(swallow)))
            with suppress(exceptions.ModelAPIError, exceptions.UserError):
                self._send(rehearsal, [Message("user", ".")], options)
        return "temperature" in (sent or {}), bool(parameters.thinking)

    def _connect(self, client: httpx2.AsyncClient | None) -> Any:
        if self._provider == "bedrock":
            return _bedrock(self._name, self._url, self._settings.deadline / SECOND, None if self._own else self._key)
        # Given no key at all, each SDK would take its provider's from the environment.
        access: dict[str, Any] = {"api_key": self._key or "none", "base_url": self._url, "http_client": client}
        if self._provider == "anthropic":
            from pydantic_ai.models.anthropic import AnthropicModel
            from pydantic_ai.providers.anthropic import AnthropicProvider

            return AnthropicModel(self._name, provider=AnthropicProvider(**access))
        from pydantic_ai.models.openai import OpenAIChatModel
        from pydantic_ai.providers.openai import OpenAIProvider

        # Other servers ignore OpenAI's newer name for the limit, and would write without end.
        profile: Any = None if self._own else {"openai_chat_supports_max_completion_tokens": False}
        return OpenAIChatModel(self._name, provider=OpenAIProvider(**access), profile=profile)

    def _failure(self, error: Exception) -> ModelFailure:
        code, hint = next((code, hint) for kind, code, hint in _FAILURES if isinstance(error, kind))
        if code == "bad-key" and not self._own:
            hint = f"Set {_SERVER_KEY} to this server's key. A provider's key is sent only to that provider."
        failure = ModelFailure(code, scrub(f"{self._name} gave no answer: {error}")[:500], hint)
        failure.retry_after = getattr(error, "retry_after", None)
        return failure


def _was_cut_short(prompt: Prompt, read: int) -> bool:
    """Some servers drop what their context cannot hold. Few tokens alone show nothing, since a cache may hide some."""
    fills_a_context = read > 1000 and (read + 8) % 1024 <= 16
    return fills_a_context and sum(estimate(message.text) for message in prompt) > 2.5 * read


def is_own_address(provider: str, url: str | None) -> bool:
    """Whether the provider's key may be sent there."""
    if url is None:
        return True
    parts = urlsplit(url)
    return parts.scheme == "https" and re.fullmatch(_OWN_HOSTS[provider], parts.hostname or "") is not None


def _address(provider: str, settings: Settings) -> str | None:
    url = settings.base_url or os.environ.get(f"{provider.upper()}_BASE_URL") or None
    with suppress(ValueError):
        if url is None or ((parts := urlsplit(url)).scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return url
    message = f"{scrub(str(url))!r} is not a server's address"
    raise BadInput("bad-setting", message, "Write it whole, such as http://localhost:11434/v1.")


def _bedrock(name: str, url: str | None, seconds: float, server_key: str | None) -> Any:
    """With a `server_key`, even an empty one, no AWS credentials are used."""
    import boto3
    from botocore import UNSIGNED
    from botocore.config import Config
    from botocore.exceptions import BotoCoreError
    from pydantic_ai.models.bedrock import BedrockConverseModel
    from pydantic_ai.providers.bedrock import BedrockProvider

    config = Config(retries={"total_max_attempts": 1}, read_timeout=seconds, connect_timeout=seconds)
    if server_key is not None:
        config = config.merge(Config(signature_version=UNSIGNED))
    try:
        session = boto3.Session(region_name=os.environ.get("AWS_REGION"))
        client = session.client("bedrock-runtime", endpoint_url=url, config=config)
    except BotoCoreError as error:
        hint = "Set AWS_REGION, and check AWS_PROFILE if it is set."
        raise ModelFailure("missing-key", scrub(f"Bedrock is not set up: {error}"), hint) from None
    if server_key:
        bearer = {"Authorization": f"Bearer {server_key}"}
        client.meta.events.register("before-call", lambda params, **_: params["headers"].update(bearer))
    return BedrockConverseModel(name, provider=BedrockProvider(bedrock_client=client))


def _history(prompt: Prompt) -> list[messages.ModelMessage]:
    instructions = "\n\n".join(message.text for message in prompt if message.role == "system") or None
    return [
        messages.ModelResponse([messages.TextPart(message.text)])
        if message.role == "assistant"
        else messages.ModelRequest([messages.UserPromptPart(message.text)], instructions=instructions)
        for message in prompt
        if message.role != "system"
    ]


def _wait(request: Coroutine[Any, Any, messages.ModelResponse]) -> messages.ModelResponse:
    pending = asyncio.run_coroutine_threadsafe(request, _loop(os.getpid()))
    try:
        return pending.result()
    finally:
        pending.cancel()


@cache
def _loop(process: int) -> asyncio.AbstractEventLoop:
    """A loop of our own in each process: connections stay open, and a caller's running loop is no obstacle."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="tiercel-models", daemon=True).start()
    return loop
