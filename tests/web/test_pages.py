import pytest
from django.utils.html import escape

from assistant.jobs.models import Job
from assistant.jobs.questions import answer_question
from assistant.register.models import Risk
from assistant.tools import listing
from tests.support.register import demo_rows, signed_in

pytestmark = pytest.mark.django_db

MARKUP = '"><script>alert(1)</script>{count}%(x)s'


def test_markup_in_a_record_stays_text_everywhere(builtin):
    risk = Risk.objects.create(reference="R<i>", title=MARKUP, owner=MARKUP, status=MARKUP, level=99)
    client = signed_in("ciso")
    pages = [
        client.get(url)
        for url in ("/register/risks/", risk.get_absolute_url(), "/api/assistant/search/?q=script")
    ]
    for question in ("biggest risk", "risks by status"):
        client.post("/api/assistant/ask/", {"q": question})
        job = Job.objects.latest("created")
        answer_question(job.pk)
        pages.append(client.get(f"/api/assistant/answers/{job.pk}/"))

    for page in pages:
        assert escape(MARKUP) in page.text
        assert "<script>alert" not in page.text and "R<i>" not in page.text
        assert "script-src 'self';" in page["Content-Security-Policy"]


@pytest.mark.parametrize(
    ("question", "starts"),
    [
        (
            "critical risks",
            [f"{row['reference']}," for row in demo_rows("risks") if row["priority"] == "critical"],
        ),
        ("top 2 risks", ["RISK-3,", "RISK-7,"]),
        ("top 8 risks", ["RISK-3,", "RISK-7,", *["RISK-"] * 6]),
        ("issues by type", ["Internal,5", "External,5"]),
    ],
)
def test_an_answer_is_exported_whole_and_for_its_asker_alone(builtin, question, starts):
    client = signed_in("ciso")
    client.post("/api/assistant/ask/", {"q": question})
    answer_question(job_id := Job.objects.get().pk)
    address = f"/api/assistant/answers/{job_id}/0.csv"

    _, *lines = client.get(address).text.splitlines()

    assert len(lines) == len(starts)
    assert all(map(str.startswith, lines, starts))
    assert signed_in("admin").get(address).status_code == 404


def test_a_breakdown_is_exported_with_more_groups_than_an_answer_shows(builtin, monkeypatch):
    monkeypatch.setattr(listing, "MAX_GROUPS", 1)
    client = signed_in("ciso")
    client.post("/api/assistant/ask/", {"q": "issues by type"})
    answer_question(job_id := Job.objects.get().pk)

    exported = client.get(f"/api/assistant/answers/{job_id}/0.csv").getvalue().decode()

    assert exported.splitlines()[1:] == ["Internal,5", "External,5"]


def test_search_works_while_the_assistant_is_off():
    client = signed_in("ciso")
    refusal = client.post("/api/assistant/ask/", {"q": "critical risks"})

    assert refusal.status_code == 200
    assert "The assistant is turned off" in refusal.text
    assert client.get("/api/v1/search/?q=a.5.3").json()["results"][0]["title"] == "Segregation of duties"


def test_a_question_that_is_too_long_is_refused_before_any_job(builtin):
    assert "2000 characters at most" in signed_in("ciso").post("/api/assistant/ask/", {"q": "a" * 2001}).text
    assert not Job.objects.exists()


def test_a_filter_that_cannot_be_honoured_is_named_and_lists_nothing():
    page = signed_in("ciso").get("/register/risks/?budget=5")

    assert page.status_code == 400
    assert "“budget”" in page.text
    assert "RISK-1" not in page.text


@pytest.mark.parametrize("username", ["ciso", "contributor", "viewer", "operator"])
def test_the_overview_counts_only_what_one_may_see(username):
    page = signed_in(username).get("/").text

    assert ("Open critical risks" in page) == (username in ("ciso", "contributor"))
    assert ("Référentiel de sécurité des soins" in page) == (username in ("ciso", "viewer"))
