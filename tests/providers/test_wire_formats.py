"""Each provider against a loopback server, with the faults that other clients have reported."""

import json
import logging
import traceback

import pytest
from jsonschema import validate

from assistant.errors import AssistantUnreachable, ModelError, Unavailable
from assistant.policy import gate
from assistant.policy.models import AuditEntry
from assistant.policy.payloads import Passage
from assistant.providers import calls
from assistant.providers.dialect import Prompt
from assistant.providers.endpoints import chat_endpoint
from config.schema import Assistant
from tests.support.provider import KEY, MODEL, FakeProvider, Reply, error, garbage, rate_limited, vector

pytestmark = pytest.mark.django_db

every_provider = pytest.mark.parametrize("name", ["mistral", "openai", "anthropic", "ollama"])
embedders = pytest.mark.parametrize("name", ["mistral", "openai", "ollama"])
SCHEMA = {
    "type": "object",
    "properties": {"steps": {"type": "array"}, "note": {"type": "string"}},
    "required": ["steps"],
}
PLAN = {"steps": []}


@pytest.fixture(autouse=True)
def waits(monkeypatch):
    """The waits before retries, noted and not slept."""
    noted = []
    monkeypatch.setattr(calls, "sleep", noted.append)
    monkeypatch.setattr(calls, "_learned", {})
    return noted


def plan():
    return json.loads(gate.plan("Reply in JSON.", "Which risks?", SCHEMA, username="ciso").text)


def chat(prompt="Hello"):
    return gate.chat("Be brief.", prompt, username="ciso")


def embed(texts):
    return gate.embed([Passage(f"REQ-{number}", False, text) for number, text in enumerate(texts)])


def openai_reply(finish_reason="stop", **message):
    return Reply(body={"choices": [{"message": message, "finish_reason": finish_reason}]})


@pytest.mark.parametrize(
    ("name", "path", "credentials", "fields"),
    [
        (
            "mistral",
            "/v1/chat/completions",
            {"authorization": f"Bearer {KEY}"},
            "max_tokens temperature top_p prompt_cache_key response_format",
        ),
        (
            "openai",
            "/v1/chat/completions",
            {"authorization": f"Bearer {KEY}"},
            "max_tokens temperature response_format",
        ),
        ("anthropic", "/v1/messages", {"x-api-key": KEY}, "max_tokens system tools tool_choice"),
        ("ollama", "/api/chat", {}, "stream think truncate shift options format"),
    ],
)
def test_each_provider_gets_its_own_fields_and_no_others(
    provider, use_provider, name, path, credentials, fields
):
    use_provider(name)
    assert plan() == provider.plan
    (request,) = provider.requests
    assert request.path == path
    assert {header: value for header, value in request.headers.items() if KEY in value} == credentials
    assert set(request.body) == {"model", "messages", *fields.split()}
    assert (request.instructions, request.message, request.schema) == (
        "Reply in JSON.",
        "Which risks?",
        SCHEMA,
    )


def test_openai_itself_gets_a_strict_schema_and_no_temperature():
    endpoint = chat_endpoint(Assistant(provider="openai"))
    body = calls.DIALECTS["openai"].chat_request(endpoint, Prompt("", "", SCHEMA), frozenset()).body
    assert (body["max_completion_tokens"], body["store"]) == (1024, False)
    assert not body.keys() & {"max_tokens", "temperature"}
    constraint = body["response_format"]["json_schema"]
    assert constraint["strict"]
    assert constraint["schema"]["required"] == ["steps", "note"]
    validate({"steps": [], "note": None}, constraint["schema"])


def test_a_gateway_needs_no_key(provider, use_provider, monkeypatch):
    use_provider("openai")
    monkeypatch.delenv("AI_ASSISTANT_API_KEY")
    assert chat() == provider.summary
    assert "authorization" not in provider.requests[0].headers


@every_provider
def test_line_separators_and_accents_survive(provider, use_provider, name):
    use_provider(name)
    provider.summary = lambda received: received.message
    assert chat("échéance\u2028a\x85b") == "échéance\u2028a\x85b"


@pytest.mark.parametrize(
    ("name", "status", "body", "code", "advice"),
    [
        (
            "openai",
            401,
            {"error": {"code": "invalid_api_key"}},
            "assistant_unreachable",
            "AI_ASSISTANT_API_KEY",
        ),
        ("mistral", 401, {"detail": "Unauthorized"}, "assistant_unreachable", "quota"),
        ("openai", 429, {"error": {"code": "insufficient_quota"}}, "assistant_unreachable", "quota"),
        ("openai", 422, {"error": {"type": "budget_exceeded"}}, "assistant_unreachable", "quota"),
        (
            "anthropic",
            400,
            {"error": {"message": "Your credit balance is too low"}},
            "assistant_unreachable",
            "quota",
        ),
        (
            "anthropic",
            429,
            {"error": {"details": {"error_code": "enforced_spend_limit_reached"}}},
            "assistant_unreachable",
            "quota",
        ),
        ("openai", 404, {"error": {"code": "model_not_found"}}, "model_missing", "AI_ASSISTANT_MODEL"),
        (
            "openai",
            400,
            {"error": {"message": "Invalid model name passed"}},
            "model_missing",
            "AI_ASSISTANT_MODEL",
        ),
        ("mistral", 400, {"type": "invalid_model", "code": "1500"}, "model_missing", "AI_ASSISTANT_MODEL"),
        ("anthropic", 404, {"error": {"message": f"model: {MODEL}"}}, "model_missing", "AI_ASSISTANT_MODEL"),
        (
            "openai",
            404,
            [{"error": {"message": f"models/{MODEL} is not found"}}],
            "model_missing",
            "has no model",
        ),
        *(
            ("openai", 404, body, "assistant_unreachable", "AI_ASSISTANT_BASE_URL and AI_ASSISTANT_MODEL")
            for body in (
                {"error": {"type": "not_found_error", "message": "Not found"}},
                {"error": f"Cannot POST /{MODEL}/chat/completions"},
                b"<html>No such model railway</html>",
            )
        ),
        *(
            ("openai", 429, {"error": {"type": code}}, "assistant_unreachable", "quota")
            for code in ("billing_hard_limit_reached", "usage_limit_reached", "exceeded_current_quota_error")
        ),
        (
            "openai",
            429,
            {"error": {"message": "Request too large for m on tokens per min"}},
            "model_error",
            "too long",
        ),
        ("ollama", 404, {"error": "model 'x' not found"}, "model_missing", "ollama pull"),
        ("ollama", 404, b"404 page not found", "assistant_unreachable", "AI_ASSISTANT_OLLAMA_URL"),
        ("openai", 404, b"<html>Not Found</html>", "assistant_unreachable", "AI_ASSISTANT_BASE_URL"),
        ("openai", 400, {"error": {"type": "exceed_context_size_error"}}, "model_error", "too long"),
        ("anthropic", 400, {"error": {"message": "prompt is too long"}}, "model_error", "too long"),
    ],
)
def test_a_lasting_error_is_typed_and_not_retried(provider, use_provider, name, status, body, code, advice):
    use_provider(name)
    provider.queue(error(status, body))
    with pytest.raises(Unavailable, match=advice) as raised:
        plan()
    assert (raised.value.code, len(provider.requests)) == (code, 1)


@pytest.mark.parametrize("status", [200, 400, 401, 422, 500])
def test_neither_the_key_nor_the_body_is_shown_or_logged(provider, use_provider, caplog, status):
    use_provider("mistral")
    provider.summary = error(status, {"message": {"detail": [f"ECHO {KEY}"]}})
    with caplog.at_level(logging.DEBUG), pytest.raises(Unavailable) as raised:
        chat()
    shown = "".join(traceback.format_exception(raised.value)) + repr(raised.value) + caplog.text
    assert KEY not in shown
    assert "ECHO" not in shown


def test_a_mangled_key_is_named_and_not_sent(provider, use_provider, monkeypatch):
    use_provider()
    monkeypatch.setenv("AI_ASSISTANT_API_KEY", "“secret”")
    with pytest.raises(AssistantUnreachable, match="AI_ASSISTANT_API_KEY"):
        chat()
    assert provider.requests == []


@pytest.mark.parametrize(
    ("first", "shortest", "longest"),
    [
        (rate_limited(1.5), 1.5, 1.5),
        (error(429, retry_after_ms=250, retry_after=9), 0.25, 0.25),
        (rate_limited("nan"), 0.3, 0.5),
        (rate_limited(-4), 0.3, 0.5),
        (error(529, {"error": {"type": "overloaded_error"}}), 0.3, 0.5),
        (Reply(hang_up=True), 0.3, 0.5),
        (error(429, {"message": "Too many tokens per minute"}), 0.3, 0.5),
        (error(400, {"message": "Too many tokens, please wait before trying again."}), 0.3, 0.5),
    ],
)
def test_a_passing_fault_is_retried_after_the_wait_asked_for(
    provider, use_provider, waits, first, shortest, longest
):
    use_provider()
    provider.queue(first)
    assert chat() == provider.summary
    (wait,) = waits
    assert shortest <= wait <= longest


@pytest.mark.parametrize(
    ("reply", "requests"),
    [
        (error(503), 3),
        (rate_limited(31), 1),
        (rate_limited("Fri, 01 Jan 2100 00:00:00 GMT"), 1),
        (error(500, x_should_retry="false"), 1),
    ],
)
def test_retries_are_bounded_in_number_and_by_the_deadline(provider, use_provider, reply, requests):
    use_provider()
    provider.summary = reply
    with pytest.raises(AssistantUnreachable):
        chat()
    assert len(provider.requests) == requests


@pytest.mark.parametrize("reply", [Reply(drip=0.1), Reply(delay=60)])
def test_the_deadline_ends_a_slow_reply(provider, use_provider, monkeypatch, reply):
    use_provider()
    monkeypatch.setenv("AI_ASSISTANT_TIMEOUT", "0.3")
    provider.queue(reply)
    with pytest.raises(AssistantUnreachable, match="AI_ASSISTANT_TIMEOUT"):
        chat()


def test_a_stopped_server_is_unreachable(use_provider, monkeypatch):
    use_provider()
    with FakeProvider() as stopped:
        monkeypatch.setenv("AI_ASSISTANT_BASE_URL", stopped.url)
    with pytest.raises(AssistantUnreachable, match="cannot be reached"):
        chat()


@every_provider
@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (garbage(), "format"),
        (Reply(body={"type": "error", "error": {"type": "overloaded_error"}}), "format"),
        (Reply(body=b"[" * 100_000), "format"),
        (Reply("", cut_off=True), "AI_ASSISTANT_MAX_TOKENS"),
        (Reply(" \n"), "empty"),
    ],
)
def test_an_unusable_reply_is_a_model_error(provider, use_provider, name, reply, advice):
    use_provider(name)
    provider.queue(reply)
    with pytest.raises(ModelError, match=advice):
        plan()
    assert AuditEntry.objects.get().outcome == "model_error"


@pytest.mark.parametrize(
    ("name", "reply", "advice"),
    [
        ("openai", openai_reply(content=None, refusal="No."), "declined"),
        ("mistral", openai_reply("error", content="Half a"), "failed"),
        ("anthropic", Reply(body={"content": [], "stop_reason": "refusal"}), "declined"),
        ("ollama", Reply(body={"message": {"content": "aaaa"}, "done": False}), "failed"),
        ("openai", Reply(body=b" " * 9 * 2**20), "exceeds 8 MB"),
    ],
    ids=range(5),
)
def test_a_refusal_or_an_unfinished_reply_is_not_passed_on(provider, use_provider, name, reply, advice):
    use_provider(name)
    provider.queue(reply)
    with pytest.raises(ModelError, match=advice):
        chat()


@pytest.mark.parametrize(
    ("name", "reply"),
    [
        (
            "mistral",
            openai_reply(
                content=[{"type": "thinking", "thinking": [{"text": "Hm"}]}, {"type": "text", "text": "Hi"}]
            ),
        ),
        (
            "anthropic",
            Reply(body={"content": [{"type": "thinking", "thinking": "Hm"}, {"type": "text", "text": "Hi"}]}),
        ),
        ("ollama", Reply("Hm, so.\n</think>\n\nHi")),
        ("openai", openai_reply("a_new_reason", content="Hi")),
    ],
)
def test_reasoning_is_left_out(provider, use_provider, name, reply):
    use_provider(name)
    provider.queue(reply)
    assert chat() == "Hi"


@pytest.mark.parametrize(
    ("field", "added"), [("max_tokens", {"max_completion_tokens"}), ("temperature", set())]
)
def test_a_refused_field_is_swapped_or_dropped_and_stays_so(provider, use_provider, field, added):
    use_provider()
    provider.queue(error(400, {"error": {"code": "unsupported_parameter", "param": field}}))
    assert plan() == plan() == provider.plan
    refused, mended, later = (request.body for request in provider.requests)
    assert set(mended) == set(refused) - {field} | added
    assert later == mended


@pytest.mark.parametrize("name", ["mistral", "openai"])
def test_a_refused_schema_falls_back_to_json_mode_and_then_to_text(provider, use_provider, name):
    use_provider(name)
    provider.queue(error(400, {"code": "3051"}), error(422), PLAN)
    assert plan() == PLAN
    formats = [request.body.get("response_format", {}).get("type") for request in provider.requests]
    assert formats == ["json_schema", "json_object", None]


def is_constrained(request):
    body = request.body
    return (
        "tools" in body
        or isinstance(body.get("format"), dict)
        or "json_schema" in body.get("response_format", ())
    )


@every_provider
@pytest.mark.parametrize(
    "body",
    [
        {"error": {"message": "The prompt was filtered"}},
        {"detail": [{"msg": "Not allowed", "input": "Which schema, format or tools?"}]},
        {"error": {"code": "json_validate_failed", "message": "Generated JSON does not match the schema"}},
    ],
)
def test_a_fallback_whose_cause_is_not_named_serves_one_call(provider, use_provider, caplog, name, body):
    use_provider(name)
    provider.queue(error(400, body), json.dumps(PLAN))
    assert (plan(), plan()) == (PLAN, provider.plan)
    assert list(map(is_constrained, provider.requests)) == [True, False, True]
    assert "no_schema is not kept" in caplog.text


@every_provider
def test_a_fallback_whose_cause_is_named_is_logged_and_kept_for_an_hour(
    provider, use_provider, caplog, monkeypatch, name
):
    use_provider(name)
    provider.summary = json.dumps(PLAN)
    provider.queue(error(400, {"error": {"message": "Invalid JSON schema"}}))
    start = calls.monotonic
    for minutes in (0, 59, 61):
        monkeypatch.setattr(calls, "monotonic", lambda minutes=minutes: start() + 60 * minutes)
        plan()
    assert list(map(is_constrained, provider.requests)) == [True, False, False, True]
    assert caplog.text.count("no_schema is kept for 60 minutes") == 1


@pytest.mark.parametrize(("name", "requests"), [("mistral", 2), ("openai", 3)])
def test_mistral_s_greedy_sampling_is_satisfied_directly_and_behind_a_gateway(
    provider, use_provider, name, requests
):
    def strict(received):
        is_refused = received.body.get("temperature") == 0 and received.body.get("top_p") != 1
        refusal = {"message": "top_p must be 1 when using greedy sampling.", "code": "3054"}
        return error(400, refusal) if is_refused else PLAN

    use_provider(name)
    provider.plan = strict
    assert plan() == plan() == PLAN
    assert [request.schema for request in provider.requests] == [SCHEMA] * requests


@pytest.mark.parametrize(("limit", "advice"), [("0", "not in the account's plan"), ("60", "too long")])
def test_mistral_s_limits_that_no_wait_lifts_are_not_retried(provider, use_provider, limit, advice):
    use_provider("mistral")
    budget = {"x_ratelimit_limit_tokens_minute": 500, "x_ratelimit_remaining_tokens_minute": 500}
    provider.queue(error(429, {"code": "1300"}, x_ratelimit_limit_req_minute=limit, **budget))
    with pytest.raises(Unavailable, match=advice):
        plan()
    assert len(provider.requests) == 1


def test_a_workaround_that_did_not_help_is_forgotten(provider, use_provider):
    use_provider()
    provider.queue(error(400), error(400), error(400))
    with pytest.raises(ModelError):
        plan()
    plan()
    assert provider.requests[3].schema == SCHEMA


def test_claude_is_asked_to_call_the_tool_where_it_cannot_be_forced(provider, use_provider):
    use_provider("anthropic")
    provider.queue(error(400, {"error": {"message": 'tool_choice: type "tool" and "any" are not supported'}}))
    assert plan() == provider.plan
    forced, asked = (request.body for request in provider.requests)
    assert "strict" not in forced["tools"][0]
    assert asked["tool_choice"] == {"type": "auto"}
    assert "calling the plan tool" in asked["system"][-1]["text"]


def test_ollama_thinks_only_to_plan_and_only_if_it_can(provider, use_provider, monkeypatch):
    use_provider("ollama")
    monkeypatch.setenv("AI_ASSISTANT_ROUTING_THINK", "true")
    chat()
    provider.queue(error(400, {"error": '"m" does not support thinking'}))
    plan()
    assert [request.body["think"] for request in provider.requests] == [False, True, False]
    assert provider.requests[2].body["options"].items() >= {"num_ctx": 8192, "num_predict": 1024}.items()


def test_a_prompt_that_ollama_would_cut_is_not_sent(provider, use_provider):
    use_provider("ollama")
    with pytest.raises(ModelError, match="AI_ASSISTANT_NUM_CTX"):
        chat("word " * 9000)
    assert provider.requests == []


@embedders
def test_embeddings_go_in_batches_by_count_and_size(provider, use_provider, name):
    use_provider(name)
    texts = [f"text {number}" for number in range(40)] + ["long " * 5000] * 5 + [" "]
    vectors = embed(texts)
    assert (len(vectors), vectors[:40]) == (46, [vector(text) for text in texts[:40]])
    batches = [request.body["input"] for request in provider.requests]
    assert [len(batch) for batch in batches] == [32, 11, 3]
    assert all(text.strip() for batch in batches for text in batch)
    assert [len(row.references) for row in AuditEntry.objects.order_by("pk")] == [32, 11, 3]


def test_a_batch_refused_for_its_size_is_halved_down_to_one_shortened_text(provider, use_provider):
    use_provider("mistral")
    too_many = error(400, {"message": "Too many tokens overall, split into more batches.", "code": "3210"})
    provider.embedding = lambda received: too_many if len("".join(received.body["input"])) > 700 else None
    texts = [f"word{number} " * 50 for number in range(7)]
    assert embed([*texts, "long " * 400])[:7] == [vector(text) for text in texts]


def test_vectors_are_put_in_the_order_of_their_index(provider, use_provider):
    use_provider()
    provider.queue(Reply(body={"data": [{"index": 1, "embedding": [2]}, {"index": 0, "embedding": [1]}]}))
    assert embed(["a", "b"]) == [[1], [2]]


@embedders
@pytest.mark.parametrize("vectors", [[[1.0]], [[1.0], [1.0, 2.0]], [[], []], [[1.0], [float("nan")]]])
def test_missing_or_uneven_vectors_are_refused(provider, use_provider, name, vectors):
    use_provider(name)
    provider.queue(vectors)
    with pytest.raises(ModelError):
        embed(["a", "b"])
