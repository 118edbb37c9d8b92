import secrets

import pytest
import yaml
from django.core.management import CommandError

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
