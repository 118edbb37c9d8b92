"""What a model is sent, and what is made of its reply."""

import json

import pytest
from jsonschema import Draft202012Validator

from assistant.planner.model.prompt import instructions
from assistant.planner.model.schema import plan_schema
from assistant.planner.plan import PageRecord, Step
from assistant.policy.models import AuditEntry
from assistant.providers.calls import DIALECTS
from assistant.providers.dialect import Prompt
from assistant.providers.endpoints import chat_endpoint
from assistant.register.catalog import Catalog
from assistant.register.column_types import CHOICE, DATE, NUMBER, PERSON
from assistant.register.kinds import KINDS
from assistant.register.models import Record, Revision
from config.schema import Assistant
from tests.model.plans import all_of, among, query, state
from tests.support.imports import counts, imported
from tests.support.provider import error, garbage
from tests.support.register import demo_rows

CRITICAL = ("list_risks", {"priority": ["critical"]})
CRITICAL_PLAN = {"steps": [{"tool": "list_risks", "arguments": {"priority": ["critical"]}}]}


def schemas_in(schema):
    yield schema
    inner = [
        *schema.get("anyOf", ()),
        *schema.get("properties", {}).values(),
        *schema.get("$defs", {}).values(),
    ]
    for each in inner + ([schema["items"]] if "items" in schema else []):
        yield from schemas_in(each)


def body_for(name):
    """What the provider's own host would be sent. Nothing is."""
    prompt = Prompt("Plan.", "Which?", plan_schema(3))
    return DIALECTS[name].chat_request(chat_endpoint(Assistant(provider=name)), prompt, frozenset()).body


def examples():
    return [json.loads(line) for line in instructions(3).splitlines() if line.startswith('{"steps"')]


@pytest.mark.parametrize("name", ["mistral", "openai", "anthropic", "ollama"])
def test_a_question_is_planned_and_summarised_in_two_calls(ask_model, provider, use_provider, name):
    use_provider(name)
    provider.summary = "{1} and {2}."
    answer = ask_model(
        "Which suppliers are critical?", query("suppliers", where=among("criticality", "critical"))
    )
    assert answer.results[0].total == sum(row["criticality"] == "critical" for row in demo_rows("suppliers"))
    assert (answer.summary_source, answer.degraded) == ("model", False)
    assert [row.purpose for row in AuditEntry.objects.order_by("pk")] == ["plan", "summary"]


def test_the_instructions_and_the_schema_never_vary_and_the_question_comes_last(ask_model, provider):
    ask_model("Which risks are critical?", CRITICAL)
    ask_model("fournisseurs capricieux", username="viewer")
    first, second = provider.received("plan")
    assert (first.instructions, first.schema) == (second.instructions, second.schema)
    *_, read, question = first.message.splitlines()
    assert json.loads(read.removeprefix("Read as: "))["where"]["values"] == ["critical"]
    assert question == 'Question: "Which risks are critical?"'
    assert "Read as" not in second.message
    assert "risks" not in second.message  # Which a viewer may not read.


def test_the_schema_takes_the_instructions_own_examples_and_only_keywords_that_all_providers_take():
    schema = plan_schema(3)
    Draft202012Validator.check_schema(schema)
    assert len(examples()) == 2
    for plan in [*examples(), {"steps": [], "small_talk": []}]:
        Draft202012Validator(schema).validate(plan)
    portable = {
        "type",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "anyOf",
        "$ref",
        "$defs",
    }
    assert {keyword for each in schemas_in(schema) for keyword in each} == portable | {"maxItems"}
    for each in schemas_in(schema):
        assert len(each) == 1 or not each.keys() & {"anyOf", "$ref"}
        assert each.get("type") != "object" or each["additionalProperties"] is False


def test_the_schema_is_within_the_rules_of_openais_strict_mode():
    constraint = body_for("openai")["response_format"]["json_schema"]
    schema, definitions = constraint["schema"], constraint["schema"]["$defs"]
    assert (constraint["strict"], schema["type"]) == (True, "object")
    for each in schemas_in(schema):
        assert sorted(each.get("required", ())) == sorted(each.get("properties", ()))
    for union in ("Condition", "Value"):
        branches = [definitions[each["$ref"].rpartition("/")[2]] for each in definitions[union]["anyOf"]]
        firsts = [json.dumps(next(iter(branch["properties"].items()))) for branch in branches]
        assert len(set(firsts)) == len(branches)


def test_mistral_and_anthropic_get_the_whole_schema_and_ollama_its_outline():
    assert body_for("mistral")["response_format"]["json_schema"]["schema"] == plan_schema(3)
    [tool] = body_for("anthropic")["tools"]
    assert (tool["input_schema"], "strict" in tool) == (plan_schema(3), False)
    outline = body_for("ollama")["format"]
    assert len(json.dumps(outline)) < 2000
    for plan in examples():
        Draft202012Validator(outline).validate(plan)


@pytest.fixture
def fifty_lists(db):
    catalog = Catalog.load()
    for number in range(50):
        list_ = catalog.add_list("Wombats" if number == 37 else f"Register {chr(65 + number // 9)}{number}")
        for at, type_ in enumerate([PERSON, CHOICE, DATE, NUMBER] * 4):
            list_.add_column("Plumage" if (number, at) == (44, 1) else f"Heading of column no. {at}", type_)
        Record.objects.create(list=list_.name, reference=f"X-{number}", title=f"X-{number}")
    catalog.save()
    Revision.advance()


def test_with_fifty_lists_the_prompt_is_short_and_has_the_list_in_question(
    ask_model, provider, use_provider, fifty_lists
):
    use_provider("ollama", data_scope="code_only")
    provider.plan = {"steps": []}
    for text in ("which wombats are festering?", "what has festering plumage?", "xyzzy"):
        assert ask_model(text, username="admin").outcome == "not_understood"
    by_name, by_column, lost = provider.requests
    assert by_name.message.startswith("List wombats: ")
    assert by_column.message.startswith("List register_e44: ")
    assert "wombats" in lost.message
    assert len(by_name.instructions + by_name.message) < 7000
    assert len(lost.instructions + lost.message) < 12_000


def test_names_reach_the_model_only_as_the_asker_typed_them(ask_model, provider):
    step = query("requirements", where=all_of(among("owner", "Daniel"), among("framework", "nist")))
    answer = ask_model("nist controls owned by Daniel", step)
    assert [each["values"] for each in answer.results[0].query["where"]["of"]] == [
        ["Daniel Achterberg"],
        ["FW-1"],
    ]
    sent = provider.requests[0].text
    assert "Achterberg" not in sent
    assert "FW-1" not in sent


def test_a_name_that_fits_two_people_is_asked_about(ask_model):
    step = query("risks", "risks", where=among("owner", "Sophie", said="Sophie"))
    answer = ask_model("zounds, risks of Sophie", step, small_talk=["zounds"])
    assert "Sophie Brennan, Sophie Lefèvre" in answer.summary


def test_no_title_value_or_name_is_in_a_planning_call_unless_it_was_typed(
    ask_model, provider, with_no_summary
):
    previous = [
        Step(
            tool="query", arguments={"list": "suppliers", "where": among("country", "Belgium") | {"said": ""}}
        )
    ]
    for text in ("what does A.5.3 say", "risks of labtessa", "Priya's odd plans in genomics", "my decisions"):
        ask_model(text, CRITICAL)
    ask_model("fournisseurs en Allemagne", CRITICAL)
    ask_model(
        "and the critical ones",
        CRITICAL,
        previous=previous,
        record=PageRecord(kind="risks", reference="RISK-3"),
    )
    sent = " ".join(request.message for request in provider.requests)
    rows = [row for kind in KINDS for row in demo_rows(kind)]
    cells = {row.get(key) for row in rows for key in ("reference", "title", "owner", "country")} - {"", None}
    assert {cell for cell in cells if cell in sent} == set()


def test_a_follow_up_has_the_previous_query_with_its_names_hidden(ask_model, provider):
    owned = {"type": "among", "column": "owner", "values": ["Priya Raman", "Claire Fontaine"]}
    previous = [Step(tool="query", arguments={"list": "action_plans", "where": owned})]
    step = query("action_plans", where=all_of(among("owner", "@1"), state("overdue")))
    answer = ask_model("only the overdue ones", step, previous=previous)
    assert answer.results[0].query["where"]["of"][0] == owned
    assert '"values":["@1"]' in provider.requests[0].message
    assert "Priya" not in provider.requests[0].text

    forgetful = ask_model(
        "only the overdue ones", query("action_plans", where=state("overdue")), previous=previous
    )
    assert forgetful.outcome == "not_understood"


def test_this_risk_reaches_the_model_as_a_stand_in(ask_model, provider):
    record = PageRecord(kind="risks", reference="RISK-3")
    answer = ask_model("who owns this risk?", query("risks", where=among("reference", "@1")), record=record)
    assert 'On screen, among the risks: reference "@1"' in provider.requests[0].message
    [card] = answer.results[0].records
    assert (card.reference, "owner" in [fact.name for fact in card.facts]) == ("RISK-3", True)


def test_a_question_across_lists_is_one_step(ask_model, provider, with_no_summary):
    answer = ask_model("everything overdue", query("*", where=state("overdue")))
    assert 'Read as: {"list":"*","where":{"state":"overdue","type":"is"}}' in provider.requests[0].message
    assert {"risks", "action_plans", "decisions"} <= {result.kind for result in answer.results}


def test_an_own_list_is_described_by_its_headings_and_none_of_its_cells(ask_model, provider):
    rows = "".join(f"P-{at},Permit {at},Ann Lee,{grade}\n" for at, grade in enumerate(["Gold", "Tin"] * 4))
    counts(imported(f"ID,Name,Watchdog,Grade\n{rows}", "--list", "Permits", name="permits.csv"))
    ask_model("festering permits")
    signature = provider.requests[0].message.splitlines()[0]
    assert ("grade choice" in signature, "scope" in signature) == (True, False)
    assert not any(cell in provider.requests[0].text for cell in ("Gold", "Ann", "P-1"))


def test_an_order_is_refused_with_no_call(ask_model, provider):
    assert "only read" in ask_model("Mark RISK-7 as closed").summary
    assert provider.requests == []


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
        [query("dragons")],
        [query("risks", where=among("colour", "red"))],
        [query("risks", where={"type": "sql"})],
        [query("*", where=among("owner", "@7"))],
    ],
)
def test_every_plan_is_validated_here(ask_model, steps):
    answer = ask_model("xyzzy", *steps)
    assert (answer.outcome, answer.results) == ("not_understood", [])


@pytest.mark.parametrize("question", ["top risks", "top risks that fester"])
def test_no_shape_of_argument_crashes(ask_model, with_no_summary, question):
    odd = [True, "$9.id", [[1]], {"id": {"id": 1}}]
    places = [("list_risks", name) for name in ("owner", "supplier_where", "id", "show")]
    places += [("query", name) for name in ("list", "where", "show")]
    for at, (tool, name) in enumerate(places):
        for value in odd[at % 2 :: 2] if "fester" in question else odd[1 - at % 2 :: 2]:
            arguments = ({"list": "risks"} if tool == "query" else {}) | {name: value}
            assert ask_model(question, (tool, arguments)).outcome == "not_understood"
