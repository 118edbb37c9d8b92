import pytest

from config import env


def test_the_environment_beats_dotenv_which_beats_toml(tmp_path, monkeypatch):
    (tmp_path / "askgrc.toml").write_text('[ai]\nmode = "off"\nmodel = "a"\n[assistant]\ntimeout = 1\n')
    (tmp_path / ".env").write_text("AI_ASSISTANT_MODEL=b\nAI_ASSISTANT_TIMEOUT=2\n")
    monkeypatch.setenv("AI_ASSISTANT_TIMEOUT", "3")
    found = env.current()

    assert (found.ai.mode, found.assistant.model, found.assistant.timeout) == ("off", "b", 3)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("ASKGRC_AI_MOED=off", "Did you mean ASKGRC_AI_MODE?"),
        ("ASKGRC_AI_MODE=of", "ASKGRC_AI_MODE ([ai] mode)"),
    ],
)
def test_a_slip_is_named_and_not_ignored(tmp_path, line, message):
    (tmp_path / ".env").write_text(line)

    with pytest.raises(env.ConfigurationError) as refusal:
        env.current()
    assert message in str(refusal.value)


def test_in_a_server_a_bad_edit_turns_ai_off_until_it_is_mended(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(env, "_is_serving", True)
    modes = []
    for mode in ("managed_endpoint", "of", "byo"):
        (tmp_path / "askgrc.toml").write_text(f'[ai]\nmode = "{mode}"\n')
        modes.append(env.current().ai.mode)

    assert modes == ["managed_endpoint", "off", "byo"]
    assert "ASKGRC_AI_MODE" in caplog.text


@pytest.mark.parametrize("name", ["named.toml", ".env"])
def test_in_a_server_a_file_that_is_not_utf8_is_a_mistake_like_any_other(tmp_path, monkeypatch, name):
    monkeypatch.setattr(env, "_is_serving", True)
    monkeypatch.setenv("ASKGRC_CONFIG", "named.toml")
    (tmp_path / "named.toml").touch()
    mistakes = []
    for encoding in ("utf-8", "cp1252", "utf-16", "utf-8-sig"):
        (tmp_path / name).write_text("# réglages\r\n", encoding=encoding)
        mistakes += {env.current().mistake, env.current().mistake}

    refusal = f"{name} is not UTF-8 text. Save it in that encoding."
    assert mistakes == [None, refusal, refusal, None]


def test_a_server_takes_up_a_named_file_that_was_away_for_a_moment(tmp_path, monkeypatch):
    monkeypatch.setattr(env, "_is_serving", True)
    monkeypatch.setenv("ASKGRC_CONFIG", "named.toml")
    file, modes = tmp_path / "named.toml", []
    for _ in range(2):
        file.write_text('[ai]\nmode = "byo"\n')
        modes.append(env.current().ai.mode)
        file.unlink()
        modes.append(env.current().ai.mode)

    assert modes == ["byo", "off"] * 2
