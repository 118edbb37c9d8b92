"""Feedback, consent and the API's documentation, in Chromium."""

from urllib.parse import urlencode

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

MARKUP = "<b>wrong</b> supplier"


@pytest.fixture
def tabs(browser, server):
    context, faults = browser.new_context(base_url=server.url), []
    context.set_default_timeout(60_000)
    context.add_cookies(
        [{"name": "sessionid", "value": server.session().cookies["sessionid"], "url": server.url}]
    )
    context.on("weberror", faults.append)
    context.on(
        "console", lambda message: "Content Security Policy" in message.text and faults.append(message.text)
    )
    context.on(
        "request", lambda request: f":{server.instance.port}/" in request.url or faults.append(request.url)
    )
    yield context
    context.close()
    assert faults == []


def violations(page):
    return [each["id"] for each in Axe().run(page).response["violations"]]


def test_two_tabs_each_rate_their_own_answer(tabs):
    ratings = {"active suppliers": ("Not helpful", MARKUP), "open objectives": ("Helpful", "")}
    pages = {question: tabs.new_page() for question in ratings}
    for question, page in pages.items():
        page.goto("/")
        page.keyboard.press("Control+K")
        page.locator("#palette-input").fill(question)
        page.keyboard.press("Enter")
        expect(page.locator(".thumbs")).to_be_visible()
    for question, (thumb, comment) in ratings.items():
        page = pages[question]
        page.get_by_role("radio", name=thumb, exact=True).check()
        page.get_by_role("textbox", name="Comment").fill(comment)
        page.get_by_role("button", name="Send").click()
        expect(page.get_by_text("Your feedback is recorded")).to_be_visible()

    page.get_by_role("button", name="Close").click()
    page.get_by_role("link", name="Assistant feedback").click()
    expect(page.locator("article", has_text="open objectives").locator(".tag.good")).to_have_text("Helpful")
    complaint = page.locator("article", has_text="active suppliers")
    expect(complaint).to_contain_text(MARKUP)
    assert violations(page) == []
    complaint.get_by_role("button", name="Mark corrected").click()
    expect(complaint).to_have_count(0)


def test_consent_sends_the_browser_on_to_the_client(tabs, server):
    # Another origin than the page's, on the same server.
    callback = f"http://localhost:{server.instance.port}/healthz"
    client = server.anonymous.post(
        "/oauth/register/", json={"redirect_uris": [callback], "client_name": MARKUP}
    )
    request = {
        "client_id": client.json()["client_id"],
        "response_type": "code",
        "code_challenge": "c" * 43,
        "code_challenge_method": "S256",
    }
    page = tabs.new_page()
    page.goto(f"/oauth/authorize/?{urlencode(request)}")
    expect(page.get_by_role("heading")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Allow").click()
    page.wait_for_url(lambda url: url.startswith(f"{callback}?code="))


def test_the_documentation_loads_from_this_host_authorizes_with_oauth2_and_its_examples_work(tabs):
    page = tabs.new_page()
    page.goto("/api/v1/docs/")
    page.get_by_role("button", name="Authorize", exact=True).click()
    with page.expect_popup() as opened:
        page.get_by_role("button", name="Apply given OAuth2 credentials").click()
    opened.value.get_by_role("button", name="Allow").click()
    expect(page.get_by_role("heading", name="Authorized")).to_be_visible()
    page.get_by_role("button", name="Close").last.click()
    tabs.clear_cookies()

    for operation, reply in (("ask", '"answered"'), ("assistant_feedback_create", "201")):
        block = page.locator(f".opblock[id$='-{operation}']")
        block.locator(".opblock-summary-control").click()
        block.get_by_role("button", name="Try it out").click()
        block.get_by_role("button", name="Execute").click()
        expect(block.locator(".live-responses-table")).to_contain_text(reply)
