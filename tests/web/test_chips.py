import pytest

from tests.web.pages import cards, chips


@pytest.mark.parametrize(
    ("question", "chip", "change", "becomes"),
    [
        ("top 5 risks", "First 5", {"value": "7"}, "First 7"),
        ("top 5 risks", "Level", "Impact", "Impact, highest first"),
        ("top 5 risks", "Level", "Lowest or earliest first", "Level, lowest first"),
        ("overdue decisions", "Overdue", "Not overdue", "Not overdue"),
        ("decisions with no owner", "Owner", "Owner: filled in", "Owner: filled in"),
        ("risks with an impact over 3", "Impact", {"value": "4", "value.operator": "<="}, "Impact ≤ 4"),
        ("suppliers not in France", "Country", "Germany", "Country: not Germany"),
        ("critical or overdue decisions", "Overdue", "Not overdue", "Priority: critical or Not overdue"),
        ("risks with no treatment plan", "Without", "At least one", "With treatment plans"),
        ("risks by status", "By status", "Owner", "By owner"),
        ("average level of risks", "Average", "Median level", "Median level"),
        ("what share of risks are critical?", "Share", "High", "Share (Priority: high)"),
        ("owners with more than 3 risks", "> 3", {"value": "5"}, "Number of risks > 5"),
        ("biggest risk of each owner", "For each", "Status", "For each status"),
        ("are all critical risks open?", "Yes or no", "Finished", "Yes or no (Finished)"),
        ("who owns RISK-12?", "Showing", "Impact", "Showing: Impact"),
    ],
)
def test_each_sort_of_chip_can_be_changed(ciso, question, chip, change, becomes):
    assert becomes in chips(ciso.change(ciso.ask(question), chip, change))


@pytest.mark.parametrize(
    "question",
    [
        "top 3 of my risks in the laboratories",
        "average progress of action plans due in the next 90 days by priority",
        "risks whose treatment plans are all completed",
        "compliance rate of NIST",
    ],
)
def test_each_chip_can_be_removed_and_applying_one_as_it_is_changes_nothing(ciso, question):
    answer = ciso.ask(question)
    _list, *parts = chips(answer)

    assert parts
    for chip in parts:
        assert ciso.change(answer, chip)["data-says"] == answer["data-says"]
        without = ciso.remove(answer, chip)
        assert (without["data-outcome"], chip in chips(without)) == ("answered", False)


def test_the_limit_of_the_answer_before_can_be_changed_in_a_follow_up(ciso):
    answer = ciso.ask("and their treatment plans?", after=ciso.ask("top 5 risks"))
    limit = answer.one("li.chip", "First 5").one("label", "How many").one("input")

    changed = ciso.change(answer, "First 5", {limit["name"]: "1"})

    assert cards(changed) == cards(ciso.ask("treatment plans of RISK-3"))


@pytest.mark.parametrize(
    ("question", "chip", "typed", "message"),
    [
        ("top 5 risks", "First 5", "0", "from 1 to 100"),
        ("top 5 risks", "First 5", "many", "from 1 to 100"),
        ("risks with an impact over 3", "Impact", "nan", "“nan” cannot be used there."),
        (
            "action plans due before 2027-03-01",
            "Due date",
            "2027-02-30",
            "“2027-02-30” cannot be used there.",
        ),
        ("suppliers in France", "Country", "Frnace", "“Frnace” is not a possible value"),
        ("fournisseurs en France", "Pays", "Frnace", "n’est pas une valeur possible"),
    ],
)
def test_a_mistyped_value_is_named_and_keeps_the_answer(ciso, question, chip, typed, message):
    answer = ciso.ask(question)
    kept = ciso.change(answer, chip, {"value": typed})

    assert message in kept.one(".error").text
    assert (kept["data-id"], cards(kept)) == (answer["data-id"], cards(answer))


def test_a_chip_and_its_menu_show_names(ciso):
    linked, named = ciso.ask("treatment plans of RISK-3"), ciso.ask("what does A.5.3 say?")

    assert "Risk: Ransomware halts clinical systems" in chips(linked)
    assert "Segregation of duties" in chips(named)[1]
    assert named.one("li.chip .option").text == "Segregation of duties"


def test_another_framework_keeps_the_compliance_bar(ciso):
    answer = ciso.change(ciso.ask("compliance rate of NIST"), "Reference", {"value": "FW-3"})

    assert "30% (3 of 10)" in answer["data-says"]
    assert answer.all(".stacked")
