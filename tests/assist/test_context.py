import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.assist.attachment import attach, head
from tests.support.register import DEMO, ROOT

ROWS = "reference,title,owner\nRISK-1,Ransomware,ciso\nRISK-2,Flood,ciso\n"
DATA_FILES = {
    "risks.csv": ROWS,
    "RISKS.CSV": "one column",
    "risks.csv.txt": "one column",
    "register.xlsx": "PK",
    "askgrc.sqlite3": "SQLite format 3",
    "dump.sql": "INSERT INTO risks VALUES (1);",
    ".env": "A=1",
    ".env.sh": "A=1",
    "prod.env": "A=1",
    "secret_key": "abc",
    "server.log": "GET /",
    "renamed.py": ROWS,
    "export.txt": ROWS.replace(",", ";"),
    "binary.py": "SQLite format 3\0",
    "dumped.json": json.dumps([{"model": "register.risk"}], indent=2),
    "answer.json": json.dumps({"results": [{"records": [{"reference": "RISK-1"}]}]}),
}


@pytest.fixture
def sent(scripted, assist, provider):
    def ask_about(name, text, *options):
        Path(name).write_bytes(text.encode())
        outcome = assist(scripted.url, "What is wrong?", "--file", Path(name).absolute(), *options)
        return provider.requests[-1].message, outcome["notices"]

    return ask_about


@pytest.mark.parametrize("mode", ["byo", "managed_endpoint"])
def test_a_data_file_is_never_attached(central, assist, provider, mode):
    central.set(mode)
    for name, text in DATA_FILES.items():
        Path(name).write_text(text)
    Path("link.py").symlink_to(".env")

    for name in [*DATA_FILES, "link.py"]:
        outcome = assist(central.url, "Why?", "--file", name, token=central.tokens["coding"])
        assert "only code is ever attached" in outcome["error"], name
    assert provider.requests == central.provider.requests == []


def test_no_table_of_the_demo_passes_for_code(scripted, assist):
    for table in DEMO.glob("*.csv"):
        Path("table.txt").write_bytes(table.read_bytes())
        assert "holds rows of data" in assist(scripted.url, "Why?", "--file=table.txt")["error"], table


def test_this_projects_code_all_passes_for_code():
    folders = [ROOT / name for name in ("assistant", "config", "docs", "templates", "worker")]
    suffixes = (".py", ".toml", ".md", ".html", ".css", ".js")
    files = [file for folder in folders for file in folder.rglob("*") if file.suffix in suffixes]
    assert [attach(file, 8000).name for file in files] == [file.name for file in files] != []


def test_the_context_is_the_names_and_the_file(sent, tmp_path):
    prompt, notices = sent("catalog.json", '\ufeff{\r\n  "catalog": {"controls": [{"id": "é-1"}]}\r\n}')

    assert '<file name="catalog.json">\n{\n  "catalog": {"controls": [{"id": "é-1"}]}\n}\n</file>' in prompt
    assert all(name in prompt for name in ("treatment_plans", "list_risks", "What is wrong?"))
    assert str(tmp_path) not in prompt
    assert notices == []


@pytest.mark.parametrize(("options", "lines"), [([], 800), (["--context-limit=25"], 2)])
def test_a_long_file_is_cut_on_a_line_boundary_with_a_marker(sent, options, lines):
    prompt, [notice] = sent("long.py", "".join(f"x = {number:05}\n" for number in range(5000)), *options)

    assert f"x = {lines - 1:05}\n[truncated: {notice}]\n</file>" in prompt
    assert f"cut after {lines * 10:,} characters" in notice


@given(st.text("a\n", max_size=30), st.integers(0, 30))
def test_the_cut_keeps_every_whole_line_that_fits(text, limit):
    kept = head(text, limit)

    assert text.startswith(kept)
    assert len(kept) <= limit
    if kept != text:
        assert "\n" not in text[len(kept) : limit]
        assert kept.endswith("\n") or "\n" not in text[:limit]


@pytest.mark.parametrize(
    "line",
    [
        'api_key = "hunter2"',
        "secret_key='hunter2'",
        '  "password": "hunter2",',
        'TOKEN = """hunter2"""',
        "export AI_ASSISTANT_API_KEY=hunter2",
        "      ASKGRC_SECRET_KEY: hunter2",
        'connect("postgresql://grc:hunter2@db/grc")',
        'curl -H "Authorization: Bearer eyJhbGciOi.hunter2.c2lnbmF0dXJl"',
    ],
)
def test_a_secret_is_left_out(sent, line):
    prompt, [notice] = sent("settings.conf", f'mode = "byo"\n{line}\ntoken = os.environ["TOKEN"]\n')

    assert "hunter2" not in prompt
    assert 'mode = "byo"' in prompt
    assert 'token = os.environ["TOKEN"]' in prompt
    assert "secrets are left out" in notice


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["  "], "The question is empty"),
        (["?" * 200_000], "the most is 200,000"),
        (["Why?", "--file=missing.py"], "No such file"),
        (["Why?", "--file=."], "is not a file"),
        (["Why?", "--file=latin.py"], "is not UTF-8"),
        (["Why?", "--file=latin.py", "--context-limit=-1"], "between 0 and 200,000"),
        (["Why?", "--stdin"], "--stdin needs --file"),
    ],
)
def test_bad_input_is_named_and_nothing_is_sent(scripted, assist, provider, arguments, cause):
    Path("latin.py").write_text("# été", encoding="latin-1")
    assert cause in assist(scripted.url, *arguments)["error"]
    assert provider.requests == []
