import re
import secrets

import pytest
import yaml
from django.core.management import CommandError

from assistant.providers.endpoints import chat_endpoint
from config import env
from tests.support.instance import Instance
from tests.support.register import ROOT, run_command

SERVICES = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]


def test_the_deployment_check_is_clean_behind_a_tls_proxy(tmp_path):
    instance = Instance(
        tmp_path / "home",
        ASKGRC_URL="https://grc.example.org",
        ASKGRC_SECRET_KEY=secrets.token_hex(32),
        ASKGRC_AI_ENVIRONMENT="prod",
    )
    assert instance.run("check", "--deploy", "--fail-level", "WARNING").returncode == 0


def test_compose_publishes_the_web_port_alone_and_has_no_default_secret():
    assert [name for name, service in SERVICES.items() if "ports" in service] == ["web"]
    for name, service in SERVICES.items():
        assert name == "migrate" or (service["healthcheck"] and service["restart"] == "unless-stopped")
        for variable, value in service.get("environment", {}).items():
            if variable.endswith(("PASSWORD", "KEY", "AUTH", "URL")):
                assert ":?" in value, variable


def test_the_ollama_recipe_starts_the_service_that_askgrc_calls_and_pulls_its_model(monkeypatch):
    recipe = (ROOT / "docs/providers.md").read_text().partition("### Ollama with compose")[2].split("```")[1]
    variables = dict(re.findall(r"^(\w+)=(.+)$", recipe, re.MULTILINE))
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    endpoint = chat_endpoint(env.current().assistant)

    assert SERVICES[endpoint.url.host]["profiles"] == [variables["COMPOSE_PROFILES"]]
    assert f"docker compose exec {endpoint.url.host} ollama pull {endpoint.model}\n" in recipe


def test_every_builder_finds_the_list_of_what_may_enter_the_image():
    """The classic builder reads only the context's file, and BuildKit prefers the Dockerfile's own."""
    build = SERVICES["web"]["build"]
    lines = (ROOT / build["context"] / ".dockerignore").read_text().splitlines()
    rules = [line for line in lines if not line.startswith("#")]

    assert (rules[0], rules[-1]) == ("*", "**/.env")
    assert all((ROOT / rule[1:]).exists() for rule in rules if rule.startswith("!"))
    assert not (ROOT / f"{build['dockerfile']}.dockerignore").exists()


@pytest.mark.parametrize(
    ("redis_url", "password", "missing"),
    [
        ("", "long enough, surely", "REDIS_URL"),
        ("redis://127.0.0.1:1/0", "", "ASKGRC_FLOWER_PASSWORD"),
        ("redis://127.0.0.1:1/0", "long enough,admin:", "no comma"),
    ],
)
def test_flower_does_not_start_without_redis_and_a_password(redis_url, password, missing, monkeypatch):
    monkeypatch.setenv("REDIS_URL", redis_url)
    monkeypatch.setenv("ASKGRC_FLOWER_PASSWORD", password)
    with pytest.raises(CommandError, match=missing):
        run_command("flower")
