"""Signing in on real processes, which is too slow for the suite: pytest tests/accounts/drill.py"""

import copy
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import parse_qsl, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

from tests.api.test_oauth import CALLBACK, CHALLENGE, VERIFIER
from tests.support.processes import free_port, running
from tests.support.sign_in import app_code

NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")
PROXY = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
  access_log off;
  client_body_temp_path tmp; proxy_temp_path tmp; fastcgi_temp_path tmp;
  uwsgi_temp_path tmp; scgi_temp_path tmp;
  server {{
    listen 127.0.0.1:{port} ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {{
      proxy_pass http://127.0.0.1:{web_port};
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto $scheme;
      proxy_set_header X-Forwarded-For $remote_addr;
    }}
  }}
}}
"""
CERTIFICATE = (
    "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem -out cert.pem "
    "-subj /CN=localhost -addext subjectAltName=DNS:localhost"
)
PASSKEY = {
    "protocol": "ctap2",
    "transport": "internal",
    "hasResidentKey": True,
    "hasUserVerification": True,
    "isUserVerified": True,
}

pytestmark = pytest.mark.skipif(not NGINX, reason="nginx is not installed")


@pytest.fixture(scope="module")
def site(new_demo, identity_provider, tmp_path_factory):
    port, folder = free_port(), tmp_path_factory.mktemp("proxy")
    instance = new_demo(
        ASKGRC_URL=f"https://localhost:{port}",
        ASKGRC_OIDC_ROLES="grc-audit=auditor",
        ASKGRC_REQUIRE_SECOND_FACTOR="true",
        **identity_provider.settings,
    )
    instance.url = instance.env["ASKGRC_URL"]
    subprocess.run(CERTIFICATE.split(), cwd=folder, check=True, capture_output=True)
    (folder / "nginx.conf").write_text(PROXY.format(port=port, web_port=instance.port))
    with instance.start("web"), running([NGINX, "-p", folder, "-c", "nginx.conf", "-e", "stderr"], port):
        yield instance


@pytest.fixture
def page(browser, site):
    context, faults = browser.new_context(base_url=site.url, ignore_https_errors=True), []
    context.on("weberror", faults.append)
    context.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    # The provider's page names a stylesheet on the web.
    context.route(
        lambda url: not url.startswith((site.url, "http://127.0.0.1:")), lambda route: route.abort()
    )
    yield context.new_page()
    context.close()
    assert faults == []


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def test_single_sign_on_then_a_required_authenticator_app(page, identity_provider):
    identity_provider.knows("ann", name="Ann Lee", groups=["grc-audit"])
    page.goto("/register/risks/")
    press(page, "Sign in with SSO")
    page.get_by_placeholder("sub").fill("ann")
    press(page, "Authorize")
    page.get_by_role("link", name="Add an authenticator app").click()
    page.get_by_role("textbox").fill(app_code(page.locator("#secret").inner_text()))
    press(page, "Save")
    expect(page.locator(".codes li")).to_have_count(10)
    page.get_by_role("link", name="Continue").click()

    expect(page.get_by_text("Connected to ann at SSO")).to_be_visible()
    assert [each["secure"] for each in page.context.cookies() if each["name"] == "sessionid"] == [True]


def test_a_passkey_is_added_and_signs_in_alone(page, site):
    devices = page.context.new_cdp_session(page)
    devices.send("WebAuthn.enable")
    devices.send("WebAuthn.addVirtualAuthenticator", {"options": PASSKEY})
    page.goto(site.link("ciso"))
    press(page, "Sign in")
    page.get_by_role("link", name="Add a passkey").click()
    page.wait_for_load_state()
    press(page, "Add a passkey")
    expect(page.locator(".codes li")).to_have_count(10)

    page.context.clear_cookies()
    page.goto("/register/risks/")
    press(page, "Use a passkey")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Risks")


@pytest.fixture(scope="module")
def two_processes(new_demo):
    first = new_demo()
    second = copy.copy(first)
    second.port = free_port()
    with first.start("web"), second.start("web"):
        yield first, second


def at_once(processes, path, form, times, **options):
    def send(number):
        address = f"http://127.0.0.1:{processes[number % 2].port}{path}"
        return httpx.post(address, data=form, timeout=60, **options)

    with ThreadPoolExecutor(times) as threads:
        return list(threads.map(send, range(times)))


CSRF = {"cookies": {"csrftoken": "a" * 32}, "headers": {"X-CSRFToken": "a" * 32}}


def test_processes_count_wrong_passwords_together(two_processes):
    form = {"username": "ciso", "password": "wrong"}
    pages = at_once(two_processes, "/sign-in/", form, 12, **CSRF)
    pages += [at_once(two_processes[::step], "/sign-in/", form, 1, **CSRF)[0] for step in (1, -1) * 3]
    checked = sum("password is wrong" in page.text for page in pages)

    assert (checked, sum("Too many" in page.text for page in pages)) == (5, 13)


def test_of_many_uses_of_a_link_at_once_one_signs_in(two_processes):
    replies = at_once(two_processes, urlsplit(two_processes[0].link("ciso")).path, {}, 6, **CSRF)

    assert sorted(reply.status_code for reply in replies) == [302] + [410] * 5


def test_many_uses_of_a_refresh_token_at_once_all_work(two_processes):
    session = two_processes[0].session("ciso")
    client = {
        "client_id": session.post("/oauth/register/", json={"redirect_uris": [CALLBACK]}).json()["client_id"]
    }
    asked = client | {"redirect_uri": CALLBACK, "response_type": "code", "scope": "mcp", "allow": "true"}
    asked |= {"code_challenge": CHALLENGE, "code_challenge_method": "S256"}
    sent_to = session.post("/oauth/authorize/", data=asked, follow_redirects=False).headers["Location"]
    exchange = {"grant_type": "authorization_code", "redirect_uri": CALLBACK, "code_verifier": VERIFIER}
    granted = session.post(
        "/oauth/token/", data=client | exchange | dict(parse_qsl(urlsplit(sent_to).query))
    ).json()

    def refreshed(tokens, times):
        form = client | {"grant_type": "refresh_token", "refresh_token": tokens["refresh_token"]}
        return [reply.json() for reply in at_once(two_processes, "/oauth/token/", form, times)]

    for _ in range(20):
        pairs = refreshed(granted, 6)
        assert [pair.get("scope") for pair in pairs] == ["mcp"] * 6
        granted = pairs[-1]
