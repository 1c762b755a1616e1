"""The one port to language models: `open_model(name).ask(messages)`."""

import random
import time
from collections.abc import Sequence

from msgspec.structs import replace
from tenacity import RetryCallState, Retrying, retry_if_exception, retry_if_result, stop_after_attempt, wait_exponential

from tiercel.base.canonical import valid_text
from tiercel.base.clock import SECOND
from tiercel.base.errors import BadInput
from tiercel.models.costs import Meter
from tiercel.models.port import Backend, Message, ModelFailure, Prompt, Reply, Settings, Unfinished, Usage, before_stop
from tiercel.models.secrets import scrub

HOSTED = ("anthropic", "openai", "bedrock")
_LONGEST_PAUSE = 60.0
_REPLIES_IN_A_CONTEXT = 4
# What a chat template adds around each message, and before the first, at most.
_TOKENS_A_MESSAGE, _TOKENS_A_PROMPT = 8, 32


class Model:
    """A backend with retries, caps and a clock. A call gives a `Reply`, or raises `ModelFailure` or `Refused`."""

    def __init__(self, backend: Backend, settings: Settings | None = None) -> None:
        self.settings, self.card, self.count = settings or Settings(), backend.card, backend.count
        # By default a reply leaves most of a known context to the prompt.
        share = self.card.context // _REPLIES_IN_A_CONTEXT if self.card.context else backend.max_tokens
        self.max_tokens = self.settings.max_tokens or min(backend.max_tokens, share)
        self.meter = Meter(self.card, self.settings)
        self._backend = backend
        self._remote = self.card.endpoint_class in ("hosted", "compatible")

    def ask(
        self, prompt: Prompt | str, *, max_tokens: int | None = None, stop: Sequence[str] = (), partial: bool = False
    ) -> Reply:
        """A reply that a server cut off is a failed call. With `partial`, or from a local model, it is marked `cut`."""
        return self._call([_chat(prompt)], max_tokens or self.max_tokens, stop, partial)[0]

    def ask_many(self, prompts: Sequence[Prompt | str], *, max_tokens: int | None = None) -> list[Reply]:
        """One reply each. A local model reads the start that they share once, and answers them together."""
        chats = [*map(_chat, prompts)]
        batches = [[chat] for chat in chats] if self._remote or not chats else [chats]
        most = max_tokens or self.max_tokens
        return [reply for batch in batches for reply in self._call(batch, most, stop=(), partial=False)]

    def size(self, prompt: Prompt) -> int:
        """The most tokens that this prompt should take."""
        return _TOKENS_A_PROMPT + sum(self.count(message.text) + _TOKENS_A_MESSAGE for message in prompt)

    def _call(self, prompts: Sequence[Prompt], max_tokens: int, stop: Sequence[str], partial: bool) -> list[Reply]:
        if self._remote:
            max_tokens = min(max_tokens, self._room(prompts[0]) or max_tokens)
        started, worst = time.monotonic_ns(), self._worst(prompts, max_tokens)
        usages: list[Usage] = []

        def attempt() -> list[Reply]:
            self.meter.admit(worst)
            try:
                replies = self._backend.complete(prompts, max_tokens, stop)
                if self._remote and replies[0].cut and not partial:
                    raise self._cut_off(replies[0], max_tokens)
            except ModelFailure as failure:
                if isinstance(failure, Unfinished):
                    self.meter.charge(failure.usage)
                elif failure.code == "model-timeout":
                    self.meter.hold(worst)
                failure.latency = time.monotonic_ns() - started
                raise
            for reply in replies:
                self.meter.charge(reply.usage)
            usages.append(replies[0].usage)
            return replies

        replies = Retrying(
            retry=retry_if_exception(_is_transient) | retry_if_result(_is_empty),
            stop=stop_after_attempt(1 + self.settings.retries * self._remote),
            wait=self._pause,
            retry_error_callback=lambda state: state.outcome and state.outcome.result(),
        )(attempt)
        measured, wasted = time.monotonic_ns() - started, sum(usages[:-1], Usage())
        return [
            replace(
                reply,
                text=valid_text(scrub(before_stop(reply.text, stop))),
                usage=reply.usage + wasted,
                latency=reply.latency if self.card.endpoint_class == "scripted" else measured,
            )
            for reply in replies
        ]

    def _room(self, prompt: Prompt) -> int | None:
        """What the context leaves for a reply. Some servers drop the start of a long prompt, and do not say so."""
        if (context := self.card.context) is None:
            return None
        if (size := self.size(prompt)) >= context:
            message = f"the prompt takes about {size:,} tokens, and the context of {self.card.model} is {context:,}"
            raise ModelFailure(
                "context-exceeded", message, "Give the server a longer context, or show less: a smaller view or arm."
            )
        return context - size

    def _cut_off(self, reply: Reply, max_tokens: int) -> Unfinished:
        message = f"the reply of {self.card.model} was cut off after {reply.usage.output_tokens:,} tokens"
        hint = f"Raise `max_tokens=` from {max_tokens:,}: thinking counts against it. Or the server's context is full."
        failure = Unfinished("reply-cut", message, hint)
        failure.usage = reply.usage
        return failure

    def _worst(self, prompts: Sequence[Prompt], max_tokens: int) -> Usage:
        if self.settings.token_cap is None and self.settings.dollar_cap is None:
            return Usage()
        sent = sum(map(self.size, prompts))
        return Usage(sent, max_tokens * len(prompts), cache_write_tokens=sent if self.settings.cache else 0)

    def _pause(self, state: RetryCallState) -> float:
        failure = state.outcome and state.outcome.exception()
        asked = failure.retry_after if isinstance(failure, ModelFailure) else None
        doubled = wait_exponential(self.settings.backoff / SECOND)(state) * random.uniform(0.75, 1.25)
        return min(max(doubled, asked or 0), _LONGEST_PAUSE)


def _chat(prompt: Prompt | str) -> Prompt:
    return [Message("user", prompt)] if isinstance(prompt, str) else prompt


def _is_transient(error: BaseException) -> bool:
    return isinstance(error, ModelFailure) and error.transient


def _is_empty(replies: list[Reply]) -> bool:
    """A provider's empty reply is more often a passing fault than an answer."""
    return not (replies[0].text.strip() or replies[0].cut)


def open_model(name: str, settings: Settings | None = None) -> Model:
    """`anthropic:NAME`, `openai:NAME`, `bedrock:NAME`, `scripted:FILE`, or a Hugging Face name or folder."""
    settings = settings or Settings()
    return Model(_backend(name.strip(), settings), settings)


def _backend(name: str, settings: Settings) -> Backend:
    kind, _, rest = name.partition(":")
    if kind not in (*HOSTED, "scripted", "local"):
        # With a server named, a bare name is that server's own, such as `llama3.2:3b`.
        kind, rest = "openai" if settings.base_url else "local" if "/" in kind or "\\" in name else "", name
    if not kind or not rest:
        raise BadInput(
            "unknown-model",
            f"{scrub(name)!r} does not name a model",
            "Write anthropic:NAME, openai:NAME (with `base_url=` for any compatible server), bedrock:NAME, "
            "scripted:FILE, or a Hugging Face name or folder such as HuggingFaceTB/SmolLM2-360M-Instruct.",
        )
    if settings.adapter and kind != "local":
        raise BadInput("bad-setting", "only a local model takes a LoRA adapter", "Leave the adapter out.")
    if settings.base_url and kind not in HOSTED:
        raise BadInput("bad-setting", f"a {kind} model has no server", "Leave `base_url=` out.")
    if kind == "scripted":
        from tiercel.models.script import read_script

        return read_script(rest)
    if kind in HOSTED:
        from tiercel.models.hosted import Hosted

        return Hosted(kind, rest, settings)
    from tiercel.models.local import load

    return load(rest, settings)
