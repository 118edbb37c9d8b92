import schemathesis
from hypothesis import given, settings
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

from tests.support.register import run_command
from tests.support.stacks import once_for_both

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_the_schema_is_valid_and_complete():
    assert "/api/v1/assistant/ask/" in run_command("spectacular", "--validate", "--fail-on-warn")


@once_for_both
def test_generated_requests_get_only_the_documented_replies(server):
    rating = {"answer_id": server.ask("risks by status").json()["id"], "rating": "up"}
    server.api().post("/api/v1/assistant/feedback/", json=rating).raise_for_status()
    schema = schemathesis.openapi.from_url(f"{server.url}/api/v1/schema/")
    for operation in (each.ok() for each in schema.get_all_operations()):
        for mode in GenerationMode:

            @settings(max_examples=6)
            @given(operation.as_strategy(generation_mode=mode))
            def check(case):
                case.call_and_validate(headers=server.bearer("admin"), checks=CHECKS)

            if operation.body or operation.query or operation.path_parameters or mode.is_positive:
                check()
