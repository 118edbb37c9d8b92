import json
from datetime import date, timedelta

import pytest
from django.core import serializers

from assistant.digests.models import Digest, Recipient, SavedQuestion
from assistant.register.catalog import Catalog
from assistant.register.editing import changing_register
from assistant.register.formats import format_day
from tests.digests.desk import ACTIONS, SAVED, Desk, later, reimport
from tests.support.imports import imported, record
from tests.support.register import signed_in


def is_not_run(answer):
    return (answer["outcome"], answer["code"], answer["results"]) == ("not_understood", "out_of_reach", [])


def erase(reference):
    url, admin = record("chores", reference).get_absolute_url(), signed_in("admin")
    assert admin.post(f"{url}erase/", {"count": 1}).status_code == 302


def test_an_answer_is_saved_from_the_palette_pinned_and_run_with_the_assistant_off(ciso, monkeypatch):
    address = ciso.ask("overdue chores").one("a", "Save")["href"]
    form = ciso.page(address).one("form.saved-form").fields()
    assert form["name"] == ["Overdue chores"]
    page = ciso.client.post(address, form | {"name": "<b>Late</b>", "is_pinned": "on"}).url
    monkeypatch.setenv("AI_ASSISTANT_ENABLED", "false")
    assert ciso.page(page).texts(".card .reference") == ["C-1", "C-2", "C-3", "C-5"]
    assert ciso.page("/").texts(".pinned strong") == ["<b>Late</b>", "4"]
    ciso.client.post(f"{page}pin/", {"action": "unpin"})
    assert not ciso.page("/").all(".pinned")


@pytest.mark.parametrize("days", [-2, 20], ids=["on a Monday", "on the first of a month"])
def test_it_reads_later_as_the_same_words_would_then(ciso, ask, clock, days):
    periods = ["this month", "this week", "next quarter", "before the end of the year", "in the next 30 days"]
    periods += ["after 5 March 2031", "since yesterday", "more than 3 weeks ago", "last year"]
    periods += ["per month this year", "per month last year", "in the last 3 months", "in the next 2 months"]
    clock.shift(timedelta(days=days))
    saved = {period: ciso.save(f"chores due {period}") for period in periods}
    clock.shift(timedelta(days=330))
    for period in periods:
        reading = ask(f"chores due {period}").results[0].reading[0]
        wanted, got = (
            each.replace("today", format_day(date.today()))
            for each in (reading, ciso.answer(saved[period])["results"][0]["reading"][0])
        )
        assert got == wanted, period


def test_a_pinned_ranking_shows_its_figure_and_never_a_count_in_its_place(ciso):
    ciso.save("what is the highest cost of a chore?", name="A", is_pinned=True)
    ciso.save("who owns the most chores?", name="B", is_pinned=True)

    assert sorted(ciso.page("/").texts(".pinned .figure")) == ["", "9,876"]


def test_its_author_can_say_how_a_date_moves(ciso, clock):
    saved = ciso.save("chores due in March 2031")
    form = ciso.page(f"/saved/{saved}/edit/").one("form.saved-form").fields()
    assert (form["pace_0"], form["pace_1"]) == (["fixed"], ["fixed"])
    ciso.client.post(f"/saved/{saved}/edit/", form | {"pace_0": "month", "pace_1": "month"})
    clock.shift(timedelta(days=30))
    assert ciso.references(saved) == ["C-6"]


def test_it_survives_the_renaming_of_a_column(ciso):
    saved = ciso.save("chores with team Network")
    reimport(ACTIONS.replace(",Team,", ",Squad,").replace("Legal", "Network"), "--map", "Squad=team")
    assert ciso.references(saved) == ["C-1", "C-2", "C-5"]
    with changing_register():
        catalog = Catalog.load()
        catalog["chores"].columns["team"].heading = "Crew"
        catalog.save()
    assert ciso.answer(saved)["results"][0]["reading"] == ["Crew: Network"]


def test_a_column_that_is_gone_is_not_replaced_by_its_namesake(ciso):
    saved = ciso.save("chores whose team is not Network")
    with changing_register():
        catalog = Catalog.load()
        del catalog["chores"].columns["team"]
        catalog.save()
        assert "no column “team”" in ciso.answer(saved)["summary"]
        other = catalog["chores"].columns["status"]
        other.names.append("team")
        other.learn("Network")
        catalog.save()
    assert is_not_run(ciso.answer(saved))


def test_a_value_or_a_list_that_is_gone_is_said_to_be(ciso):
    of_a_value, of_the_list = ciso.save("chores whose team is not Legal"), ciso.save("open chores")
    erase("C-5")
    assert is_not_run(ciso.answer(of_a_value))
    assert signed_in("admin").post("/register/chores/delete/", {"count": 5}).status_code == 302
    assert is_not_run(ciso.answer(of_the_list))
    imported(ACTIONS, "--list", "Chores", name="chores.csv")
    assert is_not_run(ciso.answer(of_the_list))
    assert "is not run" in ciso.page(f"/saved/{of_the_list}/").one(".answer").text


def test_a_record_that_is_gone_is_not_replaced_by_one_whose_title_names_it(ciso):
    saved = ciso.save("C-2")
    reimport(ACTIONS.replace("Rotate the keys", "Follow up C-2"))
    erase("C-2")
    assert is_not_run(ciso.answer(saved))


def test_a_reference_that_an_import_gave_to_another_record_is_not_followed(ciso):
    saved = ciso.save("C-2")
    reimport(ACTIONS.replace("C-2,", "C-7,").replace("C-4,", "C-2,"))
    assert record("chores", "C-2").title == "Rotate the keys"
    assert is_not_run(ciso.answer(saved))


def test_each_reader_gets_their_own_answer_and_only_its_author_changes_it(ciso):
    saved = ciso.save("overdue chores", shared_with=["contributor"])
    url, limited, outsider = f"{SAVED}{saved}/", Desk("contributor"), Desk("auditor")
    assert limited.references(saved) == ["C-1", "C-3"]
    assert limited.client.patch(url, {"is_pinned": True}, "application/json").json()["is_pinned"]
    assert limited.client.patch(url, {"name": "Mine"}, "application/json").status_code == 403
    assert limited.client.delete(url).status_code == 403
    assert limited.client.get(f"/saved/{saved}/edit/").status_code == 404
    assert outsider.client.get(SAVED).json()["count"] == 0
    assert {outsider.client.get(each).status_code for each in (url, f"/saved/{saved}/")} == {404}
    ciso.client.patch(url, {"shared_with": []}, "application/json")
    assert not limited.page("/").all(".pinned")


@pytest.mark.parametrize(
    ("question", "secret", "reader"),
    [
        ('chores containing "Zephyr"', "Zephyr", "contributor"),
        ("chores with team Legal", "Legal", "contributor"),
        ("C-5", "C-5", "contributor"),
        ("overdue chores", "hores", "viewer"),
    ],
)
def test_a_shared_question_tells_a_reader_nothing_that_is_hidden_from_them(ciso, question, secret, reader):
    saved, other = ciso.save(question, shared_with=[reader]), Desk(reader)
    other.client.post(f"/saved/{saved}/pin/", {"action": "pin"})
    assert secret in json.dumps(ciso.answer(saved))
    assert is_not_run(other.answer(saved))
    for url in ("/", "/saved/", f"/saved/{saved}/", f"/saved/{saved}/schedules/digest/", SAVED):
        assert secret not in other.client.get(url).text


def test_a_hidden_value_among_others_is_left_out(ciso):
    other = Desk("contributor")
    for question, expected in [("with team Legal or Network", ["C-1"]), ("not Legal", ["C-1", "C-3", "C-4"])]:
        saved = ciso.save(f"chores {question}", shared_with=["contributor"])
        assert other.references(saved) == expected
        assert "Legal" not in json.dumps(other.answer(saved))


def test_words_from_a_phi_record_are_not_offered_as_its_name(ciso):
    address = ciso.ask('chores containing "Quéroult"').one("a", "Save")["href"]
    assert ciso.page(address).one("form.saved-form").fields()["name"] == [""]


def test_erasing_a_record_leaves_nothing_of_it(ciso, clock):
    reimport(ACTIONS.replace("Hélène Marchand,Open,2031-03-03", "Hélène Marchand,Closed,2031-03-03"))
    for question in ("highest cost of open chores", "total cost of open chores", "C-5"):
        ciso.schedule(ciso.save(question))
    later(clock)
    reimport(ACTIONS)
    later(clock)
    traces = [str(record("chores", "C-5").pk), "C-5", "10,876"]

    def found():
        rows = [row for model in (SavedQuestion, Recipient, Digest) for row in model.objects.all()]
        stored = serializers.serialize("json", rows)
        return [trace for trace in (*traces, "Zephyr") if trace in stored]

    assert found() == traces
    erase("C-5")
    assert found() == []


def test_what_was_not_answered_cannot_be_saved(ciso):
    declined = ciso.ask("chores that are frobnicated")
    assert "Save" not in declined.text
    saving = {"answer_id": declined["data-id"], "name": "x"}
    assert ciso.client.post(SAVED, saving, "application/json").json()["code"] == "not_saveable"
    assert Desk("auditor").client.post(SAVED, saving, "application/json").status_code == 404
    assert "name" in ciso.client.post(SAVED, saving | {"name": "a\nb"}, "application/json").json()["errors"]


def test_a_question_of_history_moves_with_the_calendar_too(ciso, clock):
    clock.shift(timedelta(days=20))
    reimport(ACTIONS.replace("Sophie Brennan,Open", "Sophie Brennan,Closed"))
    closed, then = ciso.save("chores closed this month"), ciso.save("open chores at the end of last month")
    assert (ciso.references(closed), len(ciso.references(then))) == (["C-2"], 5)
    clock.shift(timedelta(days=40))
    reimport(ACTIONS.replace("Open", "Closed"))
    assert ciso.references(closed) == ciso.references(then) == ["C-1", "C-3", "C-4", "C-5"]
