import pytest

from tests.support.register import run_command


@pytest.fixture
def embedding(db, use_provider, provider, monkeypatch):
    """Semantic search through the loopback provider, with nothing indexed yet."""
    use_provider()
    monkeypatch.setenv("AI_ASSISTANT_SEMANTIC_ENABLED", "true")
    return provider


@pytest.fixture
def indexed(embedding):
    run_command("rebuild_semantic_index")
    embedding.requests.clear()
    return embedding
