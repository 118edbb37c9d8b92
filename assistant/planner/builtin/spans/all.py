"""The spans of one question, found once its slips are corrected."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from assistant.planner.builtin import spelling
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.items import Rec, Val
from assistant.planner.builtin.lexicon import GLUE, RELATING
from assistant.planner.builtin.spans import records
from assistant.planner.builtin.spans.names import Namer
from assistant.planner.builtin.spans.operators import operators
from assistant.planner.builtin.spans.people import people
from assistant.planner.builtin.spans.periods import Reader
from assistant.planner.builtin.spans.ranges import ranges
from assistant.planner.builtin.spans.removed import removed_records
from assistant.planner.builtin.spans.years import with_years
from assistant.planner.builtin.tokens import Token
from assistant.planner.builtin.vocabulary import vocabulary
from assistant.register.access import visible


class Spans:
    def __init__(self, context: Context, glosses: Mapping[str, str]):
        self.context, self.glosses = context, glosses
        self.index = vocabulary(context.catalog, context.language)
        self.records = visible(context.person, *context.filled)
        self.slips: dict[str, str] = {}
        """By a word as typed, the one that it was taken for."""
        self._read()
        mended = [token for at in range(len(context.tokens)) for token in self._mended(at)]
        if mended != context.tokens:
            context.set_tokens(mended)
            self._read()

    def _read(self) -> None:
        context, tokens = self.context, self.context.tokens
        self.operators = operators(context)
        small = places_of(self.tagged(GLUE))
        self.passable = [at in small for at in range(len(tokens))]
        namer = Namer(context, self.operators, self.passable)
        self.names = [
            *namer.spans(),
            *people(context, self.operators, self.passable),
            *records.named_exactly(self.records, context.catalog, tokens, self.passable),
        ]
        reader = Reader(tokens, context.language, context.today)
        self.figures = [
            Span(at, end, value, WORD) for at in range(len(tokens)) for end, value in reader.meanings(at)
        ]
        self.figures = [*with_years(self.figures, self.operators), *ranges(tokens)]
        self.names += removed_records(context, [*self.operators, *self.figures], self.passable)
        self.verbs = [span for span in self.tagged(RELATING) if len(span.places) > 1]
        self.verbs += [
            Span(at, at + 1, RELATING) for at, t in enumerate(tokens) if context.lexicon.relates(t.text)
        ]
        named = places_of(span for span in self.names if not span.places[1:] and span.cost <= WORD + 3)
        self.names += [span for at in range(len(tokens)) if at not in named for span in namer.affirmed(at)]
        self.names += namer.by_initials(self.unexplained())
        self.in_part = self.named_in_part(self.unexplained())
        context.unknown = set(self.unexplained(self.in_part))
        self.unknown = self.unexplained(s for s in self.in_part if not getattr(s.value, "is_vague", False))
        """Also the words that only chance may have put in a title."""

    def tagged(self, *tags: str) -> list[Span]:
        return [span for span in self.operators if span.value in tags]

    def is_a_proper_name(self, span: Span) -> bool:
        """A whole value or title of several words, typed with their capitals."""
        typed = [self.context.tokens[at].text for at in span.places if not self.passable[at]]
        is_whole = span.cost <= WORD + 3 * isinstance(span.value, Rec) and isinstance(span.value, Val | Rec)
        return is_whole and len(typed) > 1 and all(map(str.istitle, typed))

    def unexplained(self, besides: Iterable[Span] = ()) -> list[int]:
        known = places_of((*self.operators, *self.names, *self.figures, *self.verbs, *besides))
        return [at for at in range(len(self.context.tokens)) if at not in known]

    def named_in_part(self, clues: list[int]) -> list[Span]:
        context = self.context
        return list(
            records.named_in_part(self.records, context.catalog, context.tokens, self.passable, clues)
        )

    def _mended(self, at: int) -> list[Token]:
        """A slip is corrected, and "unpatched" becomes "not patched"."""
        context, token = self.context, self.context.tokens[at]
        if at not in self.unknown or token.quote is not None:
            return [token]
        if gloss := self.glosses.get(token.text):
            self.slips[token.text] = gloss
            return [replace(token, text=gloss)]
        for (prefix,) in sorted(context.lexicon.cues["negative_prefixes"]):
            rest = replace(token, text=token.text[len(prefix) :])
            if token.word.startswith(prefix) and len(rest.text) > 3 and any(self.index.find([rest], [False])):
                return [replace(token, text="non"), rest]
        if meant := spelling.intended(token.text, {*self.index.spellings, *context.lexicon.words}):
            self.slips[token.text] = self.index.spellings.get(meant, meant)
            return [replace(token, text=meant)]
        return [token]


def places_of(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in span.places}
