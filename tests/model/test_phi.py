"""Changing `phi` records changes no byte that a provider is sent, other than whether it is withheld."""

import json
from collections import defaultdict

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from assistant.register.models import Record
from tests.model.plans import among, negated, query
from tests.support.imports import counts, imported

CONVERSATIONS = [
    ["risks of Zelda"],
    ["suppliers not owned by Zelda", "only the critical ones"],
    ["critical suppliers by country"],
    ["suppliers in Iceland"],
    ["suppliers with a critical risk"],
    ["which supplier has the most risks?"],
    ["risks of Quokka", "only the open ones"],
    ["top 3 risks"],
    ["is anything about quokka festering?"],
]
"""Each is touched by some of the records below, and by others not at all."""

HEADER = "reference,title,owner,sensitivity"
titles = st.sampled_from(["Quokka Clinic", "Zelda's file", "Critical suppliers"])
owners = st.sampled_from(["Zelda Quist", "Zelda Marsh", "Priya Raman"])
levels = st.sampled_from(["low", "critical"])
suppliers = st.tuples(titles, owners, levels, st.sampled_from(["Iceland", "France"]))
risks = st.tuples(titles, owners, levels, st.sampled_from(["1", "30"]), st.sampled_from(["SUP-7", "SUP-9"]))


def add_phi(supplier, risk):
    title, owner, *rest = supplier
    row = ",".join(["SUP-90", title, owner, "phi", *rest])
    counts(imported(f"{HEADER},criticality,country\n{row}\n", name="suppliers.csv"))
    title, owner, *rest = risk
    row = ",".join(["RISK-90", title, owner, "phi", *rest])
    counts(imported(f"{HEADER},priority,level,supplier\n{row}\n"))


def as_it_was_read(request):
    """A model that knows only what it is sent."""
    lines = request.message.splitlines()
    read = [json.loads(line.removeprefix("Read as: ")) for line in lines if line.startswith("Read as: ")]
    return {"steps": [{"tool": "query", "arguments": each} for each in read]}


def test_what_is_sent_is_the_same_whatever_the_phi_records(ask_model, provider):
    provider.plan, sent = as_it_was_read, defaultdict(set)
    Record.objects.filter(is_phi=True).update(is_phi=False)
    counts(
        imported(
            f"{HEADER},criticality\nSUP-91,Quokka Cleaning,Zelda Young,ordinary,low\n", name="suppliers.csv"
        )
    )

    def converse():
        for conversation in CONVERSATIONS:
            previous = []
            for text in conversation:
                provider.requests.clear()
                answer = ask_model(text, previous=previous)
                for request in provider.requests:
                    sent[text, request.purpose].add(request.text)
                if not (previous := answer.queries):
                    break

    @settings(max_examples=2)
    @given(suppliers, risks)
    @example(
        ("Critical suppliers", "Priya Raman", "low", "Iceland"),
        ("Quokka", "Zelda Young", "low", "1", "SUP-7"),
    )
    def with_phi_records(supplier, risk):
        add_phi(supplier, risk)
        converse()

    converse()
    with_phi_records()
    assert {call: len(texts) for call, texts in sent.items()} == dict.fromkeys(sent, 1)
    assert sum(purpose == "text" for _, purpose in sent) >= 5


@pytest.fixture
def zelda(ask_model):
    add_phi(("Quokka Clinic", "Zelda Quist", "low", "Iceland"), ("Fax", "Zelda Quist", "low", "1", "SUP-7"))


def test_a_name_known_only_from_phi_records_stays_though_none_of_them_matches(ask_model, provider, zelda):
    answer = ask_model(
        "suppliers not owned by Zelda", query("suppliers", where=negated(among("owner", "Zelda")))
    )
    assert "Zelda Quist" in answer.summary
    assert (answer.summary_source, answer.degraded) == ("local", False)

    followed = ask_model("only the critical ones", previous=answer.queries)
    assert (followed.outcome, followed.summary_source) == ("answered", "local")
    [request] = provider.requests
    assert "Quist" not in request.text
    assert "is a value" not in request.message


def test_a_total_that_counts_a_phi_record_beyond_the_cards_stays(ask_model, provider):
    answer = ask_model("risks", query("risks"))
    assert not any(card.phi for card in answer.results[0].records)
    assert (answer.summary_source, provider.received("text")) == ("local", [])
