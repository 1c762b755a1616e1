from decimal import Decimal

import pytest

from tests.models.provider import GARBAGE, HANG, Read, Stopped, provider
from tiercel.base.clock import MILLISECOND
from tiercel.base.errors import BadInput, Refused
from tiercel.models.costs import Meter
from tiercel.models.hosted import is_own_address
from tiercel.models.model import open_model
from tiercel.models.port import Message, ModelCard, ModelFailure, Price, Settings, Usage

KEY = "hunter2-hunter2-hunter2"
CLAUDE, NOVA = "anthropic:claude-sonnet-4-5", "bedrock:amazon.nova-lite-v1:0"
CHAT = [Message("system", "rules"), Message("user", "one"), Message("assistant", "two"), Message("user", "three")]


@pytest.fixture(autouse=True)
def keys(monkeypatch):
    for name in ("OPENAI_API_KEY", "ANTHROPIC_API_KEY", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"):
        monkeypatch.setenv(name, KEY)
    for name in ("OPENAI_BASE_URL", "AWS_PROFILE", "AWS_BEARER_TOKEN_BEDROCK"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TIERCEL_MODEL_KEY", KEY)
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")


def reach(server, name="openai:m", **settings):
    return open_model(name, Settings(base_url=server.url, backoff=MILLISECOND, **settings))


@pytest.mark.parametrize("name", ["openai:m", CLAUDE, NOVA])
def test_each_provider_gets_the_chat_and_is_retried_by_us_alone(name):
    with provider(429, 500, "hello\nthere") as server:
        reply = reach(server, name, retries=2).ask(CHAT, stop=["\n"])
    assert (reply.text, reply.usage.input_tokens, reply.usage.output_tokens) == ("hello", 100, 10)
    assert len(server.requests) == 3
    assert all(message.text in str(server.requests[0]) for message in CHAT)


def test_half_of_a_surrogate_pair_reaches_no_record():
    with provider("# up \ud83d") as server:
        assert reach(server).ask(CHAT).text == "# up ?"


@pytest.mark.parametrize("cache", [True, False])
def test_the_prompt_cache_is_asked_for_only_when_it_is_on(cache):
    with provider("ok") as server:
        reply = reach(server, "anthropic:claude-sonnet-4-5", cache=cache).ask(CHAT)
    assert ("cache_control" in str(server.requests[0])) is cache
    assert reply.usage.cache_read_tokens == 40


@pytest.mark.parametrize(
    ("step", "code", "attempts"),
    [
        (429, "rate-limited", 3),
        (500, "provider-error", 3),
        (GARBAGE, "malformed-reply", 3),
        (401, "bad-key", 1),
        (400, "request-rejected", 1),
    ],
)
def test_a_failure_is_typed_and_holds_no_key(step, code, attempts):
    with provider(step) as server, pytest.raises(ModelFailure) as caught:
        reach(server, retries=2).ask("hi")
    assert (caught.value.code, caught.value.exit_code, len(server.requests)) == (code, 4, attempts)
    assert KEY not in repr(caught.value) and caught.value.__cause__ is None


@pytest.mark.parametrize(
    ("name", "reason", "code"),
    [
        ("openai:m", "length", "reply-cut"),
        ("openai:m", "content_filter", "reply-filtered"),
        ("openai:m", "refusal", "reply-filtered"),
        (CLAUDE, "max_tokens", "reply-cut"),
        (CLAUDE, "refusal", "reply-filtered"),
        (NOVA, "max_tokens", "reply-cut"),
        (NOVA, "guardrail_intervened", "reply-filtered"),
    ],
)
def test_a_reply_that_the_provider_stopped_is_a_failed_call_and_is_paid_for(name, reason, code):
    with provider(Stopped("PLAN half", reason)) as server:
        model = reach(server, name)
        with pytest.raises(ModelFailure) as caught:
            model.ask("hi")
    assert (caught.value.code, len(server.requests), model.meter.usage.total) == (code, 1, 110)


def test_a_cut_reply_serves_only_if_a_part_was_asked_for():
    with provider(Stopped("<think>perhaps 4\nor", "length")) as server:
        model = reach(server)
        assert model.ask("hi", partial=True).cut
        with pytest.raises(ModelFailure, match="reply-cut"):
            model.ask("hi", stop=["\n"])


@pytest.mark.parametrize("text", ["<think>4 or 5</think>\n5", "4 or 5\n</think>\n\n5"])
def test_a_thought_is_no_part_of_the_reply(text):
    with provider(text) as server:
        assert reach(server).ask("hi").text == "5"


def listing(*entries):
    return {"/v1/models": {"data": list(entries)}}


@pytest.mark.parametrize(
    ("pages", "context"),
    [
        (listing({"id": "other", "max_model_len": 999}, {"id": "m", "max_model_len": 4096}), 4096),
        (listing({"id": "m", "context_length": 4096}), 4096),
        (
            listing({"id": "x", "owned_by": "llamacpp"}) | {"/props": {"default_generation_settings": {"n_ctx": 4096}}},
            4096,
        ),
        (listing({"id": "m:latest"}) | {"/api/ps": {"models": [{"model": "other", "context_length": 999}]}}, 4096),
        (listing({"id": "m", "max_model_len": "long"}), None),
        (listing({"id": 7}), None),
        ({"/v1/models": "<html>"}, None),
    ],
)
def test_a_server_is_asked_for_its_context(pages, context):
    with provider("ok", pages=pages) as server:
        model = reach(server)
        model.ask("hi")
        assert reach(server, context=2000).card.context == 2000
    assert (model.card.context, server.requests[0]["max_tokens"]) == (context, 1024 if context else 8192)


def test_a_compatible_server_is_sent_max_tokens_within_its_context():
    with provider("ok") as server:
        reach(server).ask("hi")
        small = reach(server, context=1000)
        small.ask("hi")
        small.ask("1" * 900)
        with pytest.raises(ModelFailure, match="context-exceeded"):
            small.ask("1" * 1000)
    assert [one["max_tokens"] for one in server.requests] == [8192, 250, 60]
    assert "max_completion_tokens" not in server.requests[0]


def test_a_prompt_that_the_server_cut_to_its_context_is_a_failed_call():
    with provider(Read(2048), Read(2048), Read(40)) as server:
        with pytest.raises(ModelFailure, match="read only 2,048 tokens"):
            reach(server).ask("1" * 7000)
        assert reach(server).ask("1" * 3000).text == "ok"
        assert reach(server).ask("1" * 7000).text == "ok"  # the rest was cached


def test_the_default_limit_leaves_room_for_a_model_that_thinks():
    assert [open_model(name).max_tokens for name in ("openai:o3", CLAUDE, "openai:gpt-4o")] == [16384, 16384, 2048]


@pytest.mark.parametrize("name", [CLAUDE, "bedrock:us.anthropic.claude-sonnet-4-5-20250929-v1:0"])
def test_a_thinking_budget_fits_inside_the_limit(name):
    with provider("ok") as server:
        for level, most in (("low", None), ("max", None), ("high", 2000)):
            reach(server, name, thinking_level=level, max_tokens=most).ask("hi")
        with pytest.raises(BadInput, match="max_tokens=2048"):
            reach(server, name, thinking_level="low", max_tokens=1024)
    sent = [one.get("additionalModelRequestFields", one)["thinking"]["budget_tokens"] for one in server.requests]
    assert sent == [2048, 12288, 1500]


def test_pauses_double_and_honour_retry_after(monkeypatch):
    pauses = []
    monkeypatch.setattr("tiercel.models.model.time.sleep", pauses.append)
    with provider(500, 500, 429, "ok") as server:
        reach(server).ask("hi")
    assert 0.00075 <= pauses[0] <= 0.00125 and 0.0015 <= pauses[1] <= 0.0025 and pauses[2] == 0.05


def test_a_call_that_times_out_is_tried_again():
    with provider(HANG, "ok") as server:
        assert reach(server, deadline=300 * MILLISECOND, retries=12).ask("hi").text == "ok"


def test_a_call_that_times_out_counts_against_the_cap():
    with provider(HANG) as server:
        model = reach(server, deadline=50 * MILLISECOND, retries=0, max_tokens=100, token_cap=200)
        with pytest.raises(ModelFailure, match="model-timeout"):
            model.ask("hi")
        with pytest.raises(Refused, match="token-cap"):
            model.ask("hi")


def test_an_empty_reply_is_asked_for_again_and_paid_for():
    with provider("", None, "ok", "") as server:
        model = reach(server, retries=2)
        assert (model.ask("hi").text, model.meter.usage.total) == ("ok", 330)
        assert model.ask("hi").text == ""


def test_a_key_in_a_reply_is_taken_out():
    with provider(f"the key is {KEY}") as server:
        assert reach(server).ask("hi").text == "the key is [secret]"


@pytest.mark.parametrize("name", ["openai:m", CLAUDE, NOVA])
@pytest.mark.parametrize("bearer", ["AWS_SESSION_TOKEN", "AWS_BEARER_TOKEN_BEDROCK"])
def test_another_server_gets_its_own_key_and_never_a_providers(monkeypatch, name, bearer):
    for variable in (bearer, "ANTHROPIC_AUTH_TOKEN"):
        monkeypatch.setenv(variable, KEY)
    monkeypatch.delenv("TIERCEL_MODEL_KEY")
    with provider(401, "ok") as server:
        with pytest.raises(ModelFailure, match="Set TIERCEL_MODEL_KEY"):
            reach(server, name).ask("hi")
        monkeypatch.setenv("TIERCEL_MODEL_KEY", "the-servers-own")
        assert reach(server, name).ask("hi").text == "ok"
    assert "the-servers-own" in server.headers[-1] and KEY not in "".join(server.headers)


def test_a_server_named_in_the_environment_gets_no_providers_key(monkeypatch):
    monkeypatch.delenv("TIERCEL_MODEL_KEY")
    with provider("ok") as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert open_model("openai:m").ask("hi").text == "ok"
    assert KEY not in "".join(server.headers)


@pytest.mark.parametrize(
    ("name", "url", "own"),
    [
        ("openai", "https://api.openai.com/v1", True),
        ("openai", "https://eu.api.openai.com/v1", True),
        ("openai", "http://api.openai.com/v1", False),
        ("openai", "https://api.anthropic.com/v1", False),
        ("anthropic", "https://api.anthropic.com", True),
        ("anthropic", "https://api.anthropic.com.example.org", False),
        ("bedrock", "https://bedrock-runtime.us-east-1.amazonaws.com", True),
        ("bedrock", "https://vpce-1-a.bedrock-runtime.us-gov-west-1.vpce.amazonaws.com", True),
        ("bedrock", "https://bedrock-runtime.s3.amazonaws.com", False),
    ],
)
def test_a_providers_own_address_is_its_host_over_https(name, url, own):
    assert is_own_address(name, url) is own


def test_a_missing_key_is_named(monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ModelFailure, match="OPENAI_API_KEY"):
        open_model("openai:gpt-4o")


@pytest.mark.parametrize(("name", "recorded"), [("openai:gpt-4o", 0.3), ("openai:o3", "model-default")])
def test_a_temperature_is_recorded_only_when_it_is_sent(name, recorded):
    with provider("ok") as server:
        model = reach(server, name, temperature=0.3)
        model.ask("hi")
    (request,) = server.requests
    assert model.card.temperature == request.get("temperature", "model-default") == recorded


def test_a_dollar_cap_needs_a_price_and_is_never_passed():
    with provider("ok") as server:
        with pytest.raises(BadInput, match="unknown-price"):
            reach(server, "openai:gpt-4o", dollar_cap=Decimal(1))
        model = reach(server, max_tokens=10, price=Price(Decimal(1000), Decimal(10000)), dollar_cap=Decimal("0.5"))
        with pytest.raises(Refused, match="dollar-cap"):
            model.ask_many(["hi"] * 5)
    assert (model.meter.dollars, len(server.requests)) == (Decimal("0.4"), 2)


def test_the_cost_table_prices_a_hosted_model_and_has_a_version():
    names = dict.fromkeys(("version", "family", "tokenizer", "token_accounting"), "")
    meter = Meter(ModelCard(provider="openai", model="gpt-4o-mini", endpoint_class="hosted", **names), Settings())
    assert meter.cost(Usage(10**6, 10**6)) == Decimal("0.75")
    assert meter.cost_table.startswith("genai-prices-")
