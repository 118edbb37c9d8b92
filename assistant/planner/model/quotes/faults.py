"""What the question's words ask of a plan, and the ways to say that it fails them."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood


@dataclass(frozen=True)
class Demand:
    """One meaning of some words. Words that have several need only one of them to be met."""

    places: frozenset[int]
    is_met: bool


def lacking(words: str) -> NotUnderstood:
    message = _("The model’s plan left out or changed part of your question: {condition}.")
    return NotUnderstood(message.format(condition=words), [words])


def added(condition: str) -> NotUnderstood:
    message = _("The model added a condition that you did not ask for: {condition}.")
    return NotUnderstood(message.format(condition=condition))
