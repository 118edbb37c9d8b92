from collections.abc import Sequence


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


class Denied(Exception):
    """The request reads, or filters through, a list that the asker may not read."""
