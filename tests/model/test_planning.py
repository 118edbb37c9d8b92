"""What a model is sent, and what is made of its reply."""

import json

import pytest
from jsonschema import Draft202012Validator

from assistant.engine.catalog import offered_tools
from assistant.planner.plan import PageRecord, Step
from assistant.policy.models import AuditEntry
from assistant.providers.openai import all_required
from assistant.register.kinds import KINDS
from tests.support.provider import error, garbage
from tests.support.register import demo_rows

CRITICAL = ("list_risks", {"priority": ["critical"]})
CRITICAL_PLAN = {"steps": [{"tool": "list_risks", "arguments": {"priority": ["critical"]}}]}


def offered(schema):
    step = schema["properties"]["steps"]["items"]
    branches = [branch["properties"] for branch in step.get("anyOf", [step])]
    return {branch["tool"]["enum"][0]: branch["arguments"]["properties"] for branch in branches}


@pytest.mark.parametrize("name", ["mistral", "openai", "anthropic", "ollama"])
def test_a_question_is_planned_and_summarised_in_two_calls(ask_model, provider, use_provider, name):
    use_provider(name)
    answer = ask_model("Which risks are critical?", CRITICAL)
    assert answer.results[0].total == sum(row["priority"] == "critical" for row in demo_rows("risks"))
    assert (answer.summary, answer.summary_source, answer.degraded) == (provider.summary, "model", False)
    assert [row.purpose for row in AuditEntry.objects.order_by("pk")] == ["plan", "summary"]


def test_the_instructions_never_vary_and_the_question_comes_last(ask_model, provider):
    ask_model("Which risks are critical?", CRITICAL)
    ask_model("fournisseurs capricieux", username="viewer")
    first, second = provider.received("plan")
    assert first.instructions == second.instructions
    assert all(name in first.instructions for name in offered_tools())
    assert first.message.endswith(
        'Found: list_risks {"priority":["critical"]}\nQuestion: "Which risks are critical?"'
    )
    assert 'Unplaced: ["capricieux"]' in second.message


def test_the_schema_is_as_narrow_as_the_question_is_understood(ask_model, provider):
    for text in ("critical risks", "critical risks that fester", "xyzzy"):
        ask_model(text, CRITICAL)
    schemas = [request.schema for request in provider.received("plan")]
    whole, partial, unknown = map(offered, schemas)
    assert {tool: list(arguments) for tool, arguments in whole.items()} == {"list_risks": ["priority"]}
    assert {"list_risks", "list_risk_treatment_plans"} <= set(partial) < set(unknown) == set(offered_tools())
    assert partial["list_risks"]["status"]["items"]["enum"] == list(KINDS["risks"].columns["status"].values)
    for schema in schemas:
        Draft202012Validator.check_schema(all_required(schema))
        Draft202012Validator(schema).validate(
            {"steps": []} | ({"small_talk": []} if schema != schemas[0] else {})
        )


def test_ollama_gets_only_the_outline_of_a_wide_schema(ask_model, provider, use_provider):
    use_provider("ollama", data_scope="code_only")
    ask_model("xyzzy", CRITICAL)
    branches = provider.requests[0].schema["properties"]["steps"]["items"]["anyOf"]
    assert [branch["properties"]["tool"]["enum"] for branch in branches] == [
        [name] for name in offered_tools()
    ]
    assert all(branch["properties"]["arguments"] == {"type": "object"} for branch in branches)


def test_names_reach_the_model_only_as_the_asker_typed_them(ask_model, provider):
    step = ("list_requirements", {"owner": ["Daniel"], "framework": ["nist"]})
    answer = ask_model("nist controls owned by Daniel", step)
    assert answer.results[0].arguments == {"owner": ["Daniel Achterberg"], "framework": ["FW-1"]}
    sent = provider.requests[0].text
    assert "Achterberg" not in sent
    assert "FW-1" not in sent


def test_no_title_or_owner_is_in_a_planning_call(ask_model, provider, use_provider):
    use_provider("mistral", data_scope="code_only")
    for text in ("what does A.5.3 say", "risks of labtessa", "Priya's odd plans in genomics", "my decisions"):
        ask_model(text, CRITICAL)
    sent = json.dumps([request.body for request in provider.requests], ensure_ascii=False)
    rows = [row for kind in KINDS for row in demo_rows(kind)]
    assert not {text for row in rows for text in (row["title"], row["owner"]) if " " in text and text in sent}


def test_a_follow_up_has_the_previous_plan_with_its_names_hidden(ask_model, provider):
    previous = [Step(tool="list_action_plans", arguments={"owner": ["Priya Raman"]})]
    step = ("list_action_plans", {"owner": ["@1"], "overdue": True})
    answer = ask_model("only the overdue ones", step, previous=previous)
    assert answer.results[0].arguments == {"owner": ["Priya Raman"], "overdue": True}
    assert '[{"tool":"list_action_plans","arguments":{"owner":["@1"]}}]' in provider.requests[0].message
    assert "Priya" not in provider.requests[0].text

    forgetful = ask_model(
        "only the overdue ones", ("list_action_plans", {"overdue": True}), previous=previous
    )
    assert forgetful.outcome == "not_understood"


def test_this_risk_reaches_the_model_as_a_reference(ask_model, provider):
    record = PageRecord(kind="risks", reference="RISK-3")
    answer = ask_model("who owns this risk?", ("get_risk", {"reference": "RISK-3"}), record=record)
    assert 'On screen, among the risks: "RISK-3"' in provider.requests[0].message
    assert "owner" in [fact.name for fact in answer.results[0].records[0].facts]
    assert AuditEntry.objects.get(purpose="plan").bare_references == ["RISK-3"]


@pytest.mark.parametrize(
    "reply",
    [
        f"Here it is:\n```json\n{json.dumps(CRITICAL_PLAN)}\n```",
        {"steps": json.dumps(CRITICAL_PLAN["steps"])},
        {
            "why": None,
            "steps": [
                {
                    "tool": "list_risks",
                    "arguments": {"priority": "critical", "search": None, "supplier_where": {"status": None}},
                }
            ],
        },
    ],
)
def test_a_plan_is_read_in_any_wrapping(ask_model, provider, reply):
    provider.plan = reply
    assert ask_model("critical risks").results[0].arguments == {"priority": ["critical"]}


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        ("I think that there are three.", "model_error"),
        ({"answer": 3}, "model_error"),
        ({"steps": "none"}, "model_error"),
        ({"steps": [{"tool": 7}]}, "model_error"),
        ({"steps": [{"tool": "list_risks", "arguments": ["critical"]}]}, "model_error"),
        ({"steps": [{"tool": "list_risks", "arguments": {"search": "a\0"}}]}, "model_error"),
        ('{"steps": [{"tool": "list_risks", "arguments": {"search": "\\ud800"}}]}', "model_error"),
        ('{"steps": [{"tool": "list_risks", "arguments": {"level_min": NaN}}]}', "model_error"),
        ('{"steps":' * 5000, "model_error"),
        (garbage(), "model_error"),
        (error(404, {"error": {"code": "model_not_found"}}), "model_missing"),
        (error(401), "assistant_unreachable"),
    ],
    ids=range(12),
)
def test_a_failure_is_a_state_in_the_askers_language(ask_model, provider, reply, code):
    provider.plan = reply
    answer = ask_model("Quels sont les risques critiques ?")
    assert (answer.outcome, answer.code, answer.results) == ("unavailable", code, [])
    assert "’assistant" in answer.summary


def test_the_model_can_say_that_the_tools_cannot_express_it(ask_model, provider):
    provider.plan = {"steps": []}
    answer = ask_model("suppliers with a gym")
    assert (answer.outcome, answer.not_understood) == ("not_understood", ["gym"])
    assert len(provider.requests) == 1


@pytest.mark.parametrize(
    "steps",
    [
        [("delete_risk", {})],
        [("list_risks", {"colour": "red"})],
        [("list_risks", {"priority": {"in": 3}})],
        [("get_risk", {"id": "3f2b8c1e-7d4a-4b6f-9a21-0c5e8d7f6a10"})],
        [CRITICAL] * 4,
    ],
)
def test_every_plan_is_validated_here(ask_model, steps):
    answer = ask_model("xyzzy", *steps)
    assert (answer.outcome, answer.results) == ("not_understood", [])


def test_no_shape_of_argument_crashes(ask_model, use_provider):
    use_provider("mistral", data_scope="code_only")
    outcomes = set()
    for name in ("owner", "supplier_where", "id", "order_by", "limit", "show", "level_min", "has"):
        for value in (True, -1, "$9.id", [[1]], {"id": {"id": 1}}):
            outcomes.add(ask_model("top risks that fester", ("list_risks", {name: value})).outcome)
    assert outcomes == {"not_understood"}
