"""A model's reply, made only of statements' numbers and joining words, as a sentence."""

import re
from collections.abc import Sequence

from django.utils.text import capfirst
from django.utils.translation import gettext as _

JOINING_WORDS = {
    "en": ("and", "but", "also", "in addition"),
    "fr": ("et", "mais", "de plus", "par ailleurs"),
}
"""None of them denies, explains or ranks what it joins."""
MOST_STATEMENTS = 6

_CONJUNCTIONS = ("and", "but", "et", "mais")
_NUMBER = re.compile(r"\{([1-9][0-9]?)\}")
_GAP = re.compile(r"\s*(?P<mark>[.,;]?)\s*(?P<word>[a-z ]*?)\s*,?\s*")
_LONGEST_REPLY = 200


def joined(reply: str, statements: Sequence[str], language: str) -> str | None:
    """None if the reply holds anything else. The first statement is the answer, so it always leads."""
    if len(reply) > _LONGEST_REPLY:
        return None
    *parts, end = _NUMBER.split(reply.lower())
    gaps, numbers = [_GAP.fullmatch(gap) for gap in parts[::2]], [int(each) for each in parts[1::2]]
    has_only_joints = all(gap and gap["word"] in ("", *JOINING_WORDS[language]) for gap in gaps)
    are_offered = all(number <= len(statements) for number in numbers)
    are_few_and_distinct = 0 < len(numbers) == len(set(numbers)) <= MOST_STATEMENTS
    if not (has_only_joints and are_offered and are_few_and_distinct) or end.strip() not in ("", "."):
        return None

    text = statements[0].removesuffix(".")
    for gap, number in zip(filter(None, gaps), numbers, strict=True):
        if number != 1:
            text = _followed_by(text, gap["mark"], gap["word"], statements[number - 1])
    return f"{text}."


def _followed_by(text: str, mark: str, word: str, clause: str) -> str:
    """Statements have commas of their own, so a comma alone would let two of them run together."""
    if word in _CONJUNCTIONS and mark != ".":
        return f"{text}, {word} {clause}"
    if word:
        clause = f"{word} {clause}" if word in _CONJUNCTIONS else f"{word}, {clause}"
    if mark in (",", ";"):
        return _("{first}; {second}").format(first=text, second=clause)
    return f"{text}. {capfirst(clause)}"
