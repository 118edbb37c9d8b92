"""The docs' examples, as they are written but for the port."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.register import demo_rows
from tests.support.stacks import once_for_both

pytestmark = pytest.mark.skipif(
    not all(map(shutil.which, ["bash", "curl", "jq"])), reason="the examples need bash, curl and jq"
)


def run(server, blocks):
    instance = server.instance
    done = subprocess.run(
        ["bash", "-eo", "pipefail", "-c", "".join(blocks).replace("http://127.0.0.1:8000", server.url)],
        env=instance.env | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"},
        cwd=instance.home.parent,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@once_for_both
def test_api(server, examples):
    printed = run(server, examples("api.md", "sh"))
    assert "null" not in printed
    assert "Owner: Claire Fontaine" in printed
    assert "en retard" in printed


@once_for_both
def test_feedback(server, examples):
    assert "same     rated up    ciso: Which suppliers are suspended?" in run(
        server, examples("feedback.md", "sh")
    )


@once_for_both
def test_mcp(server, examples):
    script = f"python - <<'END'\n{examples('mcp.md', 'python')[0]}END\n"
    critical = [row for row in demo_rows("suppliers") if row["criticality"] == "critical"]
    assert int(run(server, [*examples("mcp.md", "sh"), script])) == len(critical)
