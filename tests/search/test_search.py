import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from assistant.search.postings import Postings
from tests.support.imports import counts, imported, record
from tests.support.provider import Reply, error
from tests.support.register import person, run_command, tool
from tests.support.semantic import change, embedded_texts, numbers, search, write

DUTIES, PHOTOS = "segregation of duties", "photographies cliniques"


def test_a_topic_finds_its_requirement_and_an_unrelated_one_finds_nothing(indexed):
    assert numbers(DUTIES)[0] == "A.5.3"
    assert (search("marmalade")["total"], search("marmalade")["error"]) == (0, None)


def test_a_search_is_narrowed_by_framework_and_status(indexed):
    assert "A.5.3" in numbers(DUTIES, framework="FW-2", status="partially_compliant")
    assert "A.5.3" not in numbers(DUTIES, framework="FW-1")
    assert "A.5.3" not in numbers(DUTIES, status="compliant")
    assert search(DUTIES, colour="red")["error"] == search(" ")["error"] == "not_understood"


def test_only_what_the_asker_may_see_is_ranked(indexed):
    write("scopes", "VAULT", title="Vault")
    person("auditor").scopes.add(record("frameworks", "FW-3").scope)
    assert numbers(PHOTOS, "auditor")[0] == "RSS-09"

    write("frameworks", "FW-3", scope="VAULT")
    hidden = search(PHOTOS, "auditor")
    assert "RSS-" not in str(hidden)
    assert (hidden["total"], hidden["notices"]) == (len(hidden["records"]), [])
    assert numbers(PHOTOS)[0] == "RSS-09"


def test_hidden_requirements_do_not_change_which_others_are_near(indexed):
    def nearest():
        return [numbers(topic, "auditor") for topic in (DUTIES, "access control", "security policy")]

    write("scopes", "VAULT", title="Vault")
    person("auditor").scopes.add(record("frameworks", "FW-3").scope)
    before = nearest()
    hidden = (f"V-{at},Access control and security policy {at},VAULT" for at in range(60))
    assert counts(imported("\n".join(["reference,title,scope", *hidden]), name="requirements.csv"))[0] == 60
    run_command("rebuild_semantic_index")

    assert all(before)
    assert nearest() == before


def test_a_topic_is_a_condition_like_any_other(indexed):
    def found(where, **rest):
        return tool("query", list="requirements", where=where, **rest)

    about, nothing = ({"type": "about", "topic": topic} for topic in (DUTIES, "marmalade"))
    write("requirements", "A-FIRST", number="N.1", title="Segregation of duties and of networks and of keys")
    run_command("rebuild_semantic_index")
    near = [card["number"] for card in found(about)["records"]]

    assert near == numbers(DUTIES)
    assert [card["number"] for card in found(about, limit=1)["records"]] == near[:1] != near
    assert found({"type": "not", "of": about})["total"] == 147 - found(about)["total"]
    assert found({"type": "not", "of": nothing})["total"] == 147


def test_a_search_is_classed_as_phi_once_a_phi_requirement_has_a_say_in_it(indexed):
    assert not search(DUTIES)["phi"]
    change("A.5.1", sensitivity="phi")
    assert search(DUTIES)["phi"]


def test_a_denied_search_sends_nothing(indexed):
    assert search(DUTIES, "operator")["error"] == "denied"
    assert not indexed.requests


@pytest.mark.parametrize("reply", [error(401), Reply([[1.0, 0.0]])], ids=["refused", "another length"])
def test_a_failed_embedding_is_a_failure(indexed, reply):
    indexed.queue(reply)
    assert search(DUTIES)["error"] == "failed"


def test_an_abbreviation_is_embedded_with_its_meaning(indexed):
    search("NDAs")
    assert embedded_texts(indexed) == ["NDAs (confidentiality agreement, nda)"]


def test_a_requirement_that_is_not_indexed_yet_is_told_of_and_then_found(indexed):
    assert numbers(DUTIES)
    write("requirements", "NEW", number="N.1", title="Quokka fencing")
    assert search("quokka")["notices"] == [
        "1 record is not in the semantic index, and was not searched by meaning."
    ]
    run_command("rebuild_semantic_index")
    assert numbers("quokka") == ["N.1"]


def test_a_base_control_comes_before_its_equal_enhancement(indexed):
    for number in ("Q-1(1)", "Q-1"):
        write("requirements", number, number=number, title="Quokka fencing")
    run_command("rebuild_semantic_index")
    assert numbers("quokka fencing")[:2] == ["Q-1", "Q-1(1)"]


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("AI_ASSISTANT_SEMANTIC_ENABLED", "false"),
        ("AI_ASSISTANT_EMBED_MODEL", "another-model"),
        ("ASKGRC_AI_DATA_SCOPE", "code_only"),
    ],
)
def test_the_planner_uses_the_tool_only_while_it_can_work(indexed, ask, monkeypatch, variable, value):
    monkeypatch.setenv("AI_ASSISTANT_PROVIDER", "builtin")
    monkeypatch.setenv("AI_ASSISTANT_EMBED_PROVIDER", "openai")
    monkeypatch.setenv("AI_ASSISTANT_EMBED_BASE_URL", f"{indexed.url}/v1")
    assert "Closest in meaning" in ask("requirements about backups").results[0].reading[0]

    monkeypatch.setenv(variable, value)
    answer = ask("requirements about backups")
    assert "Contains" in answer.results[0].reading[0]
    assert "Search by meaning is not available" in answer.notices[0]


WORDS = st.sets(st.sampled_from([0, 1, 2, 3, 2**31, 2**32 - 1]))


@given(st.lists(st.lists(WORDS, min_size=1, max_size=4), min_size=1, max_size=4), WORDS.filter(bool))
def test_a_row_is_found_exactly_when_it_holds_all_of_its_words(chunks, query):
    postings, rows = Postings(), []
    for chunk in chunks:
        postings = postings.extended(len(rows), [np.array(list(words), "<u4").tobytes() for words in chunk])
        rows += chunk
    found = postings.holding([np.array([word], "<u4") for word in query], len(rows))
    assert sorted(found) == [at for at, words in enumerate(rows) if query <= words]
