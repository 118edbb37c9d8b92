"""Questions about history, to the built-in planner."""

from urllib.parse import urlsplit

import pytest

from tests.support.forms import edit
from tests.support.imports import imported
from tests.support.register import signed_in

pytestmark = pytest.mark.usefixtures("copies")

RECORDS = {
    "which findings were open on 28 February 2025?": "1 3 5",
    "findings with a score of 10 or more as of 31 January 2025": "1",
    "which findings did Ann Lee own at the end of February 2025": "1 3",
    "findings that were overdue on 31 March 2025": "4 5",
    "how many findings were open in January 2025": "1 2 3",
    "quels findings étaient ouverts au 31 mars 2025 ?": "1 4 5",
    "findings that were open on 31 January 2025 and are now closed": "1 2",
    "findings open at the close of February 2025": "1 3 5",
    "findings given a later target date in March 2025": "1",
    "findings that went from closed back to open": "4",
    "new findings in February 2025": "5",
    "findings added since January 2025": "5 6",
    "findings added since the end of February 2025": "6",
    "which findings did we close in February 2025": "2",
    "findings added or closed in April 2025": "1 6",
    "findings clôturés au T2 2025": "1",
    "which findings were reopened": "4",
    "which findings were removed in Q1 2025": "3",
    "findings whose score went up in Q1 2025": "1 4",
    "findings dont le score a baissé en avril 2025": "5",
    "findings whose severity was lowered in 2025": "5",
    "findings whose severity went from Low to High": "4",
    "findings whose target date slipped in March 2025": "1",
    "findings whose target date slipped more than once": "1",
    "which findings have slipped?": "1",
    "findings reassigned to Bob Ray": "1",
    "quels findings ont changé de responsable en mars 2025 ?": "1",
    "which findings changed in April 2025": "1 5",
    "closed findings whose score rose in February 2025": "1",
    "findings unchanged since March 2025": "2",
    "findings whose score has not changed since March 2025": "1 2 6",
    "findings with a higher score than on 31 January 2025": "1 4",
    "which finding's score went up the most since January 2025": "4",
}
FIGURES = {
    "when was F-2 closed?": "2025-02-28",
    "when was F-3 removed?": "2025-03-31",
    "quand F-5 a-t-il été ajouté ?": "2025-02-28",
    "when did the score of F-4 go up?": "2025-03-31",
    "when did F-1's target date first slip?": "2025-02-28",
    "how many times did F-1's target date slip?": 2,
    "average score of findings as of 31 January 2025": 6,
    "was F-4 open on 28 February 2025?": False,
}
SERIES = {
    "open findings at each month end, January to April 2025": [3, 3, 3, 3],
    "how has the number of overdue findings changed over time?": [0, 0, 2, 2],
    "nombre de findings clôturés par mois de février à avril 2025": [1, 0, 1],
    "findings closed per month, January to March 2025": [1, 0],
    "findings added by quarter in H1 2025": [1, 1],
}
DECLINED = {
    "how many findings were open on 31 December 2024?": "begins on 31 Jan 2025",
    "findings closed in January 2025": "begins on 31 Jan 2025",
    "findings added since 2023": "begins on 31 Jan 2025",
    "findings closed before March 2025": "begins on 31 Jan 2025",
    "which risks were reopened?": "No change to the risks has been recorded",
    "findings as of 31 December 2199": "",
    "findings changed by Ann Lee": "has no account",
    "findings that became overdue in March 2025": "",
    "new findings": "",
    "findings whose score rose by more than 3 in Q1 2025": "",
    "new findings and closed findings per month in Q1 2025": "",
}


def numbers(answer):
    assert answer.outcome == "answered", answer.summary
    return " ".join(card.reference[2:] for card in answer.results[-1].records)


def test_records_as_they_stood_and_as_they_changed(ask):
    assert {question: numbers(ask(question)) for question in RECORDS} == RECORDS


def test_when_and_how_often(ask):
    assert {question: ask(question).results[0].figures[0].value for question in FIGURES} == FIGURES


def test_a_series_has_a_group_for_each_period_which_opens_its_records(ask):
    client = signed_in("ciso")
    for question, counts in SERIES.items():
        groups = ask(question).results[0].groups
        assert [group.count for group in groups] == counts, question
        page = client.get(groups[-1].url)
        assert page.context["page"].paginator.count == counts[-1]


def test_what_history_cannot_tell_is_declined_with_the_reason(ask):
    for question, reason in DECLINED.items():
        answer = ask(question)
        assert answer.outcome == "not_understood" and reason in answer.summary, question


def test_a_past_answer_its_page_and_its_export_show_the_cells_of_that_day(ask):
    [result] = ask("findings with a score above 10 as of 31 January 2025").results
    client, address = signed_in("ciso"), urlsplit(result.url)

    assert "12" in [fact.text for fact in result.records[0].facts]
    assert "As of 31 Jan 2025" in client.get(result.url).text
    exported = client.get(f"{address.path}export.csv?{address.query}").text
    assert "Ann Lee,12,2025-03-15,Open" in exported


def test_an_edit_is_told_with_its_author(ask):
    assert not edit("ciso", "findings", "F-6", score="7")

    assert "Score 3 → 7" in (summary := ask("who changed F-6?").summary)
    assert signed_in("ciso").get("/").context["user"].name in summary
    assert numbers(ask("which findings did I change today?")) == "6"
    assert numbers(ask("which findings did I change today?", "admin")) == ""


def test_a_card_that_tells_of_a_time_when_its_record_was_phi_is_phi(ask):
    for sensitivity, score in (("phi", "7"), ("ordinary", "8")):
        assert not edit("ciso", "findings", "F-6", sensitivity=sensitivity, score=score)
    [result] = ask("who changed F-6?").results

    assert result.phi and result.records[0].phi


def test_a_follow_up_keeps_the_time_or_moves_it(ask):
    def following(*questions):
        answer = ask(questions[0])
        for question in questions[1:]:
            answer = ask(question, previous=answer.queries)
        return numbers(answer)

    assert following("findings open on 28 February 2025", "only those of Ann Lee") == "1 3"
    assert following("findings open on 28 February 2025", "and at the end of March?") == "1 4 5"
    assert following("findings added in February 2025", "and in April?", "what about closed?") == "1"


def test_a_lists_own_closing_date_comes_first(ask):
    header = "Ticket,Subject,Date Closed,Status\n"
    imported(f"{header}T-1,Leak,,Open\nT-2,Fire,,Open\n", "--as-of", "2025-01-31", name="tickets.csv")
    imported(
        f"{header}T-1,Leak,2025-02-03,Closed\nT-2,Fire,,Open\n", "--as-of", "2025-04-30", name="tickets.csv"
    )

    assert numbers(ask("tickets closed in February 2025")) == "1"
    assert numbers(ask("tickets closed in April 2025")) == ""


def test_a_day_or_a_closing_is_not_taken_for_the_date_on_which_a_record_was_raised(ask):
    header = "Ticket,Subject,Date Raised,Status\nT-2,Fire,2024-11-05,Closed\n"
    for day, status in (("2025-01-31", "Open"), ("2025-02-28", "Closed")):
        imported(f"{header}T-1,Leak,2024-12-10,{status}\n", "--as-of", day, name="tickets.csv")

    assert numbers(ask("which tickets were open on 31 January 2025")) == "1"
    assert numbers(ask("tickets closed in February 2025")) == "1"
    assert numbers(ask("tickets raised in December 2024")) == "1"
    assert "begins on" in ask("tickets closed in November 2024").summary
