"""Two numbers joined by a hyphen: "score 10-15"."""

import re
from collections.abc import Iterator, Sequence

from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import Bound, Num
from assistant.planner.builtin.tokens import Token

_RANGE = re.compile(r"(?!(?:19|20)\d\d-)(0|[1-9]\d{0,8})-([1-9]\d{0,8})")
"""One that begins with a year is a period."""


def ranges(tokens: Sequence[Token]) -> Iterator[Span]:
    for at, token in enumerate(tokens):
        if (found := _RANGE.fullmatch(token.text)) and int(found[1]) < int(found[2]):
            low, high = map(int, found.groups())
            yield Span(at, at + 1, Bound(((">=", Num(low)), ("<=", Num(high)))), WORD + 4)
