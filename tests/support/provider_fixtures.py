import pytest

from tests.support.provider import FakeProvider


@pytest.fixture
def provider():
    with FakeProvider() as server:
        yield server


@pytest.fixture
def use_provider(provider, monkeypatch):
    """Enables the assistant with `provider`, in production unless the `[ai]` keys say otherwise."""

    def use(name="openai", **ai):
        ai = {"environment": "prod", "mode": "managed_endpoint", "data_scope": "records"} | ai
        policy = {f"ASKGRC_AI_{key.upper()}": str(value) for key, value in ai.items()}
        for variable, value in (provider.settings(name) | policy).items():
            monkeypatch.setenv(variable, value)

    return use
