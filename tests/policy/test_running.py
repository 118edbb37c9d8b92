"""A real server and worker in front of a provider."""

from contextlib import closing

from tests.support.instance import palette_answer
from tests.support.provider import KEY, error
from tests.support.stacks import once_for_both

MANY_CALLS = """
from concurrent.futures import ThreadPoolExecutor
from django.db import connections
from assistant.policy import gate
from tests.support.provider import FakeProvider
import os

def call(_):
    used.append(connections["default"])
    return gate.chat("Help.", "Hello", username="dev")

used = []
with FakeProvider() as provider, ThreadPoolExecutor(120) as threads:
    os.environ.update(provider.settings())
    provider.released.clear()
    replies = threads.map(call, range(120))
    try:
        provider.wait_for(120)
        print(AuditEntry.objects.filter(outcome="pending").count())
        print(sum(bool(each.connection) for each in used))
    finally:
        provider.released.set()
    print(len(list(replies)))
"""


def test_calls_wait_together_with_their_rows_committed_and_no_connection_held(new_demo):
    assert new_demo().run("shell", "-v", 0, input=MANY_CALLS).stdout.split() == ["120", "0", "120"]


@once_for_both
def test_the_palette_and_the_doctor(new_demo, provider):
    instance = new_demo(**provider.settings("mistral"))
    provider.queue(error(401))
    ill = instance.run("doctor", "--wait", 0.1, check=False)
    assert ill.returncode == 1
    assert "To mend: worker, provider." in ill.stderr
    assert "askgrc serve" in ill.stdout
    assert "AI_ASSISTANT_API_KEY" in ill.stdout

    with instance.start("serve"):
        assert "test-model at 127.0.0.1" in instance.run("doctor", "--wait", 60).stdout
        with closing(instance.session("ciso")) as session:
            provider.plan, provider.summary = {"steps": [{"tool": "list_suppliers"}]}, "{1} and {2}."
            answer = palette_answer(session, "list the suppliers")
            assert "suppliers, and among these" in answer
            assert 'class="tag ai"' in answer

            provider.summary = "There are <b>999</b> risks."
            answer = palette_answer(session, "list the suppliers")
            assert "999<" not in answer.replace("&lt;", "<")
            assert "no usable summary" in answer
            assert 'class="tag ai"' not in answer

    assert instance.sql("SELECT count(*) FROM policy_auditentry") == [(len(provider.requests),)]
    assert KEY not in instance.log.read_text() + ill.stdout + ill.stderr
