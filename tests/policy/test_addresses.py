"""These rules are checked as functions, so that no test can reach a host that is not its own."""

import pytest

from assistant.errors import AssistantDisabled, AssistantUnreachable
from assistant.policy.addresses import allowlist_refusal, cleartext_refusal, is_private
from assistant.providers.endpoints import chat_endpoint, embedding_endpoint
from config.schema import Assistant


def endpoint(url):
    return chat_endpoint(Assistant(provider="openai", base_url=url))


@pytest.mark.parametrize(
    ("url", "entries", "allowed"),
    [
        ("https://llm.example/v1", None, True),
        ("https://llm.example/v1", [], False),
        ("https://llm.example/v1", ["LLM.example"], True),
        ("https://llm.example/v1", ["llm.example:443"], True),
        ("https://llm.example:8443/v1", ["llm.example"], True),
        ("https://llm.example:8443/v1", ["llm.example:443"], False),
        ("https://llm.example.other.example/v1", ["llm.example"], False),
        ("https://other.example/llm.example", ["llm.example"], False),
        ("https://llm.example/v1", ["*", "*.example", "https://llm.example", "llm.example:x"], False),
        ("http://[::1]:8000", ["[::1]:8000"], True),
    ],
)
def test_allowlist(url, entries, allowed):
    assert (allowlist_refusal(endpoint(url), entries) is None) == allowed


def test_private_addresses():
    assert all(map(is_private, ["127.0.0.1", "::1", "10.1.2.3", "192.168.0.9", "100.64.0.1", "fd00::1"]))
    assert not any(map(is_private, ["100.128.0.1", "::ffff:100.128.0.1", "2600::1", "169.254.0.1"]))


@pytest.mark.parametrize(("found", "refused"), [(["10.0.0.1"], False), (["10.0.0.1", "100.128.0.1"], True)])
def test_plain_http_needs_every_address_of_the_host_to_be_private(monkeypatch, found, refused):
    monkeypatch.setattr("socket.getaddrinfo", lambda *args, **options: [(0, (each, 80)) for each in found])
    assert bool(cleartext_refusal(endpoint("http://llm.example"))) == refused
    assert cleartext_refusal(endpoint("https://llm.example")) is None


@pytest.mark.parametrize(
    "url", ["llm.example", "file:///x", "https://me:hunter2@llm.example", "http://x:99999"]
)
def test_a_bad_address_names_its_setting_and_not_its_value(url):
    with pytest.raises(AssistantDisabled, match="AI_ASSISTANT_BASE_URL") as raised:
        endpoint(url)
    assert "hunter2" not in raised.value.detail


@pytest.mark.parametrize(
    ("provider", "address"),
    [
        ("mistral", "api.mistral.ai:443"),
        ("openai", "api.openai.com:443"),
        ("claude", "api.anthropic.com:443"),
    ],
)
def test_a_hosted_provider_has_its_usual_address_and_needs_a_key(provider, address):
    usual = chat_endpoint(Assistant(provider=provider))
    assert usual.address == address
    with pytest.raises(AssistantUnreachable, match="AI_ASSISTANT_API_KEY"):
        usual.check_key()


def test_a_path_goes_before_the_query():
    assert (
        endpoint("https://llm.example/v1/?v=2").at("/embeddings") == "https://llm.example/v1/embeddings?v=2"
    )


def test_one_providers_key_and_address_are_not_lent_to_another():
    settings = Assistant(
        provider="anthropic", api_key="a", base_url="https://a.example", embed_provider="mistral"
    )
    other = embedding_endpoint(settings)
    assert (other.address, other.key, other.model) == ("api.mistral.ai:443", "", "mistral-embed")


def test_anthropic_has_no_embeddings():
    with pytest.raises(AssistantDisabled, match="AI_ASSISTANT_EMBED_PROVIDER"):
        embedding_endpoint(Assistant(provider="anthropic"))
