import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.register import run_command

OWN, CENTRAL = "The developer's own model's reply.", "The central model's reply."
OFF = "AI assistance is turned off by your askgrc policy."
DENIED = "Your role does not include the ai:assist permission."
MANAGED = ("managed_endpoint", "managed_claude", "managed_claude_baa")


def said(outcome):
    return outcome.get("reply") or outcome["error"]


def no_longer_valid(token):
    return token[:-8] + "A" * 8


@pytest.mark.parametrize(
    ("mode", "user", "expected"),
    [
        *[("off", user, OFF) for user in ("coding", "viewer", None)],
        ("byo", "coding", OWN),
        ("byo", None, OWN),
        ("byo", "viewer", DENIED),
        *[(mode, "coding", CENTRAL) for mode in MANAGED],
        *[(mode, "viewer", DENIED) for mode in MANAGED],
        *[(mode, None, "once you sign in") for mode in MANAGED],
    ],
)
def test_each_row_of_the_gating_table(central, assist, provider, mode, user, expected):
    central.set(mode)
    audited = len(central.chats_audited())

    assert expected in said(assist(central.url, token=central.tokens.get(user, "")))
    assert len(provider.requests) == (expected == OWN)
    assert len(central.provider.requests) == len(central.chats_audited()) - audited == (expected == CENTRAL)


def test_what_a_server_said_holds_once_it_is_stopped(new_demo, central, assist, provider, tmp_path):
    Path("askgrc.toml").write_text('[ai]\nmode = "byo"')
    stopped = new_demo()
    ends = {"off": OFF, "managed_endpoint": "cannot be reached", "byo": OWN}

    def ask(mode, *arguments):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("ASKGRC_ASSIST_CACHE", str(tmp_path / mode))
            return assist(stopped.url, *arguments, token=central.tokens["coding"])

    with stopped.start("web"):
        for mode in ends:
            (stopped.home / "askgrc.toml").write_text(f'[ai]\nmode = "{mode}"\nenvironment = "dev"')
            assert ask(mode, "--show-policy")["source"] == "server"

    for mode, expected in ends.items():
        assert ask(mode, "--show-policy")["source"] == "cache"
        assert expected in said(ask(mode))
    assert len(provider.requests) == 1


def test_a_deny_survives_a_null_until_someone_permitted_signs_in(central, assist):
    central.set("byo")
    viewer, coding = central.tokens["viewer"], central.tokens["coding"]

    def answers(*tokens):
        return [said(assist(central.url, token=token)) for token in tokens]

    assert answers(viewer, "", no_longer_valid(viewer), "nonsense") == [DENIED] * 4
    assert answers(coding, "") == [OWN, OWN]
    assert answers(no_longer_valid(viewer)) == [DENIED], "another user's permit lifts nothing for this one"


def test_being_given_the_permission_lifts_ones_own_deny(central, assist):
    central.set("byo")
    viewer = central.tokens["viewer"]
    assert said(assist(central.url, token=viewer)) == DENIED
    central.instance.sql("UPDATE register_person SET role = 'coding' WHERE username = 'viewer'")
    try:
        assert said(assist(central.url, token=viewer)) == OWN
    finally:
        central.instance.sql("UPDATE register_person SET role = 'viewer' WHERE username = 'viewer'")
    assert said(assist(central.url, token=viewer)) == DENIED


def test_a_cached_permit_is_not_sticky(central, assist):
    coding = central.tokens["coding"]
    tokens = (coding, no_longer_valid(coding), coding, "")

    bits = [assist(central.url, "--show-policy", token=token)["assist_permitted"] for token in tokens]

    assert bits == [True, None, True, None]
    assert "does not accept your token" in said(assist(central.url, token=no_longer_valid(coding)))


@pytest.mark.parametrize("permitted", [True, False])
def test_the_cache_gives_a_deny_back_and_never_a_permit(scripted, assist, permitted):
    scripted.body["assist_permitted"] = permitted
    assist(scripted.url, "--show-policy", token="t")
    scripted.status = 503

    policy = assist(scripted.url, "--show-policy", token="t")

    assert (policy["source"], policy["assist_permitted"]) == ("cache", None if permitted else False)


@pytest.mark.parametrize("field", [{}, *({"assist_permitted": each} for each in ("true", 1, 0, [], {}))])
def test_anything_but_a_boolean_is_not_evaluated(scripted, assist, field):
    scripted.body = {"mode": "byo"} | field
    assert assist(scripted.url, "--show-policy")["assist_permitted"] is None
    scripted.body = {"mode": "byo", "assist_permitted": False}
    assist(scripted.url, token="t")
    scripted.body = {"mode": "byo"} | field
    assert said(assist(scripted.url, token="t")) == DENIED


def test_an_unknown_mode_is_disabled(scripted, assist):
    scripted.body = {"mode": "managed_other", "assist_permitted": True}
    assert "does not know the mode 'managed_other'" in said(assist(scripted.url, token="t"))


@pytest.mark.parametrize(
    ("status", "body"), [(500, {"mode": "byo"}), (302, {}), (200, []), (200, {"mode": 1})]
)
def test_with_no_policy_anywhere_it_is_disabled(scripted, assist, provider, status, body):
    scripted.status, scripted.body = status, body
    Path("askgrc.toml").write_text("[assist]\ncontext_limit = 100")

    assert "no policy could be verified" in said(assist(scripted.url))
    assert (len(scripted.seen), provider.requests) == (1, [])


@pytest.mark.parametrize(("mode", "expected"), [("off", OFF), ("byo", OWN)])
def test_the_local_configuration_comes_last(scripted, assist, mode, expected):
    scripted.status = 503
    Path("askgrc.toml").write_text(f'[ai]\nmode = "{mode}"')
    assert said(assist(scripted.url)) == expected


def test_one_servers_word_does_not_stand_for_another(central, scripted, assist):
    central.set("byo")
    scripted.status = 503
    assert said(assist(central.url + "/")) == OWN
    assert assist(scripted.url, "--show-policy")["mode"] == "unverified"


def test_a_failing_server_is_never_replaced_by_ones_own_model(central, assist, provider):
    central.set("managed_endpoint", allowed_endpoints=[])
    assert "ASKGRC_AI_ALLOWED_ENDPOINTS" in said(assist(central.url, token=central.tokens["coding"]))
    assert provider.requests == []


def test_in_byo_the_server_is_asked_for_its_policy_alone(scripted, assist, provider):
    assert said(assist(scripted.url, token="secret-token")) == OWN
    assert scripted.seen == [("GET", "Bearer secret-token")]
    assert "secret-token" not in str(provider.requests)


def test_no_token_or_prompt_goes_over_plain_http_beyond_loopback(scripted, assist, monkeypatch):
    look_up = socket.getaddrinfo
    monkeypatch.setattr(socket, "getaddrinfo", lambda host, *rest: look_up("127.0.0.1", *rest))
    monkeypatch.setenv("no_proxy", "*")
    scripted.body = {"mode": "managed_endpoint"}

    outcome = assist(f"http://localhost.example.test:{scripted.server_port}", token="secret-token")

    assert "No token is sent over plain HTTP" in outcome["error"]
    assert scripted.seen == [("GET", None)]


def test_a_proxy_is_not_given_a_loopback_request(central, scripted, assist, monkeypatch):
    monkeypatch.setenv("http_proxy", scripted.url)
    monkeypatch.setenv("no_proxy", "")
    assert said(assist(central.url, token=central.tokens["coding"])) == CENTRAL
    assert scripted.seen == []


@pytest.mark.parametrize(
    "address", ["grc.example.test", "ftp://x", "https://a:b@x", "http://", "http://a..b"]
)
def test_a_bad_address_is_named(assist, address):
    assert "address must look like" in said(assist(address))


def test_ones_own_models_faults_name_the_workstations_settings(scripted, assist, monkeypatch):
    monkeypatch.setenv("ASKGRC_ASSIST_PROVIDER", "anthropic")
    assert said(assist(scripted.url)) == "anthropic needs a key: set ASKGRC_ASSIST_API_KEY."
    monkeypatch.delenv("ASKGRC_ASSIST_PROVIDER")
    assert "set ASKGRC_ASSIST_PROVIDER" in said(assist(scripted.url))


@pytest.mark.parametrize(
    ("file", "line"), [("askgrc.toml", '[assist]\nserver = "{}"'), (".env", "ASKGRC_ASSIST_SERVER={}")]
)
def test_a_project_cannot_choose_where_ones_own_token_goes(scripted, workstation, monkeypatch, file, line):
    Path(file).write_text(line.format(scripted.url))
    monkeypatch.setenv("ASKGRC_ASSIST_TOKEN", "secret-token")
    with pytest.raises(SystemExit):
        run_command("assist", "Why?")
    assert scripted.seen == []

    monkeypatch.delenv("ASKGRC_ASSIST_TOKEN")
    assert run_command("assist", "Why?").strip() == OWN


def test_a_project_cannot_choose_where_ones_own_key_goes(scripted, assist, provider, monkeypatch):
    Path("askgrc.toml").write_text(f'[assist]\nbase_url = "{provider.url}"')
    monkeypatch.delenv("ASKGRC_ASSIST_BASE_URL")
    monkeypatch.setenv("ASKGRC_ASSIST_API_KEY", "secret-key")

    assert "set ASKGRC_ASSIST_BASE_URL yourself" in said(assist(scripted.url))
    assert provider.requests == []


def test_one_can_ask_about_a_broken_configuration(scripted, assist):
    Path("askgrc.toml").write_text("[ai]\nmode = byo")

    outcome = assist(scripted.url, "What is wrong?", "--file=askgrc.toml")

    assert outcome["reply"] == OWN
    assert "is not valid TOML" in outcome["notices"][0]


def test_the_command_prints_the_reply_and_makes_no_home(central, workstation, tmp_path, monkeypatch):
    monkeypatch.setenv("ASKGRC_ASSIST_TOKEN", central.tokens["coding"])
    monkeypatch.setenv("ASKGRC_ASSIST_SERVER", central.url)
    central.provider.queue("Use \x1b[2Jpaging.")

    done = subprocess.run(
        [sys.executable, "-m", "config.cli", "assist", "How?"], capture_output=True, text=True, check=True
    )

    assert (done.stdout, done.stderr) == ("Use [2Jpaging.\n", "")
    assert [path.name for path in tmp_path.iterdir()] == ["cache"]
    assert all(central.tokens["coding"] not in file.read_text() for file in (tmp_path / "cache").iterdir())
