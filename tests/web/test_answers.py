"""How an answer is shown, and that its sentence, cards, charts, page and export agree."""

from collections import Counter

import pytest

from assistant.jobs.models import Job
from assistant.jobs.questions import answer_question, submit_question
from assistant.planner.plan import Question, Step
from assistant.query import tree
from tests.support.imports import imported, record
from tests.support.register import demo_rows, person, signed_in
from tests.web.pages import Visitor, cards, chips, export_of, see_all


def references(kind, **cells):
    return [row["reference"] for row in demo_rows(kind) if cells.items() <= row.items()]


@pytest.mark.parametrize(
    ("question", "total", "first"),
    [
        ("critical risks", 7, references("risks", priority="critical")[:5]),
        ("top 2 risks", 2, ["RISK-3", "RISK-7"]),
        ("top 8 risks", 8, ["RISK-3", "RISK-7"]),
    ],
)
def test_the_cards_are_the_first_of_the_page_and_of_the_export(ciso, question, total, first):
    answer = ciso.ask(question)
    listed = ciso.references_at(see_all(answer))

    assert cards(answer)[: len(first)] == first
    assert str(total) in answer["data-says"].split()[:2]
    assert answer.one(".result-foot a").text == f"{len(cards(answer))} of {total}, see all"
    assert (len(listed), listed[: len(cards(answer))]) == (total, cards(answer))
    assert [row["Reference"] for row in ciso.download(export_of(answer))] == listed


def test_a_ranking_by_a_named_tool_is_told_listed_and_exported_as_cut(ciso):
    step = Step(tool="list_risks", arguments={"order_by": "-level", "limit": 2})
    job = submit_question(person("ciso"), Question(text="top 2 risks", language="en", edited=[step]))
    answer_question(job.pk)
    answer = ciso.page(f"/api/assistant/answers/{job.pk}/").one(".answer")

    assert answer["data-says"].startswith("First 2 of 48 risks.")
    assert cards(answer) == ciso.references_at(see_all(answer)) == ["RISK-3", "RISK-7"]
    assert len(ciso.download(export_of(answer))) == 2
    assert len(cards(ciso.change(answer, "First 2", {"value": "3"}))) == 3


def test_an_export_is_for_its_asker_alone(ciso):
    assert signed_in("admin").get(export_of(ciso.ask("critical risks"))).status_code == 404


def test_a_figure_is_shown_and_exported_as_a_figure(ciso, incidents):
    answer = ciso.ask("average loss of SEV3 incidents")

    assert (answer.texts(".figures dd"), cards(answer)) == (["30 over 3 incidents"], [])
    assert ciso.download(export_of(answer)) == [
        {"Figure": "Average Loss GBP", "Value": "30", "Base": "over 3 incidents"}
    ]
    assert ciso.references_at(see_all(answer)) == ["INC-2", "INC-4", "INC-6"]


def test_a_share_gives_its_base_and_opens_the_records_that_it_counts(ciso, incidents):
    figure = ciso.ask("what share of SEV3 incidents were reported to the FCA?").one(".figures dd")

    assert figure.text == "33.3% 1 of 3"
    assert ciso.references_at(figure.one("a")["href"]) == ["INC-6"]


def test_two_groupings_are_a_table_whose_cells_open_their_records(ciso, incidents):
    answer = ciso.ask("incidents by root cause and severity")
    rows = {row.one("th").text: row for row in answer.all(".cross tbody tr")}

    assert answer.texts(".cross thead th") == ["SEV1", "SEV2", "SEV3", "Overall"]
    assert rows["Supplier failure"].texts("td") == ["2", "1", "–", "3"]
    assert ciso.references_at(rows["Supplier failure"].one("a")["href"]) == ["INC-1", "INC-5"]
    assert ciso.download(export_of(answer))[0] == {
        "Root Cause": "Supplier failure",
        "Severity": "SEV1",
        "Count": "2",
    }


def test_a_series_is_a_line_that_keeps_its_quiet_months_and_tells_of_the_undated(ciso, incidents):
    line = ciso.ask("incidents by month of date detected").one(".line")

    assert line.texts("dt") == ["Jan 2026", "Feb 2026", "Mar 2026", "Apr 2026", "May 2026"]
    assert line.texts("dd") == ["2", "1", "0", "1", "2"]
    assert ciso.references_at(line.one("svg a")["href"]) == ["INC-1", "INC-2"]
    assert ciso.references_at(line.one(".facts a", "Not set (1)")["href"]) == ["INC-7"]


def test_a_point_of_an_indicators_line_opens_its_measurement(ciso):
    points = ciso.ask("measurements of IND-1").all(".line svg a")
    measured = references("measurements", indicator="IND-1")

    assert {each["href"] for each in points} == {
        record("measurements", r).get_absolute_url() for r in measured
    }


@pytest.mark.parametrize(
    ("username", "question", "links"),
    [
        ("ciso", "open action plans by priority", ".bars a"),
        ("contributor", "suppliers by scope", ".bars a"),
        ("ciso", "which 3 suppliers have the most risks?", ".bars a"),
        ("ciso", "compliance rate of NIST", ".stacked li a"),
        ("ciso", "top 3 risks", ".heat-map a"),
    ],
)
def test_each_bar_segment_and_square_opens_as_many_records_as_it_says(ciso, username, question, links):
    visitor = Visitor(username)
    found = visitor.ask(question).all(links)[-3:]

    assert len(found) > 1
    assert [visitor.count_at(each["href"]) for each in found] == [
        int(each.text.split()[-1]) for each in found
    ]


def test_a_breakdown_is_exported_with_more_groups_than_an_answer_shows(ciso, monkeypatch):
    monkeypatch.setattr(tree, "MOST_SHOWN", 1)
    answer = ciso.ask("issues by type")

    assert answer.texts(".bars a") == ["Internal 5"]
    assert [[*row.values()] for row in ciso.download(export_of(answer))] == [
        ["Internal", "5"],
        ["External", "5"],
    ]


def test_a_computed_value_is_on_the_cards_the_page_and_the_export(ciso):
    answer = ciso.ask("suppliers with at least 2 risks")
    risks = Counter(row["supplier"] for row in demo_rows("risks") if row["supplier"])
    expected = {supplier: str(count) for supplier, count in risks.items() if count >= 2}
    listed = ciso.page(see_all(answer)).all("tbody tr")

    assert answer.one(".card .asked-about").text == f"Number of risks {expected[cards(answer)[0]]}"
    assert {row.one("td.reference").text: row.one("td.number").text for row in listed} == expected
    assert {row["Reference"]: row["Number of risks"] for row in ciso.download(export_of(answer))} == expected


def test_a_no_shows_opens_and_exports_its_exceptions(ciso, incidents):
    answer = ciso.ask("were all SEV3 incidents reported to the FCA?")

    assert answer["data-says"].startswith("No: 3 incidents match (severity: SEV3). Exceptions include INC-2 ")
    assert cards(answer) == ciso.references_at(see_all(answer)) == ["INC-2", "INC-4"]
    assert [row["Incident No"] for row in ciso.download(export_of(answer))] == ["INC-2", "INC-4"]


def test_who_owns_them_exports_the_owners(ciso):
    answer = ciso.ask("who owns them?", after=ciso.ask("critical suppliers"))
    owners = [row["owner"] for row in demo_rows("suppliers") if row["criticality"] == "critical"]

    assert answer.texts(".card .asked-about") == [f"Owner {owner}" for owner in owners]
    assert [row["Owner"] for row in ciso.download(export_of(answer))] == owners


def test_a_breakdown_of_one_record_shows_and_exports_that_record(ciso):
    answer = ciso.ask("who owns the suspended suppliers?")

    assert (cards(answer), answer.all(".bars")) == (["SUP-11"], [])
    assert "owner is " in answer["data-says"]
    assert [row["Reference"] for row in ciso.download(export_of(answer))] == ["SUP-11"]


@pytest.mark.parametrize("question", ["how compliant are we?", "compliance rate of FW-3"])
def test_compliance_is_exported_with_its_rates(ciso, question):
    rates = {row["Framework"]: row["Compliance rate"] for row in ciso.download(export_of(ciso.ask(question)))}

    assert rates[record("frameworks", "FW-3").title] == "30"


def test_two_readings_give_a_button_each(ciso):
    imported(
        "Ref,Finding,Opened by,Checked by\nF-1,Leak,Ana Diaz,Bo Lund\nF-2,Gap,Bo Lund,Ana Diaz\n",
        name="f.csv",
    )
    buttons = ciso.ask("f of Ana Diaz").all(".questions button")

    assert sorted(cards(ciso.press(button)) for button in buttons) == [["F-1"], ["F-2"]]


def test_a_follow_up_edits_the_answer_before_and_a_declined_one_leaves_it(ciso):
    top = ciso.ask("top 5 risks")
    declined = ciso.ask("only the purple ones", after=top)
    plans = ciso.ask("and their treatment plans?", after=declined)

    assert declined["data-outcome"] == "not_understood"
    assert ciso.references_at(see_all(plans)) == [
        row["reference"] for row in demo_rows("treatment_plans") if row["risk"] in cards(top)
    ]


@pytest.mark.parametrize(
    ("earlier", "asked_on"),
    [("what are its treatment plans?", "RISK-9"), ("who owns RISK-9?", None), ("top 5 risks", None)],
)
def test_its_is_the_record_on_this_page_whatever_was_asked_before(ciso, earlier, asked_on):
    before = ciso.ask(earlier, on=asked_on and record("risks", asked_on))
    answer = ciso.ask("what are its treatment plans?", after=before, on=record("risks", "RISK-3"))

    assert cards(answer) == references("treatment_plans", risk="RISK-3")


def test_a_list_can_still_be_narrowed_from_the_page_of_one_of_its_records(ciso):
    before = ciso.ask("critical suppliers")
    answer = ciso.ask("only those in France", after=before, on=record("suppliers", cards(before)[0]))

    assert chips(answer) == ["Suppliers", "Criticality: critical", "Country: France"]


def test_typing_completes_the_names_of_lists_columns_and_values(ciso, incidents):
    def offered(text, visitor=ciso):
        return visitor.page("/api/assistant/search/", {"q": text}).texts(".completions button")

    assert offered("open inci") == ["open incidents"]
    assert offered("incidents by roo") == ["incidents by Root Cause"]
    assert offered("incidents with hum") == ["incidents with Human error"]
    assert offered("open inci", Visitor("viewer")) == []


def test_search_works_while_the_assistant_is_off(db):
    client = signed_in("ciso")
    refusal = client.post("/api/assistant/ask/", {"q": "critical risks"})

    assert refusal.status_code == 200
    assert "The assistant is turned off" in refusal.text
    assert client.get("/api/v1/search/?q=a.5.3").json()["results"][0]["title"] == "Segregation of duties"


def test_a_question_that_is_too_long_is_refused_before_any_job(builtin):
    assert "2000 characters at most" in signed_in("ciso").post("/api/assistant/ask/", {"q": "a" * 2001}).text
    assert not Job.objects.exists()
