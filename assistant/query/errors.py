from collections.abc import Sequence

from django.utils.translation import gettext as _


class NotUnderstood(Exception):
    """Part of a request cannot be honoured. The message says which, in the asker's language."""

    def __init__(self, message: str, words: Sequence[str] = ()):
        super().__init__(message)
        self.message = message
        self.words = list(words)


class Ambiguous(NotUnderstood):
    """A name fits several people or records, of which the asker must pick one."""

    def __init__(self, message: str, name: str, options: Sequence[str]):
        super().__init__(message, [name])
        self.options = list(options)


class Unsettled(NotUnderstood):
    """The answer depends on something that a list's settings have yet to say."""

    def __init__(self, message: str, list_name: str, words: Sequence[str] = ()):
        super().__init__(message, words)
        self.list_name = list_name


class BeyondHistory(NotUnderstood):
    """The question was understood, and is about a time that history does not cover."""


class Denied(Exception):
    """The request reads, or filters through, a list that the asker may not read."""


def too_large() -> NotUnderstood:
    return NotUnderstood(_("This query is too large or too deep."))


def misplaced(name: str) -> NotUnderstood:
    return NotUnderstood(_("I cannot use “{name}” in that way.").format(name=name), [name])


def impossible(value: str, column: str) -> NotUnderstood:
    message = _("“{value}” is not a possible value of {column}.")
    return NotUnderstood(message.format(value=value, column=column), [value])


class NoHistory(BeyondHistory):
    """The list has not changed since it was first stored."""
