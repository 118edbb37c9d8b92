"""The runs of words that spell out a heading or a value: "source of funds" for `SoF`."""

from collections.abc import Iterator, Sequence

from assistant.planner.builtin.index import Found, Index
from assistant.planner.builtin.tokens import Token, key_of

_FEWEST_LETTERS, _MOST_WORDS, _SPELT_OUT = 3, 5, 8


def spelt_out(
    index: Index, tokens: Sequence[Token], passable: Sequence[bool], clues: set[int]
) -> Iterator[Found]:
    """A run must have one of the `clues`, the words that name nothing, since initials can agree by chance."""
    for start in (at for at in range(len(tokens)) if not passable[at]):
        for end in range(start + _FEWEST_LETTERS, min(start + _MOST_WORDS, len(tokens)) + 1):
            run = range(start, end)
            if passable[end - 1] or clues.isdisjoint(run) or not all(tokens[at].text.isalpha() for at in run):
                continue
            for places in (run, [at for at in run if not passable[at]]):
                initials = "".join(tokens[at].word[0] for at in places)
                for name in (
                    index.fixed.get((key_of(initials),), ()) if len(places) >= _FEWEST_LETTERS else ()
                ):
                    if sum(map(str.isupper, name.words[0])) > 1:
                        yield Found(start, end, name, name.cost + _SPELT_OUT, True)
