"""Which requirements apply, by their status and by a column of the sheet's own."""

from assistant.exchange.vocabulary import listed, mentions, terms
from assistant.query import tree
from assistant.register.lists import Column, List
from assistant.register.meanings import yes_or_no


def headed(requirements: List, subject: str) -> list[Column]:
    """A sheet may have several, such as one reason to include a control and one to exclude it."""
    words = listed(subject, "soa")
    return [
        column
        for column in requirements.shown
        if column.key == subject or (not column.declared and mentions(terms(column.heading), words))
    ]


def flag_of(requirements: List) -> Column | None:
    columns = headed(requirements, "applicability")
    return next((each for each in columns if any(answer_in(v.text) for v in each.values.values())), None)


def answer_in(text: str) -> str | None:
    others = {"yes": listed("included", "soa"), "no": listed("excluded", "soa")}
    return yes_or_no(text) or next((answer for answer, words in others.items() if terms(text) in words), None)


def with_status(requirements: List, meaning: str) -> tree.Among:
    """In whatever words the list has."""
    values = (each for each in requirements.columns["status"].values.values() if each.meaning == meaning)
    return tree.Among("status", tuple(meaning if each.key == meaning else each.text for each in values))


def not_ruled_out(requirements: List) -> tree.Condition | None:
    """None if no column of the sheet's own rules any out."""
    flag = flag_of(requirements)
    noes = tuple(each.text for each in flag.values.values() if answer_in(each.text) == "no") if flag else ()
    return tree.Not(tree.Among(flag.key, noes)) if flag and noes else None
