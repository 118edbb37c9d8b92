import pytest

from assistant.engine.ask import ask
from assistant.planner.plan import Question
from tests.support.register import person


@pytest.fixture
def ask_model(db, provider, use_provider):
    """Asks with the model scripted to plan these steps, each a tool's name and its arguments."""
    use_provider("mistral")

    def ask_with(text, *steps, username="ciso", small_talk=None, **context):
        if steps:
            planned = [{"tool": tool, "arguments": arguments} for tool, arguments in steps]
            provider.plan = {"steps": planned, "small_talk": small_talk}
        return ask(person(username), Question(text=text, **context))

    return ask_with


@pytest.fixture
def with_no_summary(ask_model, use_provider):
    use_provider("mistral", data_scope="code_only")
