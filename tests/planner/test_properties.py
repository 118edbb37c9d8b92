"""What holds for any question."""

from hypothesis import given, settings
from hypothesis import strategies as st

from assistant.engine.ask import ask
from assistant.planner.builtin.lexicon import lexicon
from assistant.planner.plan import Question
from tests.support.register import person

NAMES = ["risks", "suppliers", "plans d'action", "revue", "RISK-3", "Priya", "2027", "3", "50%", "Clinics"]
WORDS = sorted(lexicon("en").words | lexicon("fr").words)
salads = st.lists(
    st.sampled_from(WORDS) | st.sampled_from(NAMES) | st.text(max_size=4), min_size=1, max_size=7
)

CONDITIONS = {
    "critical": {"type": "among", "column": "priority", "values": ["critical"]},
    "overdue": {"type": "is", "state": "overdue"},
    "open": {"type": "is", "state": "open"},
    "owned by Priya Raman": {"type": "among", "column": "owner", "values": ["Priya Raman"]},
    "in the Laboratories": {"type": "among", "column": "scope", "values": ["SCOPE-3"]},
}
LISTS = {"risks": "risks", "action plans": "action_plans", "decisions": "decisions"}
clauses = st.lists(
    st.tuples(st.sampled_from(list(CONDITIONS)), st.booleans()),
    min_size=1,
    max_size=3,
    unique_by=lambda each: each[0],
)


def answer_to(text="", **question):
    return ask(person("ciso"), Question(text=text or "edited", **question))


def said(noun, tests):
    return f"{noun} that are " + " and ".join(f"{'not ' * is_denied}{words}" for words, is_denied in tests)


@settings(max_examples=50)
@given(words=salads)
def test_any_words_give_an_answer_or_a_refusal_and_an_unknown_one_is_never_passed_over(builtin, words):
    assert answer_to(" ".join(words) or " ").outcome in ("answered", "not_understood")

    answer = answer_to(" ".join(["zxqv", *words]))
    assert answer.outcome == "not_understood" or any("zxqv" in notice for notice in answer.notices)


@settings(max_examples=40)
@given(noun=st.sampled_from(list(LISTS)), tests=clauses)
def test_a_tree_put_into_words_gives_the_same_records(builtin, noun, tests):
    parts = [
        {"type": "not", "of": CONDITIONS[words]} if is_denied else CONDITIONS[words]
        for words, is_denied in tests
    ]
    where = {"type": "all", "of": parts} if parts[1:] else parts[0]
    [expected] = answer_to(
        edited=[{"tool": "query", "arguments": {"list": LISTS[noun], "where": where}}]
    ).results

    [found] = answer_to(said(noun, tests)).results

    assert (found.total, found.records) == (expected.total, expected.records)


@settings(max_examples=60)
@given(
    noun=st.sampled_from(list(LISTS)),
    tests=clauses,
    word=st.sampled_from(
        ["not", "cancelled", "Daniel", "2025", "average", "expensive", "suppliers", "oldest"]
    ),
    place=st.integers(0, 12),
)
def test_a_word_with_a_meaning_changes_the_reading_or_is_declined(builtin, noun, tests, word, place):
    words = said(noun, tests).split()

    changed = answer_to(" ".join([*words[:place], word, *words[place:]]))

    assert changed.outcome == "not_understood" or changed.queries != answer_to(" ".join(words)).queries
