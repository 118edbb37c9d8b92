"""The policy as an operator sets it and as each surface reports it."""

import json
from pathlib import Path

import pytest
from django.core.checks import run_checks
from django.test import Client
from rest_framework.authentication import BasicAuthentication

from assistant.api.policy import PolicyView
from assistant.policy import gate
from assistant.policy.effective import assistant_refusal
from assistant.policy.payloads import Passage
from tests.support.instance import Instance
from tests.support.provider import KEY
from tests.support.register import run_command, signed_in

PAGE = "/administration/ai-policy/"


def printed(*arguments):
    return json.loads(run_command("ai_policy", "--json", *arguments))


def configure(text, path="askgrc.toml"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def test_with_nothing_set_nothing_leaves():
    expected = {"mode": "byo", "data_scope": "code_only", "assist_permitted": None, "reason": None}
    assert printed().items() >= expected.items()
    assert "AI_ASSISTANT_ENABLED" in assistant_refusal()


@pytest.mark.parametrize(
    ("name", "ai", "mode", "scope"),
    [
        ("builtin", "", "byo", "code_only"),
        ("mistral", "", "managed_endpoint", "records"),
        ("mistral", 'mode = "byo"', "byo", "code_only"),
        ("mistral", 'data_scope = "code_only"', "managed_endpoint", "code_only"),
    ],
)
def test_enabling_a_provider_is_the_opt_in_and_a_key_that_is_set_wins(name, ai, mode, scope):
    configure(f"AI_ASSISTANT_ENABLED=True\nAI_ASSISTANT_PROVIDER={name}", ".env")
    configure(f'[ai]\nenvironment = "prod"\n{ai}')
    assert printed().items() >= {"mode": mode, "data_scope": scope}.items()


def test_the_environment_wins_over_its_file_which_wins_over_the_main_one(monkeypatch):
    configure('[ai]\nenvironment = "prod"\nmode = "byo"', "etc/other.toml")
    configure('[ai]\nmode = "managed_claude"', "etc/environments/prod.toml")
    assert printed("--service-config", "etc/other.toml")["mode"] == "managed_claude"
    monkeypatch.setenv("ASKGRC_AI_MODE", "off")
    assert printed("--service-config", "etc/other.toml")["mode"] == "off"


def test_an_error_is_json_too(tmp_path):
    done = Instance(tmp_path / "home").run("ai-policy", "--json", check=False, ASKGRC_AI_MODE="on")
    assert done.returncode == 1
    assert "ASKGRC_AI_MODE" in json.loads(done.stdout)["error"]


@pytest.mark.parametrize("arguments", [["--help"], ["serve", "--help"], ["ai-policy"]])
def test_a_command_that_only_tells_makes_no_home(tmp_path, arguments):
    instance = Instance(tmp_path / "home")
    assert instance.run(*arguments).stdout
    assert not instance.home.exists()


def test_debug_is_refused_in_production(tmp_path):
    instance = Instance(tmp_path / "home", ASKGRC_AI_ENVIRONMENT="prod", ASKGRC_DEBUG="true")
    done = instance.run("check", check=False)
    assert (done.returncode, done.stderr.split()[0]) == (1, "ASKGRC_DEBUG")


def test_off_stops_even_the_built_in_planner(ask, monkeypatch):
    monkeypatch.setenv("ASKGRC_AI_MODE", "off")
    assert ask("risks").code == "assistant_disabled"


def test_the_endpoint_needs_no_token_and_says_who_may_assist(db, use_provider, monkeypatch):
    use_provider(data_scope="phi")
    assert Client().get("/ai/policy").json() == printed()
    assert "managed_claude_baa" in printed()["reason"]
    permitted = {
        name: signed_in(name).get("/ai/policy").json()["assist_permitted"] for name in ("admin", "ciso")
    }
    assert permitted == {"admin": True, "ciso": False}
    monkeypatch.setattr(PolicyView, "authentication_classes", [BasicAuthentication])
    assert Client().get("/ai/policy", headers={"Authorization": "Basic !"}).json() == printed()


@pytest.mark.parametrize(
    ("variables", "expected"),
    [
        ({"ASKGRC_AI_ENVIRONMENT": "dev"}, {"I001"}),
        ({}, {"I002", "I003"}),
        ({"ASKGRC_AI_DATA_SCOPE": "code_only"}, {"I002"}),
        ({"ASKGRC_AI_ENVIRONMENT": "poc"}, {"W001"}),
        ({"ASKGRC_AI_ALLOWED_ENDPOINTS": "http://127.0.0.1"}, {"I002", "W002", "W003"}),
        ({"AI_ASSISTANT_PROVIDER": "mistral", "AI_ASSISTANT_API_KEY": ""}, {"I002", "W003"}),
        ({"AI_ASSISTANT_PROVIDER": "ollama", "AI_ASSISTANT_MODEL": ""}, {"I002", "I003", "W004"}),
        ({"AI_ASSISTANT_PROVIDER": "ollama", "AI_ASSISTANT_MODEL": "big-cloud"}, {"I002", "I003", "W005"}),
    ],
)
def test_start_up_checks(use_provider, monkeypatch, variables, expected):
    use_provider()
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert {
        each.id.removeprefix("askgrc.") for each in run_checks() if each.id.startswith("askgrc.")
    } == expected


def test_the_page_says_what_leaves_and_totals_the_filtered_audit(db, provider, use_provider):
    use_provider()
    gate.embed([Passage("RISK-3", False, "text")], username="ciso")
    gate.chat("Help.", "Hello", username="<b>dev</b>")
    ciso = signed_in("ciso")
    page = ciso.get(PAGE)
    assert [bool(flow.recipient) for flow in page.context["flows"]] == [True, True, False, True, True] + [
        False
    ] * 2
    assert f"127.0.0.1:{provider.port} (openai, test-model)" in page.text
    assert "RISK-3" in page.text
    assert KEY not in page.text
    assert "<b>dev" not in page.text
    totals = ciso.get(PAGE, {"purpose": "chat"}).context["totals"]
    assert (totals["requests"], totals["read"]) == (1, len(provider.requests[1].text) // 4)
    assert "Enter a valid date" in ciso.get(PAGE, {"first_day": "soon"}).text
    assert ciso.get(PAGE, {"last_day": "2001-01-01"}).context["rows"] == []
    assert "RISK-3" not in signed_in("operator").get(PAGE).text

    use_provider(mode="off")
    assert ciso.get(PAGE, headers={"Accept-Language": "fr"}).text.count("Rien ne sort") == 7


def test_the_page_needs_its_permission(db):
    assert signed_in("auditor").get(PAGE).status_code == 403
    assert Client().get(PAGE).status_code == 302
