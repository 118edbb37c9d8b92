"""Where the built-in planner has no reading, a plan is held to the words that it quotes."""

import json
from contextlib import suppress
from copy import deepcopy
from datetime import date

import pytest

from assistant.planner.builtin.planner import BuiltInPlanner
from assistant.planner.model.quotes.check import check_quotes
from assistant.planner.model.reply import read_draft
from assistant.planner.plan import Question, Step
from assistant.query.errors import NotUnderstood
from assistant.query.selection import Selection
from assistant.query.serial import from_json
from tests.model.plans import (
    aggregate,
    all_of,
    among,
    any_of,
    compare,
    field,
    linked,
    negated,
    node,
    order,
    query,
    state,
)
from tests.support.register import person

pytestmark = pytest.mark.usefixtures("with_no_summary")

OATH = "Gadzooks"
"""It keeps any question from the built-in planner, however much that learns."""
YEAR = date.today().year + 1
PLANS = "treatment_plans.risk"
CRITICAL, HIGH = (among("priority", word, said=word) for word in ("critical", "high"))
OVERDUE, OPEN = state("overdue", "overdue"), state("open", "open")
PRIYA = among("owner", "Priya", said="owned by Priya")
COMPLETED = among("status", "completed", said="completed")
TODAY = node("today")


def risks(where=None, said="risks", **parts):
    return query("risks", said, where=where, **parts)


def plans(where=None, said="action plans", **parts):
    return query("action_plans", said, where=where, **parts)


def suppliers(where=None, said="suppliers", **parts):
    return query("suppliers", said, where=where, **parts)


def due(first, last, said):
    return node("all", said, of=[compare("due_date", ">=", first), compare("due_date", "<=", last)])


@pytest.fixture
def asked(ask_model):
    def ask_with(text, *steps, small_talk=(), **context):
        return ask_model(f"{OATH}! {text}", *steps, small_talk=[OATH, *small_talk], **context)

    return ask_with


GOOD = {
    "critical risks owned by Priya": risks(all_of(CRITICAL, PRIYA)),
    "risks that are critical or overdue": risks(any_of(CRITICAL, OVERDUE)),
    "critical and high risks": risks(among("priority", "critical", "high", said="critical and high")),
    "open risks that are not critical": risks(all_of(OPEN, negated(CRITICAL, "not"))),
    "critical risks that Priya doesn't own": risks(
        all_of(CRITICAL, negated(among("owner", "Priya", said="Priya"), "doesn't own"))
    ),
    "risks that are neither critical nor overdue": risks(negated(any_of(CRITICAL, OVERDUE), "neither nor")),
    "risks that are not low": risks(among("priority", "medium", "high", "critical", said="not low")),
    "risks that are not closed": risks(state("open", "not closed")),
    "high risks with no owner": risks(all_of(HIGH, node("empty", "no owner", column="owner"))),
    "risks with no completed treatment plan": risks(linked(PLANS, "none", COMPLETED, "no treatment plan")),
    "risks whose treatment plans are all completed": risks(
        linked(PLANS, "every", COMPLETED, "whose treatment plans are all")
    ),
    "risks with only one treatment plan": risks(
        compare(aggregate(over=PLANS), "=", 1, "only one treatment plan")
    ),
    "open risks with a level above 12": risks(all_of(OPEN, compare("level", ">", 12, "level above 12"))),
    "risks with a level under ten": risks(compare("level", "<", 10, "level under ten")),
    "risks with priority high or above": risks(compare("priority", ">=", "high", "priority high or above")),
    "risks with priority above medium": risks(among("priority", "high", "critical", said="above medium")),
    f"action plans due before March {YEAR}": plans(
        compare("due_date", "<", f"{YEAR}-03-01", f"due before March {YEAR}")
    ),
    f"high action plans due in {YEAR}": plans(
        all_of(HIGH, due(f"{YEAR}-01-01", f"{YEAR}-12-31", f"due in {YEAR}"))
    ),
    "action plans due in the next 90 days": plans(
        due(TODAY, node("today", days=90), "due in the next 90 days")
    ),
    "top 3 overdue risks": risks(OVERDUE, "3 risks", order=order("level", "top"), limit=3),
    "which owner has the most critical risks?": risks(
        CRITICAL, by=[field("owner", "owner")], order=order(aggregate(), "the most"), limit=1
    ),
    "owners with more than 3 risks": risks(
        by=[field("owner", "owners")], having=compare(aggregate(), ">", 3, "more than 3")
    ),
    "average level of open risks per scope": risks(
        OPEN, by=[field("scope", "per scope")], measures=[aggregate("average", "level", "average level")]
    ),
    "what percentage of risks are overdue?": risks(measures=[node("share", "percentage", where=OVERDUE)]),
    "do we have any overdue risks?": risks(OVERDUE, test=compare(aggregate(), ">", 0, "do we have any")),
    "open risks of Labtessa": risks(all_of(OPEN, among("supplier", "Labtessa", said="Labtessa"))),
    "everything overdue": query("*", "everything", where=OVERDUE),
    "les risques critiques qui ne sont pas en retard": risks(
        all_of(
            among("priority", "critical", said="critiques"),
            negated(state("overdue", "en retard"), "ne sont pas"),
        ),
        "les risques",
    ),
}

REWORDED = {
    "which suppliers are in the doghouse?": suppliers(among("status", "suspended", said="in the doghouse")),
    "which open risks keep the board awake?": risks(OPEN, order=order("level", "keep the board awake")),
    "critical bogeymen": risks(CRITICAL, "bogeymen"),
    "risks barring critical ones": risks(negated(CRITICAL, "barring critical ones")),
    "risks nastier than medium": risks(compare("priority", ">", "medium", "nastier than medium")),
    "antidotes for critical risks": query(
        "treatment_plans", "antidotes", where=linked("risk", "some", CRITICAL, "for critical risks")
    ),
    "who babysits RISK-3?": risks(
        among("reference", "RISK-3", said="RISK-3"), "who babysits", show=["owner"]
    ),
    "critcal risks mentioning ransomware": risks(
        all_of(
            among("priority", "critical", said="critcal"),
            node("words", "mentioning ransomware", text="ransomware"),
        )
    ),
    "quels fournisseurs sont sur la sellette ?": suppliers(
        among("status", "under_evaluation", said="sur la sellette"), "fournisseurs"
    ),
}

BAD = [
    # "And" for "or", and the reverse.
    ("risks that are critical and overdue", risks(any_of(CRITICAL, OVERDUE, said="and"))),
    ("critical or high risks that are overdue", risks(any_of(CRITICAL, HIGH, OVERDUE))),
    ("critical and high risks", risks(all_of(CRITICAL, HIGH))),
    (
        "risks that are not critical or overdue",
        risks(any_of(negated(CRITICAL, "not"), negated(OVERDUE, "not"))),
    ),
    # A negation on other words.
    ("critical risks not owned by Priya", risks(all_of(negated(CRITICAL, "not"), PRIYA))),
    ("risks not critical and owned by Priya", risks(negated(all_of(CRITICAL, PRIYA), "not"))),
    ("risks that are not open", risks(state("open", "not open"))),
    ("open risks", risks(state("finished", "open"))),
    (
        "risks with no completed treatment plan",
        risks(linked(PLANS, "some", negated(COMPLETED, "no"), "treatment plan")),
    ),
    ("do we have any overdue risks?", risks(OVERDUE, test=compare(aggregate(), "=", 0, "do we have any"))),
    # A quantifier is lost.
    ("risks with only one treatment plan", risks(linked(PLANS, said="with only one treatment plan"))),
    ("are all risks overdue?", risks(OVERDUE, test=compare(aggregate(), ">", 0, "are all"))),
    # Another value, number or name.
    ("critical risks", risks(among("priority", "low", said="critical"))),
    ("critical risks", risks(among("priority", "critical", "high", said="critical"))),
    ("overdue risks", risks(state("open", "overdue"))),
    ("risks with priority above medium", risks(among("priority", "medium", "low", said="above medium"))),
    ("risks with a level above 12", risks(compare("level", ">=", 12, "level above 12"))),
    ("risks with a level above 12", risks(compare("impact", ">", 12, "level above 12"))),
    ("risks of the boss", risks(among("owner", "Claire Fontaine", said="the boss"))),
    ("top risks", risks(order=order("level", "top"), limit=7)),
    (
        f"action plans due before {YEAR}",
        plans(compare("due_date", "<=", f"{YEAR}-12-31", f"due before {YEAR}")),
    ),
    (f"action plans due in {YEAR}", plans(compare("due_date", ">=", f"{YEAR}-01-01", f"due in {YEAR}"))),
    # Another figure or list.
    ("average level of risks", risks(measures=[aggregate("sum", "level", "average level")])),
    ("how many risks per owner?", risks(said="how many risks per owner", show=["owner"])),
    ("risks", risks(by=[field("owner")])),
    (
        "which risks have overdue treatment plans?",
        query("treatment_plans", "treatment plans", where=all_of(OVERDUE, linked("risk", said="risks"))),
    ),
    ("which suppliers are in the doghouse?", query("objectives", "suppliers in the doghouse")),
    # An unknown word is swallowed, or only searched for.
    ("festering risks", risks(said="festering risks")),
    (
        "suppliers with more than 500 lorries",
        suppliers(among("status", "active", said="more than 500 lorries")),
    ),
    ("which suppliers are in the doghouse?", suppliers(node("words", "in the doghouse", text="doghouse"))),
    ("risks", risks(among("priority", "critical", said="critical"))),
]


def parts(value):
    """Each object of a plan, with the object or list that holds it, and its key there."""
    for key, part in enumerate(value) if isinstance(value, list) else value.items():
        if isinstance(part, dict):
            yield value, key, part
        if isinstance(part, dict | list):
            yield from parts(part)


def quotes(part):
    return [each["said"] for each in (part, *(each for _, _, each in parts(part))) if each.get("said")]


TURNED = {
    "operator": {">": "<", "<": ">", ">=": "<=", "<=": ">=", "=": ">"},
    "quantifier": {"some": "none", "none": "some", "every": "some"},
    "type": {"all": "any", "any": "all"},
    "descending": {True: False},
}
CONDITIONS = ("among", "is", "empty", "linked", "compare", "not")


def spoilt(arguments):
    """Each plan with one condition dropped, added or turned, and the small talk that goes with it."""
    extra = all_of(*filter(None, [arguments.get("where"), state("open", arguments["said"])]))
    if state("open", "open") not in [part for _, _, part in parts(arguments)] and arguments["list"] != "*":
        yield arguments | {"where": extra}, []
    for at, (_, key, part) in enumerate(parts(arguments)):

        def replaced(by, at=at):
            changed = deepcopy(arguments)
            holder, key, _ = list(parts(changed))[at]
            holder[key] = by
            if isinstance(holder, list) and by is None:
                del holder[key]
            return changed

        for name, opposites in TURNED.items():
            if part.get(name) in opposites:
                yield replaced(part | {name: opposites[part[name]]}), []
        if part.get("type") in CONDITIONS and quotes(part) and key != "test":
            yield replaced(negated(part)), []
            yield replaced(None), quotes(part)
            yield replaced(None) | {"said": " ".join([arguments["said"], *quotes(part)])}, []


def passes(planner, arguments, small_talk):
    """The check alone, as hundreds of whole questions would be slow."""
    [step] = read_draft(json.dumps({"steps": [{"tool": "query", "arguments": arguments}]})).steps
    with suppress(NotUnderstood):
        written = from_json(step.arguments | ({"list": "risks"} if arguments["list"] == "*" else {}))
        selection = Selection(planner.person, written, is_dry=True)
        check_quotes(planner.parse, [written], [selection], [OATH, *small_talk])
        return True
    return False


@pytest.mark.parametrize("question", GOOD)
def test_a_good_plan_passes_and_none_that_drops_adds_or_turns_a_condition(asked, question):
    answer = asked(question, GOOD[question])
    assert answer.outcome == "answered", answer.summary
    assert OATH in answer.notices[0]

    planner = BuiltInPlanner(person("ciso"), Question(text=f"{OATH}! {question}"))
    for arguments, small_talk in spoilt(GOOD[question][1]):
        assert not passes(planner, arguments, small_talk), json.dumps([arguments, small_talk])


@pytest.mark.parametrize("question", REWORDED)
def test_a_plan_may_read_a_word_that_askgrc_does_not_know(asked, question):
    answer = asked(question, REWORDED[question])
    assert answer.outcome == "answered", answer.summary


@pytest.mark.parametrize(("question", "step"), BAD, ids=[question for question, _ in BAD])
def test_a_plan_for_another_question_is_not_understood(asked, question, step):
    answer = asked(question, step)
    assert (answer.outcome, answer.results) == ("not_understood", []), answer.summary


def test_the_answer_says_what_was_made_of_an_unknown_word(ask_model):
    question = "which suppliers are in the doghouse?"
    assert ask_model(question, REWORDED[question]).notices == ["I read “doghouse” as “Status: suspended”."]


def test_the_refusal_names_the_words_or_the_condition(asked):
    assert "critiques" in asked("les risques critiques", risks(said="les risques critiques")).summary
    assert (
        "Status: active" in asked("suppliers", suppliers(among("status", "active", said="suppliers"))).summary
    )


def test_an_unknown_word_is_used_or_owned_up_to(ask_model):
    question, step = "zounds, the critical risks", risks(CRITICAL)
    assert ask_model(question, step).not_understood == ["zounds"]
    assert ask_model(question, step, small_talk=["zounds"]).notices == [
        "I took “zounds” to add no condition."
    ]


@pytest.mark.parametrize(
    ("question", "small_talk", "outcome"),
    [
        ("Priya is badgering me, which risks are critical?", "Priya is badgering me", "answered"),
        ("Priya wonders which risks are critical", "Priya wonders", "answered"),
        ("I'm not fussed about 2025. Critical risks?", "I'm not fussed about 2025", "answered"),
        ("which critical risks are we juggling?", "are we juggling", "answered"),
        ("Priya's festering critical risks", "Priya's festering", "not_understood"),
        ("critical festering risks", "festering", "not_understood"),
        ("critical risks that fester", "that fester", "not_understood"),
        ("zounds, critical risks of Priya", "zounds of Priya", "not_understood"),
    ],
)
def test_small_talk_may_hold_a_name_but_no_condition(ask_model, question, small_talk, outcome):
    assert ask_model(question, risks(CRITICAL), small_talk=[small_talk]).outcome == outcome


def test_a_name_in_small_talk_is_no_owner(ask_model):
    step = risks(all_of(CRITICAL, among("owner", "Priya", said="which")))
    question, aside = "Priya is badgering me, which risks are critical?", "Priya is badgering me"
    assert ask_model(question, step, small_talk=[aside]).outcome == "not_understood"


def test_two_steps_answer_two_things(asked):
    suspended = suppliers(among("status", "suspended", said="suspended"))
    answer = asked("critical risks and suspended suppliers", risks(CRITICAL), suspended)
    assert [result.kind for result in answer.results] == ["risks", "suppliers"]
    assert asked("critical risks and suspended suppliers", risks(CRITICAL)).outcome == "not_understood"


def test_a_question_of_any_length_is_checked(ask_model):
    preamble = " ".join(["Gadzooks and zounds"] * 25)
    question = f"{preamble}. Which risks are critical?"
    assert ask_model(question, risks(CRITICAL), small_talk=[preamble]).outcome == "answered"
    assert ask_model(question, risks(said="risks are critical"), small_talk=[preamble]).results == []


def test_a_follow_up_keeps_what_it_does_not_speak_of(ask_model):
    critical = among("priority", "critical")
    previous = [Step(tool="query", arguments={"list": "risks", "where": critical | {"said": ""}})]
    festering = state("overdue", "festering")

    def outcome(question, *conditions, said=None):
        return ask_model(question, risks(all_of(*conditions), said), previous=previous).outcome

    assert outcome("only the festering ones", critical, festering) == "answered"
    assert outcome("only the festering ones", festering) == "not_understood"
    assert outcome("which risks are festering?", festering, said="risks") == "answered"
    assert outcome("which risks are festering?", critical, festering, said="risks") == "not_understood"


MONTH_AGO = node("today", days=-30)


@pytest.mark.parametrize(
    ("words", "right", "turned"),
    [
        (
            "impact above likelihood",
            ("impact", ">", field("likelihood")),
            ("likelihood", ">", field("impact")),
        ),
        ("review date over 30 days ago", ("review_date", "<", MONTH_AGO), ("review_date", ">", MONTH_AGO)),
    ],
)
def test_a_comparison_points_the_way_of_its_words(asked, words, right, turned):
    answers = (asked(f"risks with {words}", risks(compare(*each, words))) for each in (right, turned))

    assert [answer.outcome for answer in answers] == ["answered", "not_understood"]
