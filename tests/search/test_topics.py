"""Topics on any list, from the question to the page. The provider's vectors know only shared words."""

import pytest

from assistant.planner.plan import PageRecord
from tests.support.imports import imported
from tests.support.register import run_command, tool
from tests.support.semantic import embedded_texts, write
from tests.web.pages import Visitor, cards, chips, export_of, see_all

INCIDENTS = "\n".join(
    [
        "Incident No,Summary,What happened,Status,Handler",
        "INC-1,Fake email caught two clerks,Both typed their password into the page,Open,Ann Lee",
        "INC-2,Till outage,The shop could not trade for an hour and sent people away,Closed,Bob Ray",
        "INC-3,Lorry delayed,It came late. The driver blamed a <b>quokka</b> on the road,Open,Ann Lee",
        *(
            f"INC-{n},Wombat in aisle {n},It was seen on day {n} and was led out,Closed,Bob Ray"
            for n in range(4, 30)
        ),
        "INC-30,Wombat,A wombat and then another wombat came in by the back door,Open,Ann Lee",
    ]
)


@pytest.fixture(autouse=True)
def incidents(embedding, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "builtin")
    monkeypatch.setenv("AI_ASSISTANT_EMBED_PROVIDER", "openai")
    monkeypatch.setenv("AI_ASSISTANT_EMBED_BASE_URL", f"{embedding.url}/v1")
    imported(INCIDENTS, name="incidents.csv")
    run_command("rebuild_semantic_index")


def found(answer):
    return [card.reference for result in answer.results for card in result.records]


def test_a_record_is_found_by_other_words_than_its_own_however_it_is_asked_for(ask, embedding):
    assert not any("Ann Lee" in text for text in embedded_texts(embedding))
    for question in (
        "incidents about phishing",
        "phishing incidents",
        "have we had an incident about phishing?",
        "un incident d'hameçonnage ?",
    ):
        embedding.requests.clear()
        assert (found(ask(question)), len(embedding.requests)) == (["INC-1"], 1), question
    assert found(ask("anything on quokkas")) == ["INC-3"]


def test_a_model_may_ask_every_list_about_a_topic(ask, embedding, monkeypatch):
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "openai")
    where = {"type": "about", "topic": "quokkas", "said": "quokkas"}
    embedding.plan = {"steps": [{"tool": "query", "arguments": {"list": "*", "where": where}}]}

    assert found(ask("quokkas")) == ["INC-3"]


def test_the_total_the_page_and_the_export_agree_and_are_in_order(embedding):
    ciso = Visitor()
    answer = ciso.ask("incidents about wombats")
    embedding.requests.clear()
    listed = ciso.references_at(see_all(answer))

    assert answer.one(".result-foot a").text == "5 of 27, see all"
    assert (len(listed), listed[:5]) == (27, cards(answer))
    assert [row["Incident No"] for row in ciso.download(export_of(answer))] == listed
    assert ciso.references_at(see_all(ciso.ask("incidents about a wombat at the back door")))[0] == "INC-30"
    assert len(embedding.requests) == 1


def test_an_acronym_that_no_record_has_is_only_offered(ask):
    assert found(ask("incidents about a till outage")) == ["INC-2"]
    answer = ask("incidents about a KEV till outage")

    assert (answer.outcome, len(answer.options)) == ("not_understood", 1)


def test_a_narrower_question_finds_no_other_record(ask):
    wide = ask("incidents about phishing")
    closed = ask("only the closed ones", previous=wide.queries)

    assert (found(wide), closed.outcome, found(closed)) == (["INC-1"], "answered", [])
    assert found(ask("open incidents about wombats")) == ["INC-30"]


def test_a_card_shows_the_passage_that_matched_as_text():
    passage = Visitor().ask("incidents about quokkas").one(".passage")

    assert "The driver blamed a <b>" in passage.text
    assert "It came late" not in passage.text
    assert passage.texts("mark") == ["quokka"]


@pytest.mark.parametrize(
    "question",
    [
        "incidents about asbestos",
        "marmalade",
        "how many incidents are about phishing?",
        "incidents that annoyed the wombats",
        "which clerks saw the wombat?",
        "budget left on the incidents",
    ],
)
def test_what_no_search_can_answer_is_declined(ask, question):
    answer = ask(question)

    assert (answer.outcome, answer.results) == ("not_understood", [])


def test_records_like_the_one_on_the_page_are_near_it_and_said_not_to_be_linked(ask, embedding):
    imported("Incident No,Summary\nINC-31,Segregation of duties\n", name="incidents.csv")
    run_command("rebuild_semantic_index")
    embedding.requests.clear()
    page = PageRecord(kind="incidents", reference="INC-31")
    answer = ask("which controls apply to this incident?", record=page)

    assert answer.results[0].records[0].number == "A.5.3"
    assert "does not make them linked" in answer.results[0].notices[0]
    assert "INC-4" not in (alike := found(ask("incidents similar to INC-4")))
    assert alike
    assert not embedding.requests


def test_the_chip_of_like_a_record_takes_another_record_and_no_words():
    ciso = Visitor()
    answer = ciso.ask("incidents similar to INC-4")
    changed = ciso.change(answer, "INC-4", {"value": "INC-5"})

    assert chips(ciso.change(answer, "INC-4")) == chips(answer)
    assert "Closest in meaning to INC-5" in chips(changed)
    assert cards(changed) == cards(ciso.ask("incidents similar to INC-5"))
    assert "quokka" in ciso.change(answer, "INC-4", {"value": "quokka"}).one(".error").text


def test_what_is_like_a_record_rests_on_phi_once_that_record_is_marked():
    def is_phi():
        return tool("query", list="incidents", where={"type": "about", "topic": "NEW", "like": "objectives"})[
            "phi"
        ]

    write("objectives", "NEW", title="Wombat at the back door")
    run_command("rebuild_semantic_index")
    assert not is_phi()

    write("objectives", "NEW", sensitivity="phi")
    assert is_phi()


def test_a_topic_from_someone_who_reads_no_list_is_declined_and_sends_nothing(ask, embedding):
    embedding.requests.clear()

    assert (ask("anything on quokkas", "operator").outcome, embedding.requests) == ("not_understood", [])
