"""The ways to decline that the planners and the engine share."""

from collections.abc import Sequence

from django.utils.translation import gettext as _

from assistant.query.errors import NotUnderstood


def read_only() -> NotUnderstood:
    return NotUnderstood(_("I only read the register: I cannot change it or send anything."))


def no_search(words: Sequence[str] = ()) -> NotUnderstood:
    return NotUnderstood(_("I cannot turn that into a search of the register."), words)


def unknown_words(words: Sequence[str]) -> NotUnderstood:
    return NotUnderstood(_("I did not understand {words}.").format(words=quoted(words)), words)


def quoted(words: Sequence[str]) -> str:
    return ", ".join(_("“{text}”").format(text=text) for text in words)
