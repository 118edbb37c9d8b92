"""The official client, against a real server and worker."""

import asyncio
import html
import json
import re
import sys
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest
from mcp import Client, MCPError, StdioServerParameters
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata

from tests.support.register import demo_rows

RISKS = demo_rows("risks")
ORDINARY = [risk for risk in RISKS if risk["sensitivity"] != "phi"]
PHI_ALLOWED = {
    "ASKGRC_AI_ENVIRONMENT": "prod",
    "ASKGRC_AI_MODE": "managed_claude_baa",
    "ASKGRC_AI_DATA_SCOPE": "phi",
    "ASKGRC_AI_BAA_ATTESTED": "true",
}
LAST_AUDITED = """
import json
rows = AuditEntry.objects.filter(purpose="mcp").values_list("username", "model", "outcome", "references")
print(json.dumps(list(rows[:2])))
"""


def over_http(server, use, mode="auto", path="/mcp", **options):
    async def main():
        async with (
            httpx2.AsyncClient(timeout=90, verify=False, **options) as http,
            Client(streamable_http_client(server.url + path, http_client=http), mode=mode) as client,
        ):
            try:
                return await use(client)
            except MCPError as error:
                return error

    return asyncio.run(main())


def call(server, tool, username="ciso", **arguments):
    result = over_http(
        server, lambda client: client.call_tool(tool, arguments), headers=server.bearer(username)
    )
    content = json.loads(result.content[0].text)
    assert result.structured_content == (None if result.is_error else content)
    return content | {"is_error": result.is_error}


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_every_tool_is_listed_as_read_only_and_answers(server, mode):
    async def use(client):
        tools = (await client.list_tools()).tools
        lists = [tool.name for tool in tools if tool.name.startswith("list_")]
        return tools, [await client.call_tool(name, {}) for name in (lists if mode == "auto" else lists[:1])]

    tools, results = over_http(server, use, mode, headers=server.bearer())
    assert len(tools) == 30
    listed = [tool.model_dump(mode="json", by_alias=True, exclude_none=True) for tool in tools]
    assert len(json.dumps(listed, separators=",:")) <= 31_000, "about 8,000 tokens, for a client's model"
    assert all(tool.annotations.read_only_hint for tool in tools)
    assert not any(result.is_error for result in results)


def test_an_argument_that_only_the_full_schemas_list_works_without_them(server):
    def arguments(path):
        listed = over_http(server, lambda client: client.list_tools(), path=path, headers=server.bearer())
        return next(tool for tool in listed.tools if tool.name == "list_risks").input_schema["properties"]

    assert "impact_min" in arguments("/mcp?schemas=full").keys() - arguments("/mcp").keys()
    assert call(server, "list_risks", impact_min=5)["total"] == sum(r["impact"] == "5" for r in ORDINARY)


def test_links_are_whole_urls(server):
    replies = call(server, "list_risks", group_by="status"), call(server, "ask_assistant", question="RISK-3")
    links = re.findall(r'"url": "([^"]*)"', json.dumps(replies))
    assert len(links) > 10
    assert {server.session().get(link).status_code for link in links} == {200}
    assert all(link.startswith(f"{server.url}/register/") for link in links)


def test_lists_and_query_page_through_a_ranking_no_faster_than_a_model_may_be_sent(server):
    query = {"list": "risks", "order": {"by": {"type": "field", "column": "level"}}, "limit": 12}

    async def use(client):
        pages = [await client.call_tool("query", query | {"offset": offset}) for offset in (0, 5, 10)]
        return [each.structured_content for each in (await client.call_tool("lists", {}), *pages)]

    described, *pages = over_http(server, use, headers=server.bearer())
    lowest = sorted(ORDINARY, key=lambda risk: int(risk["level"]))[:12]
    assert {each["name"]: each["records"] for each in described["lists"]}["risks"] == len(ORDINARY)
    assert [page["next_offset"] for page in pages] == [5, 10, None]
    assert [card["reference"] for page in pages for card in page["records"]] == [
        r["reference"] for r in lowest
    ]


def test_the_user_s_rights_apply_and_nothing_is_dropped(server):
    assert 0 < call(server, "list_risks", "contributor")["total"] < len(ORDINARY)
    denied = call(server, "list_risks", "viewer")
    assert (denied["is_error"], denied["error"], denied["records"]) == (True, "denied", [])
    assert call(server, "list_assistant_feedback", "contributor")["code"] == "denied"
    for tool, arguments in [("list_risks", {}), ("ask_assistant", {"question": "risks"})]:
        unknown = call(server, tool, colour="red", **arguments)
        assert unknown["is_error"]
        assert "colour" in str(unknown)
    assert call(server, "list_risks", search="a\0")["code"] == "invalid"


def test_phi_records_are_left_out_and_the_client_is_told_the_same_whatever_it_asks(server):
    risks = call(server, "list_risks")
    assert risks["total"] == len(ORDINARY) < len(RISKS)
    assert "PHI are left out" in risks["notices"][0]
    assert "data_scope = phi" in risks["notices"][1]
    matching, other = (call(server, "list_risks", search=name) for name in ("Quéroult", "Zyxwv"))
    assert (
        (matching["total"], matching["notices"])
        == (other["total"], other["notices"])
        == (0, risks["notices"])
    )
    assert call(server, "get_risk", reference="RISK-15")["records"] == []
    assert call(server, "list_risk_treatment_plans", reference="TP-22")["records"] == []

    answer = call(server, "ask_assistant", question="how many risks are there?")
    assert answer["results"][0]["total"] == len(ORDINARY)
    assert "PHI are left out" in answer["summary"]


def test_phi_records_and_answers_come_where_the_policy_allows_them(server):
    rating = {"answer_id": server.ask("RISK-15").json()["id"], "rating": "down"}
    feedback_id = server.api().post("/api/v1/assistant/feedback/", json=rating).json()["id"]
    without = call(server, "list_assistant_feedback", rating="down")
    assert without["left_out"] >= 1
    assert "RISK-15" not in str(without)
    with server.settings(**PHI_ALLOWED):
        risks = call(server, "list_risks")
        assert (risks["total"], risks["notices"]) == (len(RISKS), [])
        assert call(server, "list_assistant_feedback", limit=1)["feedback"][0]["id"] == feedback_id


def test_a_saved_question_is_listed_and_run_without_phi_records(server):
    saving = {"answer_id": server.ask("risks").json()["id"], "name": "All risks", "shared_with": ["auditor"]}
    saved = server.api().post("/api/v1/assistant/saved/", json=saving).json()
    listed = call(server, "list_saved_questions", "auditor")["questions"]
    assert saved | {"url": server.url + saved["url"]} in listed
    answer = call(server, "run_saved_question", "auditor", id=saved["id"])
    assert answer["results"][0]["total"] == len(ORDINARY)
    assert call(server, "run_saved_question", "contributor", id=saved["id"])["code"] == "not_found"


def test_a_follow_up_needs_an_answer_that_the_client_was_given(server):
    first = call(server, "ask_assistant", question="critical risks")
    narrowed = call(server, "ask_assistant", question="only the open ones", previous=first["id"])
    assert narrowed["results"][0]["reading"] == ["Priority: critical", "Open"]
    for username, earlier in [("admin", first), ("ciso", server.ask("RISK-15").json())]:
        refused = call(server, "ask_assistant", username, question="its plans", previous=earlier["id"])
        assert refused["code"] == "not_found"


def test_the_policy_refuses_by_naming_its_settings_and_calls_are_audited(server):
    with server.settings(ASKGRC_AI_MODE="off"):
        closed = over_http(server, lambda client: client.list_tools(), headers=server.bearer())
        assert "ASKGRC_AI_MODE" in str(closed)
        assert "ASKGRC_AI_MODE" in call(server, "list_scopes")["error"]
    with server.settings(ASKGRC_AI_MODE="managed"):
        closed = over_http(server, lambda client: client.list_tools(), headers=server.bearer())
        assert "a mistake in the settings" in str(closed)
    with server.settings(AI_ASSISTANT_ENABLED="false"):
        assert call(server, "ask_assistant", question="risks")["code"] == "assistant_disabled"
        assert call(server, "get_risk", "auditor", reference="RISK-3")["total"] == 1
    with server.settings(ASKGRC_AI_ENVIRONMENT="staging"):
        refused = call(server, "ask_assistant", question="risks")
    assert (refused["is_error"], refused["code"]) == (True, "blocked_by_policy")
    assert "data_scope" in refused["error"]
    assert json.loads(server.instance.run("shell", "-v", 0, input=LAST_AUDITED).stdout) == [
        ["ciso", "ask_assistant", "blocked", []],
        ["auditor", "get_risk", "ok", ["RISK-3"]],
    ]


def test_a_search_by_meaning_is_embedded_by_the_worker(server):
    search = {"tool": "semantic_search_requirements", "query": "backups"}
    assert "AI_ASSISTANT_SEMANTIC_ENABLED" in call(server, **search)["error"]
    with server.model(AI_ASSISTANT_SEMANTIC_ENABLED="true", AI_ASSISTANT_EMBED_PROVIDER="openai") as provider:
        server.instance.run("rebuild_semantic_index")
        found = call(server, **search)
        in_a_tree = call(server, "query", list="requirements", where={"type": "about", "topic": "backups"})
    assert not found["is_error"]
    assert in_a_tree["records"] == found["records"]
    assert "backups" in provider.received("embedding")[-1].body["input"][0]


def test_a_client_given_only_the_address_signs_in_with_oauth2(server):
    class Storage:
        tokens = client = None

        async def get_tokens(self):
            return self.tokens

        async def set_tokens(self, tokens):
            self.tokens = tokens

        async def get_client_info(self):
            return self.client

        async def set_client_info(self, client):
            self.client = client

    sent_back, browser = {}, server.session("contributor")

    async def consent(url):
        fields = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get(url).text)
        form = {name: html.unescape(value) for name, value in fields} | {"allow": "true"}
        sent_back.update(parse_qsl(urlsplit(browser.post(url, data=form).headers["Location"]).query))

    async def callback():
        return AuthorizationCodeResult(**sent_back)

    metadata = OAuthClientMetadata(client_name="Editor", redirect_uris=["http://localhost:7777/callback"])
    auth = OAuthClientProvider(f"{server.url}/mcp", metadata, Storage(), consent, callback)
    result = over_http(server, lambda client: client.call_tool("list_risks", {}), auth=auth)
    assert result.structured_content["total"] == call(server, "list_risks", "contributor")["total"]


def test_neither_a_bad_token_nor_a_session_nor_another_site_gets_in(server):
    request = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
    accept = {"Accept": "application/json, text/event-stream"}

    def status(client, **headers):
        return client.post("/mcp", json=request, headers=accept | headers).status_code

    assert status(server.api()) == 200
    assert status(server.anonymous, Authorization="Bearer wrong") == status(server.session()) == 401
    assert status(server.api(), Origin="https://other.example") == 403
    assert status(server.api(), Host="other.example") == 421


@pytest.mark.parametrize("has_worker", [True, False])
def test_the_configuration_in_the_docs_works_over_stdio(server, new_demo, examples, has_worker):
    instance = server.instance if has_worker else new_demo()
    configured = json.loads(examples("mcp.md", "json")[0])["mcpServers"]["askgrc"]
    parameters = StdioServerParameters(
        command=sys.executable,
        args=["-m", "config.cli", *configured["args"]],
        env=instance.env,
        cwd=instance.home.parent,
    )

    async def main():
        async with Client(parameters) as client:
            return [
                await client.call_tool("list_risks", {}),
                await client.call_tool("ask_assistant", {"question": "Combien de risques ?"}),
            ]

    listed, asked = (result.structured_content for result in asyncio.run(main()))
    assert listed["total"] == asked["results"][0]["total"] == len(ORDINARY)
    assert listed["url"] == "http://127.0.0.1:8000/register/risks/"
    assert "PHI sont omises" in asked["summary"]
