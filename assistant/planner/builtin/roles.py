"""The parts that a word can play in a question. The grammar files give the words for each."""

from enum import StrEnum, auto


class Role(StrEnum):
    ARTICLE = auto()
    FILLER = auto()  # please, show me, currently
    PREPOSITION = auto()  # of, linked to
    WITH = auto()
    VERB = auto()  # is, have
    RELATIVE = auto()  # that, whose
    WHICH = auto()
    COUNT = auto()  # how many
    AND = auto()
    COMMA = auto()
    EQUALS = auto()
    THEIR = auto()

    OR = auto()
    EITHER = auto()
    CONTRAST = auto()  # but, although
    VERSUS = auto()
    COMPARE = auto()
    NOT = auto()
    WITHOUT = auto()
    BLANK = auto()  # missing, not set
    ONLY = auto()

    ME = auto()
    SPEAKER = auto()  # "I", which need not own anything
    PERSONAL = auto()  # opens an aside
    OWNS = auto()
    UNOWNED = auto()
    ANYONE = auto()
    WHO = auto()
    THEM = auto()
    THIS = auto()

    OPEN = auto()
    FINISHED = auto()
    OVERDUE = auto()
    EXPIRED = auto()
    VALID = auto()
    PAST = auto()  # past its deadline

    WHEN = auto()
    DUE = auto()  # this and the next three point to a date column
    ENDS = auto()
    HAPPENED = auto()
    PLANNED = auto()
    BEFORE = auto()
    AFTER = auto()
    SINCE = auto()
    UNTIL = auto()
    BETWEEN = auto()
    AGO = auto()

    ABOVE = auto()
    BELOW = auto()
    AT_LEAST = auto()
    AT_MOST = auto()
    OR_MORE = auto()
    OR_LESS = auto()
    PERCENT = auto()
    RATE = auto()  # compliance rate

    MOST = auto()
    LEAST = auto()
    BIGGEST = auto()  # needs no column: top, main
    WORST = auto()
    EVER = auto()  # a negation elsewhere, but not after a superlative
    LATEST = auto()
    CURRENT = auto()
    EARLIEST = auto()
    NEXT = auto()
    SORT = auto()
    ASCENDING = auto()
    DESCENDING = auto()
    GROUP = auto()
    BY = auto()

    PLACE = auto()  # in, within
    DIRECT = auto()  # directly under
    ABOUT = auto()  # introduces a topic
    RULEBOOK = auto()  # stands for "requirements": policy, must we
    GENERIC = auto()  # the register, the details
    CHANGE = auto()  # delete, assign
    FOREIGN = auto()  # asks what no column holds: how long, used to


SOFT = frozenset(
    {
        *(Role.ARTICLE, Role.FILLER, Role.PREPOSITION, Role.WITH, Role.VERB, Role.RELATIVE),
        *(Role.WHICH, Role.COUNT, Role.AND, Role.COMMA, Role.EQUALS, Role.THEIR),
    }
)
"""A word with one of these may be left unbound. Any other word must be accounted for."""
