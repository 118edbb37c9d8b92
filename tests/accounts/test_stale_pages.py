import pytest
from django.test import Client

from tests.support.register import person
from tests.support.sign_in import PASSWORD, by_link, choose_password

pytestmark = pytest.mark.django_db

STALE = {"csrfmiddlewaretoken": "a" * 64}


def on(page):
    return {"Referer": f"http://testserver{page}"}


@pytest.fixture
def strict():
    client = Client(enforce_csrf_checks=True)
    client.force_login(person("ciso"))
    client.get("/")
    return client


def test_a_post_without_its_csrf_token_is_refused(strict):
    refused = strict.post("/api/assistant/ask/", {"q": "risks"}, headers=on("/"))

    assert (refused.status_code, "Nothing was done" in refused.text) == (403, True)


def test_htmx_is_told_what_went_wrong(strict):
    replies = [
        each.post("/api/assistant/ask/", headers={"HX-Request": "true"}) for each in (Client(), strict)
    ]

    assert (replies[0].status_code, replies[0]["X-Sign-In"]) == (401, "/sign-in/")
    assert replies[1].status_code == 403


@pytest.mark.parametrize(
    ("headers", "page"),
    [(on("/register/risks/?open=true"), "/register/risks/?open=true"), (on("//a.example/"), "/"), ({}, "/")],
)
def test_a_button_pressed_after_the_session_ended_leads_back_to_its_page(headers, page):
    choose_password(by_link())
    client = Client()
    sign_in = client.post("/account/end/", headers=headers).url

    assert client.post(sign_in, {"username": "ciso", "password": PASSWORD}).url == page


def test_an_export_after_the_session_ended_leads_back_to_its_list():
    reply = Client().get("/register/risks/export.csv", headers=on("/register/risks/"))

    assert reply.url == "/sign-in/?next=/register/risks/"


def test_signing_out_after_the_session_ended_is_no_error():
    assert Client().post("/sign-out/").url == "/sign-in/"


def test_signing_in_from_a_second_tab_goes_on_to_its_page(strict):
    reached = strict.post("/sign-in/?next=/register/risks/", STALE, follow=True)

    assert (reached.status_code, reached.request["PATH_INFO"]) == (200, "/register/risks/")


def test_a_stale_form_leads_back_to_its_page_and_another_sites_does_not(strict):
    reached = strict.post("/sign-out/", STALE, headers=on("/account/"), follow=True)
    foreign = strict.post("/sign-out/", STALE, headers={"Origin": "http://a.example"} | on("/account/"))

    assert (reached.request["PATH_INFO"], "nothing was done" in reached.text) == ("/account/", True)
    assert (foreign.status_code, "ASKGRC_URL" in foreign.text) == (403, True)
