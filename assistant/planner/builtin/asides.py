"""Sentences and clauses in which the asker only talks of themselves: "it is for a pie chart"."""

import re
from collections.abc import Iterator
from itertools import pairwise

from assistant.planner.builtin.meaning import Fit, Phrase
from assistant.planner.builtin.phrases import Lattice
from assistant.planner.builtin.roles import Role

_STOP = re.compile(r"[.?!,:;]\s+$")
_NARROWING = (Role.NOT, Role.WITHOUT, Role.ONLY, Role.RELATIVE, Role.MOST, Role.LEAST, Role.BIGGEST)


def asides(lattice: Lattice) -> Iterator[range]:
    """The tokens of each. One that names anything of the register, or narrows, is no aside."""
    gaps = (lattice.text[before.start : after.start] for before, after in pairwise(lattice.tokens))
    starts = [0, *(at for at, gap in enumerate(gaps, 1) if _STOP.search(gap))]
    for start, end in pairwise([*starts, len(lattice.tokens)]) if len(starts) > 1 else ():
        tokens = lattice.tokens[start:end]
        phrases = [phrase for phrase in lattice.whole_cuts[0] if phrase.tokens[0] in tokens]
        opens_on_self = any(phrase.has(Role.PERSONAL) for phrase in lattice.starting_at[start])
        if opens_on_self and not any(map(_bears_on_the_register, phrases)):
            yield range(start, end)


def _bears_on_the_register(phrase: Phrase) -> bool:
    meaning = phrase.meaning
    says_something = meaning.kinds or meaning.columns or meaning.values or meaning.people or meaning.period
    is_a_name = any(named.fit > Fit.WEAK for named in meaning.records)
    states = (Role.OPEN, Role.FINISHED, Role.OVERDUE, Role.EXPIRED)
    is_a_condition = (
        phrase.has(Role.ABOUT)
        or says_something
        or is_a_name
        or meaning.number is not None
        or phrase.has(*states)
    )
    return phrase.has(*_NARROWING) or (bool(is_a_condition) and not phrase.is_soft)
