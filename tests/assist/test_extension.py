"""The extension's calls under Node.js, and the whole of it in code-server where that is on the PATH."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.support.processes import free_port, running
from tests.support.register import ROOT

EXTENSION = ROOT / "ops" / "vscode"
ASKGRC = str(Path(sys.executable).with_name("askgrc"))


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not on the PATH")


def call(function, *arguments):
    script = "const [, file, name, json] = process.argv;"
    script += "require(file)[name](...JSON.parse(json)).then((out) => console.log(JSON.stringify(out)))"
    command = ["node", "-e", script, EXTENSION / "client.js", function, json.dumps(arguments)]
    return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)


@needs("node")
def test_the_timed_read_carries_no_token_wherever_one_is_set(scripted, workstation):
    Path(".env").write_text("ASKGRC_ASSIST_TOKEN=from-a-file")

    policy = call("readPolicyAnonymously", {"command": ASKGRC, "server": scripted.url, "token": "stored"})

    assert (policy["mode"], scripted.seen) == ("byo", [("GET", None)])


@needs("node")
def test_a_question_takes_the_unsaved_text_and_the_limit(central, workstation):
    connection = {"command": ASKGRC, "server": central.url, "token": central.tokens["coding"]}
    file = {"path": "unsaved.py", "text": "é = 1\n" * 9000, "limit": 12}

    outcome = call("ask", connection, "--help $(id)", file)

    assert outcome["reply"] == "The central model's reply."
    assert '"unsaved.py">\né = 1\né = 1\n[truncated' in central.provider.requests[0].message
    assert central.provider.requests[0].message.endswith("Question: --help $(id)")


@needs("node")
def test_a_missing_command_is_named(scripted):
    assert (
        "set askgrc.command" in call("readPolicy", {"command": "./absent", "server": scripted.url})["error"]
    )


@pytest.fixture
def editor(central, workstation, browser, tmp_path):
    """code-server with the built extension, on a folder that holds a script and a table."""
    subprocess.run(["make", "extension"], cwd=ROOT, check=True, capture_output=True)
    folder, user = tmp_path / "project", tmp_path / "editor" / "User"
    folder.mkdir()
    (folder / "report.py").write_text("".join(f"step_{number} = {number}\n" for number in range(50)))
    (folder / "risks.csv").write_text("reference,title\nRISK-1,Flood\n")
    settings = {
        "askgrc.command": ASKGRC,
        "askgrc.server": central.url,
        "askgrc.ai.contextCharLimit": 25,
        "chat.disableAIFeatures": True,
        "extensions.autoCheckUpdates": False,
        "files.autoSave": "off",
        "remote.autoForwardPorts": False,
        "telemetry.telemetryLevel": "off",
        "workbench.startupEditor": "none",
    }
    for scope in (user, user.with_name("Machine")):
        scope.mkdir(parents=True)
        (scope / "settings.json").write_text(json.dumps(settings))
    command = ["code-server", f"--config={tmp_path}/editor.yaml", f"--user-data-dir={user.parent}"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EXTENSIONS_GALLERY", "{}")
        subprocess.run([*command, "--install-extension", EXTENSION / "askgrc.vsix"], check=True)
        port = free_port()
        offline = ["--disable-telemetry", "--disable-update-check", "--disable-workspace-trust"]
        serving = [*command, *offline, "--auth=none", f"--bind-addr=127.0.0.1:{port}", folder]
        with running(serving, port, start_new_session=True) as launcher, ExitStack() as at_the_end:
            # Some builds start through a script that passes no signal on.
            at_the_end.callback(os.killpg, launcher.pid, signal.SIGTERM)
            page = browser.new_page()
            page.route(
                lambda url: not url.startswith(f"http://127.0.0.1:{port}/"), lambda route: route.abort()
            )
            page.goto(f"http://127.0.0.1:{port}/")
            yield page
            page.close()


@needs("code-server")
def test_in_a_real_editor(editor, central, tmp_path):
    def run(title, answer=None):
        editor.keyboard.press("F1")
        editor.locator(".quick-input-box input").fill(f">askgrc: {title}")
        editor.get_by_role("option", name=f"askgrc: {title}").first.click()
        if answer:
            expect(editor.locator(".quick-input-title")).to_contain_text(title.split()[0])
            editor.locator(".quick-input-box input").fill(answer)
            editor.keyboard.press("Enter")

    def open_file(name):
        editor.get_by_role("treeitem", name=name).dblclick()
        expect(editor.get_by_role("tab", name=name, selected=True)).to_be_visible()

    def shows(where, text):
        expect(editor.locator(where).filter(has_text=text).first).to_be_visible()
        editor.screenshot(path=tmp_path / f"{len(list(tmp_path.glob('*.png')))}.png")

    shows(".statusbar-item", "askgrc: prod · managed_endpoint")
    run("Sign In", central.tokens["coding"])
    shows(".monaco-dialog-box", "Holds ai:assist: yes")
    editor.keyboard.press("Escape")

    open_file("risks.csv")
    run("Ask About the Open File", "What is this?")
    shows(".notification-toast", "risks.csv is a data file")
    assert central.provider.requests == []

    open_file("report.py")
    editor.locator(".view-line", has_text="step_0").click()
    editor.keyboard.press("Home")
    editor.keyboard.type("#")
    run("Ask About the Open File", "What does it do?")
    shows(".view-line", re.compile(r"The\scentral\smodel"))
    assert "#step_0 = 0\nstep_1 = 1\n[truncated" in central.provider.requests[0].message

    central.set("off")
    run("Ask Without a File", "And now?")
    shows(".notification-toast", "turned off by your askgrc policy")
    shows(".statusbar-item", "askgrc: prod · off")
    run("Show AI Policy")
    shows(".monaco-dialog-box", "Mode: off")
