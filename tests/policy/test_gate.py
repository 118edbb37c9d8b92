from contextlib import suppress
from itertools import product
from typing import get_args

import pytest
from django.db import OperationalError

from assistant.errors import AssistantDisabled, AssistantUnreachable
from assistant.policy import audit, gate
from assistant.policy.effective import current_policy
from assistant.policy.models import AuditEntry
from assistant.policy.payloads import Passage, Statement
from assistant.policy.resolver import SCOPES
from config.schema import Mode
from tests.support.provider import KEY, FakeProvider, error, rate_limited

pytestmark = pytest.mark.django_db

UUID = "3f2b8c1e-7d4a-4b6f-9a21-0c5e8d7f6a10"


def summarise(text, phi=False):
    statements = [Statement("There is 1 risk.", False), Statement(text, phi, ["RISK-1"])]
    return gate.summarise("Summarise.", statements, "QUESTION", username="ciso")


def chat():
    return gate.chat("Help.", "PROMPT", username="dev")


def allowed_markers(provider, mode, scope, environment, attested):
    """docs/policy.md's two tables, written out again."""
    claude = provider == "anthropic" and (mode == "managed_claude" or (mode.endswith("_baa") and attested))
    if mode != "managed_endpoint" and not claude:
        return set()
    production = environment == "prod"
    phi = production and scope == "phi" and mode == "managed_claude_baa"
    ordinary = phi or (production and scope == "records") or (environment == "dev" and scope != "code_only")
    return {"QUESTION", "PROMPT"} | ({"ORDINARY"} if ordinary else set()) | ({"HEALTH"} if phi else set())


@pytest.mark.parametrize("name", ["mistral", "anthropic"])
def test_exactly_what_the_policy_allows_leaves_and_each_request_has_its_row(provider, use_provider, name):
    calls = [
        lambda: gate.plan("Plan.", "QUESTION", {"type": "object"}, username="ciso"),
        lambda: summarise("ORDINARY"),
        lambda: summarise("HEALTH", phi=True),
        lambda: gate.embed([Passage("REQ-1", False, "ORDINARY")]),
        lambda: gate.embed([Passage("REQ-1", False, "ORDINARY"), Passage("REQ-2", True, "HEALTH")]),
        chat,
    ]
    for case in product(get_args(Mode), SCOPES, ["dev", "staging", "prod", "poc"], [True, False]):
        mode, scope, environment, attested = case
        if not attested and mode != "managed_claude_baa":
            continue
        use_provider(name, mode=mode, data_scope=scope, environment=environment, baa_attested=attested)
        before = len(provider.requests)
        for call in calls:
            with suppress(AssistantDisabled):
                call()
        sent = " ".join(request.text for request in provider.requests[before:])
        left = {marker for marker in ("QUESTION", "PROMPT", "ORDINARY", "HEALTH") if marker in sent}
        assert left == allowed_markers(name, *case), case
    rows = AuditEntry.objects.exclude(outcome="blocked").order_by("pk")
    assert [row.sent_bytes for row in rows] == [len(request.text.encode()) for request in provider.requests]


def test_the_row_says_who_sent_what_where_and_holds_no_content(provider, use_provider):
    use_provider("mistral")
    provider.queue(rate_limited(), "REPLY")
    summarise("TITLE")
    limited, served = AuditEntry.objects.order_by("pk").values()
    assert (limited["outcome"], limited["status"]) == ("assistant_unreachable", 429)
    expected = {
        "username": "ciso",
        "purpose": "summary",
        "provider": "mistral",
        "model": "test-model",
        "host": f"127.0.0.1:{provider.port}",
        "mode": "managed_endpoint",
        "data_scope": "records",
        "references": ["RISK-1"],
        "outcome": "ok",
        "input_tokens": len(provider.requests[1].text) // 4,
    }
    assert served.items() >= expected.items()
    assert not any(secret in str(served) for secret in ("QUESTION", "TITLE", "REPLY", KEY))


def test_no_row_no_call(provider, use_provider, monkeypatch):
    def fail(*args, **options):
        raise OperationalError

    use_provider()
    monkeypatch.setattr(AuditEntry, "save", fail)
    with pytest.raises(AssistantUnreachable, match="audit"):
        chat()
    assert provider.requests == []


@pytest.mark.parametrize("allowed", ["", "llm.example", "127.0.0.1:1"])
def test_an_unlisted_address_is_blocked_and_audited(provider, use_provider, allowed):
    use_provider(allowed_endpoints=allowed)
    with pytest.raises(AssistantDisabled, match="allowed_endpoints"):
        chat()
    assert provider.requests == []
    assert AuditEntry.objects.get().outcome == "blocked"


def test_plain_http_is_blocked_where_the_host_is_not_private(provider, use_provider, monkeypatch):
    use_provider()
    monkeypatch.setattr("assistant.policy.addresses.is_private", lambda address: False)
    with pytest.raises(AssistantDisabled, match="plain HTTP"):
        chat()
    assert provider.requests == []


def test_no_redirect_is_followed(provider, use_provider):
    use_provider()
    with FakeProvider() as elsewhere:
        provider.queue(error(307, location=f"{elsewhere.url}/v1/chat/completions"))
        with pytest.raises(AssistantUnreachable, match="redirect"):
            chat()
        assert elsewhere.requests == []


def test_identifiers_are_stripped_and_a_statement_is_one_short_line(provider, use_provider):
    use_provider()
    summarise(f"see {UUID.upper()}\n{{3}} {'x' * 5000}")
    gate.embed([Passage("REQ-1", False, f"see {UUID}")])
    summary, embedding = provider.requests
    assert summary.message.startswith("{1} There is 1 risk.\n{2} see … {3} xxx")
    assert len(summary.message) < 700
    assert embedding.body["input"] == ["see …"]


def test_a_count_without_cards_needs_the_scope_of_records(provider, use_provider):
    use_provider(data_scope="code_only")
    with pytest.raises(AssistantDisabled, match="data_scope"):
        gate.summarise("Summarise.", [Statement("There are 2 risks.", False)], "QUESTION", username="ciso")
    with pytest.raises(AssistantDisabled, match="data_scope"):
        gate.embed_query("backups", username="ciso")
    assert provider.requests == []


def test_a_reply_to_an_mcp_client_is_audited():
    audit.record_mcp(current_policy(), "ciso", "list_risks", ["RISK-1"], sent_bytes=90)
    row = AuditEntry.objects.get()
    assert (row.purpose, row.model, row.references, row.outcome) == ("mcp", "list_risks", ["RISK-1"], "ok")
