"""Chromium, a real web server and worker, and a provider on loopback that is slow or fails."""

from contextlib import closing

import pytest
from playwright.sync_api import expect

from tests.support.provider import FakeProvider, Reply, error

QUESTION = "list the suppliers"


@pytest.fixture(scope="module")
def site(new_demo):
    with FakeProvider() as provider:
        provider.plan = {"steps": [{"tool": "list_suppliers"}]}
        instance = new_demo(**provider.settings(), AI_ASSISTANT_TIMEOUT="4")
        with instance.start("serve"), closing(instance.session("ciso")) as session:
            yield instance, provider, session.cookies["sessionid"]


@pytest.fixture
def provider(site):
    _, provider, _ = site
    provider.requests.clear()
    yield provider
    provider.released.set()


@pytest.fixture
def page(browser, site):
    instance, _, cookie = site
    with browser.new_context(base_url=instance.url) as context:
        context.add_cookies([{"name": "sessionid", "value": cookie, "url": instance.url}])
        page = context.new_page()
        page.goto("/")
        yield page


def ask(page):
    page.keyboard.press("Control+k")
    page.keyboard.insert_text(QUESTION)
    page.keyboard.press("Enter")


def at(page, stage):
    return page.locator(f"#answer[data-stage={stage}]")


def latest_outcomes(page):
    page.goto("/administration/ai-policy/")
    return page.locator("[aria-labelledby=audit] .tag").all_inner_texts()


def test_with_a_slow_provider_the_cards_come_first_and_stay_when_the_summary_times_out(page, provider):
    provider.queue(provider.plan, Reply(delay=30))
    provider.released.clear()
    ask(page)
    expect(at(page, "waiting")).to_contain_text("Reading your question")

    provider.released.set()
    expect(at(page, "cards").locator(".card")).to_have_count(5)
    expect(at(page, "over")).to_contain_text("no usable summary")
    expect(page.locator("#answer .card")).to_have_count(5)
    assert latest_outcomes(page)[:2] == ["Sent, but no reply in time", "Succeeded"]


def test_a_failing_provider_ends_in_a_clear_message_and_the_next_question_works(page, provider):
    provider.queue(*[error(503, retry_after=0)] * 3)
    ask(page)
    expect(at(page, "over")).to_contain_text("cannot be reached just now")
    expect(page.locator("#answer .card, #answer [hx-trigger]")).to_have_count(0)

    ask(page)
    expect(at(page, "over").locator(".card")).to_have_count(5)
    assert latest_outcomes(page)[1:5] == ["Succeeded", *["Provider unavailable"] * 3]


def test_a_reopened_palette_marks_a_stale_answer_and_runs_it_again(page, site):
    instance, _, _ = site
    ask(page)
    expect(at(page, "over")).to_contain_text("Computed on")
    page.keyboard.press("Escape")

    change = instance.home.with_name("suppliers.csv")
    change.write_text("reference,title\nSUP-3,Renamed since\n")
    instance.run("import", change)
    page.keyboard.press("Control+k")
    expect(page.locator("#freshness")).to_contain_text("may be out of date")

    page.get_by_role("button", name="Run again").click()
    expect(at(page, "over")).to_contain_text("Renamed since")
    expect(page.locator("#freshness")).not_to_contain_text("may be out of date")
