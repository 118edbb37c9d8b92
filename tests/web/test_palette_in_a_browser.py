"""Chromium, a real web server and a real worker."""

import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.register import demo_rows
from tests.support.stacks import once_for_both

MARKUP = "<img src=x onerror=alert(1)><b>bold</b>"


@pytest.fixture(scope="module")
def cookies(served):
    return {name: served.session(name).cookies["sessionid"] for name in ("ciso", "admin")}


@pytest.fixture
def open_page(browser, served, cookies):
    contexts, faults = [], []

    def opened(username="ciso", **options):
        contexts.append(browser.new_context(base_url=served.url, **options))
        contexts[-1].add_cookies([{"name": "sessionid", "value": cookies[username], "url": served.url}])
        page = contexts[-1].new_page()
        page.set_default_timeout(60_000)
        page.on("pageerror", faults.append)
        page.on(
            "console", lambda message: "Content Security Policy" in message.text and faults.append(message)
        )
        page.on("request", lambda request: request.url.startswith(served.url) or faults.append(request.url))
        page.goto("/")
        return page

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


def ask(page, question):
    page.wait_for_load_state()  # The shortcut needs the scripts of a page that was just opened.
    page.keyboard.press("Control+k")
    page.keyboard.insert_text(question)
    page.keyboard.press("Enter")
    expect(page.locator("#answer[data-stage=over] .asked")).to_have_text(question)


def cards(page):
    return page.locator("#answer .card .reference")


def test_a_question_by_keyboard_gives_cards_that_open_and_survives_going_back(page):
    ask(page, "décisions terminées de la dernière revue de direction")

    expect(cards(page)).to_have_text(["DEC-19", "DEC-22"])
    expect(page.locator("#palette-status")).to_contain_text("2 décisions correspondent")
    expect(page.locator("#palette-input")).to_be_focused()

    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.get_by_role("heading", level=1)).to_have_text("Book the certification audit")

    page.go_back()
    expect(cards(page).first).to_be_visible()
    page.get_by_role("link", name="2 sur 2, tout voir").click()
    expect(page.locator("td.reference")).to_have_text(["DEC-19", "DEC-22"])


def test_typing_searches_and_completes(page):
    page.keyboard.press("Control+k")
    page.keyboard.type("segregation")

    expect(page.locator(".hits a").first).to_contain_text("Segregation of duties")

    page.locator("#palette-input").fill("suppliers by crit")
    page.get_by_role("button", name="suppliers by criticality").focus()
    page.keyboard.press("Enter")
    expect(page.locator("#palette-input")).to_have_value("suppliers by criticality ")


def test_hits_come_into_view_above_a_long_answer_and_no_hit_is_said(open_page):
    page = open_page(viewport={"width": 900, "height": 500})
    ask(page, "list the risks")
    cards(page).last.scroll_into_view_if_needed()

    page.locator("#palette-input").fill("segregation")
    expect(page.locator(".hits a").first).to_be_in_viewport()

    page.locator("#palette-input").fill("zzyzx")
    expect(page.locator("#palette-search")).to_contain_text("No record has these words.")
    expect(page.locator("#palette-status")).to_have_text("No record has these words.")


def test_a_link_field_searches_as_one_types(page):
    first, second = demo_rows("suppliers")[4:6]
    page.goto("/register/risks/new/")
    field = page.get_by_role("combobox", name="Supplier")

    field.fill(first["title"][:-2])
    expect(page.locator(".link-menu li")).to_have_text([f"{first['reference']} {first['title']}"])
    field.press("Enter")
    field.press_sequentially("; zzyzx")
    expect(page.locator(".link-menu:visible")).to_have_text("No record matches.")
    field.fill(f"{first['reference']}; {second['title']}")
    page.locator(".link-menu li", has_text=second["title"]).click()

    expect(field).to_have_value(f"{first['reference']}; {second['reference']}")
    expect(page.locator(".link-titles:visible")).to_have_text(f"{first['title']}; {second['title']}")


def test_chips_and_follow_ups_change_the_answer(page):
    summary = page.locator("#answer .summary")
    ask(page, "critical suppliers in France")

    page.get_by_role("button", name="Remove Country: France").click()
    expect(summary).to_have_text("4 suppliers match (criticality: critical).")

    page.locator("#answer summary", has_text="Criticality").click()
    page.get_by_label("Low").check()
    page.locator("#answer").get_by_role("button", name="Apply").click()
    expect(summary).to_have_text("8 suppliers match (criticality: critical or low).")

    ask(page, "only the archived ones")
    expect(cards(page)).to_have_text(["SUP-19"])


def test_an_ambiguous_name_is_settled_with_a_click(page):
    ask(page, "Sophie's objectives")
    page.get_by_role("button", name="Sophie Brennan").click()

    expect(cards(page)).to_have_text(["OBJ-7"])


def test_this_risk_is_the_one_on_the_page_and_not_on_the_page_before(page):
    def visit(reference):
        page.goto(f"/register/risks/?reference={reference}")
        page.locator("td.wide a").click()
        page.wait_for_load_state()

    visit("RISK-9")
    ask(page, "treatment plans for this risk")
    expect(cards(page)).to_have_text(["TP-15"])

    visit("RISK-3")
    page.keyboard.press("Control+k")
    expect(cards(page)).to_have_text(["TP-15"])
    ask(page, "what are its treatment plans?")
    expect(cards(page)).to_have_text(
        [row["reference"] for row in demo_rows("treatment_plans") if row["risk"] == "RISK-3"]
    )


def test_a_segment_and_a_bar_open_their_lists(page):
    page.locator(".stacked rect.bad").first.click()
    expect(page.locator(".chips")).to_contain_text("Status: non-compliant")

    ask(page, "suppliers by status")
    page.locator(".bars").get_by_role("link", name="Suspended").click()

    expect(page.locator("td.reference")).to_have_text(["SUP-11"])


def test_markup_in_a_question_stays_text(page):
    ask(page, f"risks {MARKUP}")

    expect(page.locator("#palette img, #palette b")).to_have_count(0)


def test_a_server_that_does_not_answer_is_told_of(page):
    page.route(re.compile("/api/assistant/answers/"), lambda route: route.abort())
    page.route(re.compile("/api/assistant/ask/"), lambda route: route.abort())
    page.get_by_role("button", name="What are our top 5 risks?").click()

    expect(page.locator("#palette-offline")).to_be_visible()


def answer_id(page):
    return page.locator("#answer").get_attribute("data-id").replace("-", "")


def saved_rating(served, answer):
    is_of_it = f"replace(cast(answer_id as text), '-', '') = '{answer}'"
    return served.sql(f"select rating, comment from feedback_assistantfeedback where {is_of_it}")


def expire(served, page):
    served.sql(f"delete from jobs_job where replace(cast(id as text), '-', '') = '{answer_id(page)}'")


def test_a_thumb_is_saved_at_once_and_send_takes_one_click(open_page, served):
    page = open_page(viewport={"width": 1280, "height": 600})
    ask(page, "list the risks")
    page.get_by_role("radio", name="Not helpful").check()
    expect(page.get_by_text("Your rating is saved")).to_be_visible()
    assert saved_rating(served, answer_id(page)) == [("down", "")]

    page.get_by_label("Comment").press_sequentially("a\nb\nc")
    page.get_by_role("button", name="Send").click(delay=50)
    expect(page.get_by_text("Your feedback is recorded")).to_be_visible()
    assert saved_rating(served, answer_id(page)) == [("down", "a\nb\nc")]


def test_an_expired_answer_says_so_and_one_click_asks_it_again_with_what_was_typed(page, served):
    notice = page.get_by_text("This answer has expired")

    def ask_again():
        before = page.locator("#answer").get_attribute("data-id")
        notice.get_by_role("button", name="Ask again").click()
        expect(page.locator(f"#answer[data-stage=over]:not([data-id='{before}'])")).to_be_visible()
        expect(notice).to_be_hidden()

    ask(page, "critical suppliers")
    ask(page, "only the ones in France")
    found = cards(page).all_inner_texts()
    expire(served, page)
    page.get_by_role("link", name="Export as CSV").click()
    ask_again()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export as CSV").click()
    assert download.value.suggested_filename == "suppliers.csv"
    assert re.findall(r"SUP-\d+", download.value.path().read_text()) == found

    expire(served, page)
    page.get_by_role("radio", name="Not helpful").check()
    page.get_by_label("Comment").fill("Too few")
    page.locator("#answer summary", has_text="Criticality").click()
    page.get_by_label("Low").check()
    page.locator("#answer").get_by_role("button", name="Apply").click()
    ask_again()
    expect(cards(page)).to_have_text(found)
    expect(page.get_by_label("Comment")).to_have_value("Too few")
    page.locator("#answer").get_by_role("button", name="Apply").click()
    expect(page.locator("#answer .summary")).to_contain_text("critical or low")


def test_an_ended_session_says_so_and_the_comment_is_there_after_signing_in(page, served):
    page.goto("/register/suppliers/?status=active")
    ask(page, "critical suppliers")
    page.get_by_role("radio", name="Not helpful").check()
    expect(page.get_by_text("Your rating is saved")).to_be_visible()
    page.get_by_label("Comment").fill("Too few")
    session = [cookie for cookie in page.context.cookies() if cookie["name"] == "sessionid"]
    page.context.clear_cookies()

    page.get_by_role("link", name="Export as CSV").click()
    expect(page.get_by_text("Your session has ended")).to_be_in_viewport()
    expect(page.locator("#palette-offline")).to_be_hidden()
    page.get_by_role("link", name="Sign in").click()
    page.wait_for_url("**/sign-in/?next=%2Fregister%2Fsuppliers%2F%3Fstatus%3Dactive")

    page.context.add_cookies(session)
    page.goto("/register/suppliers/?status=active")
    expect(page.get_by_label("Comment")).to_have_value("Too few")
    page.context.add_cookies([{"name": "csrftoken", "value": "a" * 32, "url": served.url}])  # Another tab's.
    page.get_by_role("button", name="Send").click()
    expect(page.get_by_text("Your feedback is recorded")).to_be_visible()
    assert saved_rating(served, answer_id(page)) == [("down", "Too few")]


def test_a_link_field_tells_of_an_ended_session_and_leaves_its_form_open(page):
    page.goto("/register/risks/new/")
    page.context.clear_cookies()
    page.get_by_role("combobox", name="Supplier").fill("a")

    expect(page.get_by_role("link", name="Sign in")).to_have_attribute("target", "_blank")


@pytest.mark.parametrize(("width", "height"), [(1280, 800), (390, 664)])
def test_a_filter_s_apply_is_in_sight_and_the_controls_match_the_list_after_going_back(page, width, height):
    page.set_viewport_size({"width": width, "height": height})
    page.goto("/register/action_plans/")
    if width < 860:
        page.get_by_role("button", name="Filters").click()
    for menu in page.locator(".filters .menu").all():
        menu.locator("summary").click()
        expect(menu.get_by_role("button", name="Apply")).to_be_in_viewport(ratio=1)
        page.keyboard.press("Escape")

    page.get_by_role("checkbox", name="Overdue").click()
    expect(page.locator(".chips")).to_contain_text("Overdue")
    page.go_back()
    expect(page.locator(".chips")).to_have_count(0)
    expect(page.get_by_role("checkbox", name="Overdue")).not_to_be_checked()


@pytest.mark.parametrize(
    "options",
    [
        {"color_scheme": "light"},
        pytest.param(
            {"color_scheme": "dark", "locale": "fr", "viewport": {"width": 375, "height": 740}},
            marks=once_for_both,
        ),
    ],
    ids=["light on a desk", "dark and French on a phone"],
)
def test_axe_finds_nothing_and_nothing_overflows(open_page, options):
    page = open_page("admin", **options)

    def check():
        results = Axe().run(page)
        assert results.violations_count == 0, results.generate_report()
        for box in page.locator("html, dialog[open] .palette-body").all():
            assert box.evaluate("box => box.scrollWidth <= box.clientWidth"), page.url

    check()
    for question in (
        "top 5 risks",
        "risks by owner",
        "risks by priority and status",
        "compliance rate of NIST",
        "measurements of IND-1",
        "cheap risks",
    ):
        ask(page, question)
        if question == "top 5 risks":
            page.locator("#answer summary", has_text="First 5").click()
        check()
    for address in ("/administration/people/new/", "/register/risks/?open=true"):
        page.goto(address)
        check()
    page.locator("td.wide a").first.click()
    page.wait_for_load_state()
    check()
