"""Every meaning that each run of a question's words can have, before any of them is put together."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

from assistant.planner.builtin import records, spelling, words
from assistant.planner.builtin.chart import Span
from assistant.planner.builtin.context import Context
from assistant.planner.builtin.items import Col, Cond, Noun, Rec, Subject, Text, Val
from assistant.planner.builtin.lexicon import GLUE, stem
from assistant.planner.builtin.periods import Reader
from assistant.planner.builtin.records import NAME
from assistant.planner.builtin.rules.values import ROLES
from assistant.planner.builtin.tokens import Token, key_of, word_of
from assistant.planner.builtin.vocabulary import Found, Index, Name, vocabulary, words_of
from assistant.query import tree
from assistant.query.names import ME
from assistant.query.paths import hops
from assistant.query.serial import condition_from_json
from assistant.register.access import visible
from assistant.register.column_types import CHOICE, NUMBER, PERSON
from assistant.register.countries import country_names, holds_countries
from assistant.register.kinds import SHEET
from assistant.register.lists import Column, List
from assistant.register.text import name_key

RELATING, PRONOUN = "relating", "pronoun"
_SKIPPED_VERB, _SKIPPED_PRONOUN = 24, 16
_SKIPPED_CLAUSE = 40
_EMPTY_LIST = 30
_LONGEST_TOPIC = 16
_TITLES = ("mr", "mrs", "ms", "dr", "mme", "madame", "monsieur")
_NEGATIONS = {"pas", "plus", "aucun", "aucune", "jamais", "ni", "rien", "personne"}


class Spans:
    def __init__(self, context: Context):
        self.context = context
        self.slips: dict[str, str] = {}
        """By a word as typed, the one that it was taken for."""
        self._read()
        if self._mend():
            self._read()

    def _read(self) -> None:
        context = self.context
        self.tokens = context.tokens
        self.operators = self._operators()
        self.skips = [span for span in self.operators if span.value == GLUE]
        self.passable = [
            any(span.start <= at < span.end for span in self.skips) for at in range(len(self.tokens))
        ]
        self.index = vocabulary(context.catalog, context.language)
        self.records = visible(context.person, *context.filled)
        self.names = [
            *self._of_the_register(),
            *self._people(),
            *self._other_countries(),
            *records.named_exactly(self.records, context.catalog, self.tokens, self.passable),
        ]
        reader = Reader(self.tokens, context.language, context.today)
        self.figures = [
            Span(at, end, value, NAME) for at in range(len(self.tokens)) for end, value in reader.meanings(at)
        ]
        self.verbs = [
            Span(at, at + 1, RELATING)
            for at, token in enumerate(self.tokens)
            if context.lexicon.relates(token.text)
        ]
        self.verbs += [
            span for span in self.operators if span.value == RELATING and span.end > span.start + 1
        ]
        self.in_part: list[Span] = []
        self.in_part = list(self._in_part(self.unknown))

    @property
    def unknown(self) -> list[int]:
        """The words that are in no span."""
        spans = (*self.operators, *self.names, *self.figures, *self.verbs, *self.in_part)
        known = {at for span in spans for at in range(span.start, span.end)}
        return [at for at in range(len(self.tokens)) if at not in known]

    def _in_part(self, clues: list[int]) -> Iterator[Span]:
        return records.named_in_part(self.records, self.context.catalog, self.tokens, self.passable, clues)

    def _mend(self) -> bool:
        """Slips are corrected, and "unpatched" becomes "not patched"."""
        context, mended = self.context, []
        known = {*self.index.spellings, *context.lexicon.words}
        unknown = [at for at in self.unknown if self.tokens[at].quote is None]
        for at, token in enumerate(self.tokens):
            prefixes = [p for (p,) in context.lexicon.listed["negative_prefixes"] if token.word.startswith(p)]
            rest = token.word.removeprefix(prefixes[0]) if prefixes else ""
            if at in unknown and len(rest) > 3 and next(self.index.find([Token(rest, 0, 0)], [False]), None):
                mended += [replace(token, text="non"), replace(token, text=token.text[len(prefixes[0]) :])]
            elif at in unknown and (meant := spelling.intended(token.text, known)):
                self.slips[token.text] = self.index.spellings.get(meant, meant)
                mended.append(replace(token, text=meant))
            else:
                mended.append(token)
        is_changed = mended != self.tokens
        context.set_tokens(mended)
        return is_changed

    def _operators(self) -> list[Span]:
        said = self.context.words
        found = [(s, e, tag) for s, e, tags in self.context.lexicon.phrases(said) for tag in tags]
        for at in (
            at for at, word in enumerate(said) if word in ("ne", "n") and self.context.language == "fr"
        ):
            # "ne … plus" is a negation, and "ne … que" is "only".
            following = next(
                (p for p in range(at + 1, min(at + 6, len(said))) if said[p] in {*_NEGATIONS, "que", "qu"}), 0
            )
            if following and said[following] in ("plus", "que", "qu"):
                found = [each for each in found if each[:2] != (following, following + 1)]
                found.append((following, following + 1, "not" if said[following] == "plus" else "only"))
        if said[:1] in (["where"], ["où"]):  # It asks for a place.
            found = [each for each in found if each != (0, 1, GLUE)]
        is_a_code = [
            len(t.text) > 1
            and t.text.isupper()
            and t.text not in ("OK", "STP", "SVP")
            and not self.context.text.isupper()
            for t in self.tokens
        ]
        small = {(start, end) for start, end, tag in found if tag == GLUE}
        within_glue = {
            (s, e) for s, e, _tag in found if any(a <= s and e <= b and b - a > e - s for a, b in small)
        }
        return [
            Span(start, end, tag, 0 if (start, end) in small else NAME)
            for start, end, tag in found
            if tag == GLUE or (start, end) not in within_glue
            if not (tag in (GLUE, "they") and end == start + 1 and is_a_code[start])  # IT, US
        ]

    def _of_the_register(self) -> Iterator[Span]:
        context, values = self.context, defaultdict(list)
        for found in self.index.find(self.tokens, self.passable):
            meaning, list_, cost = found.name.meaning, found.name.list, NAME + found.cost
            is_refused = list_.kind and list_ not in context.readable
            if list_ not in context.readable and not is_refused:
                continue
            if isinstance(meaning, List):
                is_singular = not any(
                    word.endswith(("s", "x"))
                    for word in context.words[found.start : found.end]
                    if len(word) > 3
                )
                cost += _EMPTY_LIST * (list_ not in context.filled and not is_refused)
                yield Span(found.start, found.end, Noun(list_, is_singular), cost)
            elif isinstance(meaning, Column):
                yield from self._column(found, meaning, cost)
            elif isinstance(meaning[1], str):
                yield Span(
                    found.start,
                    found.end,
                    Cond(list_, condition_from_json(list_.conditions[meaning[1]])),
                    cost,
                )
            else:
                values[found.start, found.end, meaning[0]].append(found)
        for (start, end, column), matches in values.items():
            yield from self._values(start, end, column, matches)

    def _column(self, found: Found, column: Column, cost: int) -> Iterator[Span]:
        """A verb such as "logged" may stand for `Date Raised`, but only its own word for `Reported to FCA`."""
        is_a_verb = found.end == found.start + 1 and self.context.lexicon.relates(
            self.tokens[found.start].text
        )
        is_its_word = any(
            stem(self.tokens[found.start].text, self.context.language) == stem(word, self.context.language)
            for word in found.name.words
        )
        is_a_noun = not found.is_whole and any(
            name.meaning is column.of
            for name in self.index.fixed.get(tuple(t.key for t in self.tokens[found.start : found.end]), ())
        )
        if not (column.is_flag and (is_a_noun or (is_a_verb and not is_its_word))):
            is_the_default = column is column.of.role("rank") and not found.is_whole
            yield Span(
                found.start,
                found.end,
                Col(column, is_loose=not found.is_whole),
                cost - 2 * is_the_default + 8 * is_a_noun,
            )

    def _other_countries(self) -> Iterator[Span]:
        """In a column of countries, one that no record has is still a country: the answer is "none"."""
        known, tokens = country_names(), self.tokens
        runs = (
            (start, end)
            for start in range(len(tokens))
            for end in range(start + 1, min(start + 4, len(tokens)) + 1)
        )
        for start, end in (run for run in runs if not all(self.passable[run[0] : run[1]])):
            if names := known.get(name_key(self.context.typed(start, end))):
                for column in (
                    c for list_ in self.context.filled for c in list_.columns_of(CHOICE) if holds_countries(c)
                ):
                    if not any(
                        name_key(value.text) in map(name_key, names)
                        for value in self.context.names.values(column)
                    ):
                        yield Span(
                            start, end, Val(column, (names[self.context.language == "fr"],), 3), NAME + 4
                        )

    def _values(self, start: int, end: int, column: Column, matches: list[Found]) -> Iterator[Span]:
        """The values that fit best. "Windows" takes each of `Windows 7` and `Windows 10`."""
        seen = self.context.names.values(column)
        if not (matches := [found for found in matches if found.name.meaning[1] in seen]):
            return
        best = min(found.cost for found in matches)
        is_whole = any(found.is_whole and found.cost == best for found in matches)
        fitting = [
            f.name.meaning[1]
            for f in matches
            if f.cost == best or not (is_whole or f.is_whole or best in (2, 5, 6))
        ]
        names = tuple(
            dict.fromkeys(value.key if value.meaning == value.key else value.text for value in fitting)
        )
        start -= start > 0 and column.type is PERSON and self.context.words[start - 1] in _TITLES
        doubt = self._doubt(start, end, column, names)
        for each in [(name,) for name in names] if column.type is PERSON else [names]:
            yield Span(start, end, Val(column, each, doubt), NAME + best)

    def _doubt(self, start: int, end: int, column: Column, names: tuple[str, ...]) -> int | None:
        """Some values say nothing without their column: `Yes`, `A`, `3`, and `Open`, which is also a state."""
        typed, list_ = self.context.typed(start, end), column.of
        tags = {span.value for span in self.operators if (span.start, span.end) == (start, end)}
        is_status = column is list_.role("status")
        is_a_state = is_status and "open" in tags and list_.can_finish
        if (
            column.type is NUMBER
            or set(names) <= {"yes", "no"}
            or len(typed) < 2
            or typed.isdigit()
            or is_a_state
        ):
            return None
        if all(self.passable[start:end]) or (typed.lower() == "it" and typed != "IT"):
            return None
        if column.type is PERSON:
            return 0 if column is list_.role("owner") else 8
        if tags & {"overdue", "expired"} and is_status:
            return 0 if column.heading and names[0].lower() == typed.lower() and tags & {"expired"} else 12
        is_main = is_status or column is list_.role("rank") or column.key in ("priority", "criticality")
        return 0 if is_main else 12 if column.key == SHEET else 3

    def _people(self) -> Iterator[Span]:
        """Those with an account are known even where they own nothing."""
        accounts = self.context.names.accounts
        names = [Name(a, said, cost, True) for a in accounts for said, cost in self._ways_to_name(a.name)]
        found = [
            (f.start, f.end, f.name.meaning.name, f.cost + 1)
            for f in Index(names).find(self.tokens, self.passable)
        ]
        found += [(span.start, span.end, ME, 0) for span in self.operators if span.value == "me"]
        for start, end, name, cost in found:
            start -= start > 0 and self.context.words[start - 1] in _TITLES
            for list_ in self.context.readable:
                for column in list_.columns_of(PERSON):
                    yield Span(
                        start,
                        end,
                        Val(column, (name,), 0 if column is list_.role("owner") else 8),
                        NAME + cost,
                    )

    def _ways_to_name(self, full_name: str) -> Iterator[tuple[tuple[str, ...], int]]:
        said = words_of(full_name)
        yield said, -1
        yield from (
            ((word,), 2) for word in said if len(word) > 2 and word_of(word) not in self.context.lexicon.words
        )

    def leaves(self, widely: bool) -> list[Span]:
        """`widely` also tries each word as a part of a title or as a topic, and lists that are not named."""
        context = self.context
        in_part = self.in_part
        if widely:
            content = [
                at
                for at, token in enumerate(self.tokens)
                if not self.passable[at] and token.word not in context.lexicon.words
            ]
            in_part = list(self._in_part(content))
        named = [*self.names, *in_part, *self._on_the_page(), *self._sections()]
        context.lists = self._lists(named, widely)
        own = [span for span in named if _list_of(span) in context.lists]
        context.is_wide, length = widely, len(self.tokens)
        idle = {at for span in self.passed_over() for at in range(span.start, span.end)}
        context.opening = next((at for at in range(length) if at not in idle), length)
        context.columns = {
            s.value.column: s.cost for s in sorted(own, key=lambda s: -s.cost) if isinstance(s.value, Col)
        }
        for span in self.operators:
            context.tags[span.start].add(span.value)
            if span.value in ROLES:
                context.columns = {
                    column: NAME + 2 for list_ in context.lists if (column := list_.role(ROLES[span.value]))
                } | context.columns
        context.nouns = [range(span.start, span.end) for span in own if isinstance(span.value, Noun)]
        nouns = [span for span in own if isinstance(span.value, Noun) and span.cost <= NAME + 5]
        inner = [
            n
            for n in nouns
            if any(
                o.start <= n.start and n.end <= o.end and o.end - o.start > n.end - n.start
                for o in (*own, *self.operators)
            )
        ]
        context.named = {span.value.list for span in nouns if span not in inner}
        by_noun = {link: span.start for span in nouns for link in span.value.list.incoming}
        context.places = by_noun | {
            s.value.column: s.start
            for s in sorted(own, key=lambda s: (-s.cost, -s.start))
            if isinstance(s.value, Col)
        }
        context.plain_nouns = [
            range(span.start, span.end) for span in nouns if span not in inner and span.cost <= NAME + 2
        ]
        context.topic_ends = {at for at in range(length + 1) if at == length or at not in self.unknown}
        spans = [span for span in self.operators if span.value not in (GLUE, RELATING)]
        return [*spans, *own, *self.figures, *self._texts(widely), *self._pronouns()]

    def _lists(self, named: list[Span], widely: bool) -> list[List]:
        context = self.context
        nouns = [span for span in named if isinstance(span.value, Noun)]
        headed = {span.value.list for span in named if isinstance(span.value, Noun | Rec)}
        if context.previous and context.previous.list in context.catalog:
            headed.add(context.catalog[context.previous.list])
        is_across = any(span.value == "everything" for span in self.operators)
        if not any(span.value.list in context.filled for span in nouns) or is_across:
            return list(
                dict.fromkeys(
                    [*context.filled, *(each for each in context.catalog.values() if each in headed)]
                )
            )
        if widely:
            headed |= {
                hop.to
                for list_ in headed
                for hop in hops(list_)
                if hop.to in context.filled and hop.link.key != "scope"
            }
        if any(span.value == "compliance" for span in self.operators):
            headed.add(context.catalog["requirements"])
        return [list_ for list_ in context.catalog.values() if list_ in headed]

    def _on_the_page(self) -> Iterator[Span]:
        page = self.context.record
        if not page or page.kind not in self.context.catalog:
            return
        record = Rec(self.context.catalog[page.kind], (page.reference,))
        for span in (span for span in self.operators if span.value in ("this", "they", "their")):
            if self.context.words[span.start] not in ("they", "their", "ils", "elles", "leur", "leurs"):
                yield Span(span.start, span.end, record, NAME - 4)

    def _sections(self) -> Iterator[Span]:
        """A function of the NIST framework, or the beginning of requirements' numbers: `A.8`."""
        requirements = self.context.catalog["requirements"]
        sections = {
            key_of(name): code for code, names in words.load("concepts")["sections"].items() for name in names
        }
        for at, token in enumerate(self.tokens) if requirements in self.context.filled else ():
            is_a_code = re.fullmatch(r"[A-Za-z]{1,2}[.-]\d{1,2}|[A-Z]{2}", token.text)
            if code := sections.get(token.key) or (is_a_code and token.text):
                starts = tree.Starts("number", code)
                if self.records.filter(
                    list="requirements",
                    search_text__contains=f" {' '.join(re.findall(r'[a-z]+|[0-9]+', code.lower()))} ",
                    values__number__istartswith=code,
                ).exists():
                    yield Span(
                        at, at + 1, Cond(requirements, starts, requirements.columns["number"]), NAME + 6
                    )

    def _texts(self, widely: bool) -> Iterator[Span]:
        quotes = defaultdict(list)
        for at, token in enumerate(self.tokens):
            quotes[token.quote].append(at)
        for run in (run for quote, run in quotes.items() if quote is not None):
            yield Span(
                run[0], run[-1] + 1, Text(self.context.typed(run[0], run[-1] + 1), is_quoted=True), 2 * NAME
            )
        if not widely:
            return
        grammar = {at for span in (*self.operators, *self.figures) for at in range(span.start, span.end)}
        for start in (at for at in range(len(self.tokens)) if not self.passable[at]):
            for end in range(start + 1, min(start + _LONGEST_TOPIC, len(self.tokens)) + 1):
                if not self.passable[end - 1] and set(range(start, end)) - grammar:
                    content = sum(not each for each in self.passable[start:end])
                    yield Span(start, end, Text(self.context.typed(start, end)), 2 * NAME + 14 * content)

    def _pronouns(self) -> Iterator[Span]:
        previous = self.context.previous
        for span in self.operators if previous and previous.list in self.context.catalog else ():
            if previous and span.value in ("them", "they"):
                yield Span(
                    span.start, span.end, Subject(self.context.catalog[previous.list], head="them"), NAME
                )

    def _asides(self) -> Iterator[Span]:
        """A clause in which the asker only says why they ask. It names nothing, and the answer tells of it."""
        tokens, text = self.tokens, self.context.text
        breaks = [
            at
            for at in range(1, len(tokens))
            if tokens[at - 1].text in ",:;"
            or re.search(r"[.?!(]| - ", text[tokens[at - 1].end : tokens[at].start])
        ]
        plain = [
            span
            for span in self.names
            if span.cost <= NAME + 3 and not (isinstance(span.value, Val) and span.value.values == (ME,))
        ]
        decisive = [
            span for span in self.operators if span.value in ("not", "except", "only", "overdue", "open")
        ]
        for start, end in zip([0, *breaks], [*breaks, len(tokens)], strict=True) if breaks else ():
            is_bare = not any(
                start <= span.start < end and not isinstance(span.value, Col) for span in (*plain, *decisive)
            )
            has_figures = any(map(str.isdigit, self.context.typed(start, end)))
            if is_bare and not has_figures and self.context.has("asides", self.context.words[start:end]):
                yield Span(start, end, GLUE, _SKIPPED_CLAUSE, (self.context.typed(start, end).strip(",:; "),))

    def passed_over(self) -> list[Span]:
        """A pronoun may be, once something that it can stand for has been named."""
        named = [span for span in (*self.names, *self.in_part) if isinstance(span.value, Noun | Rec)]
        skips = [
            *self.skips,
            *(replace(span, cost=_SKIPPED_VERB, skipped=frozenset([RELATING])) for span in self.verbs),
        ]
        skips += self._asides()
        people = [s for s in self.names if isinstance(s.value, Val) and s.value.column.type is PERSON]
        for span in (span for span in self.operators if span.value in ("them", "they", "their")):
            before = {each.end for each in named + people if each.end <= span.start}
            is_inverted = self.context.text[: self.tokens[span.start].start].endswith("-")
            is_a_number = self.context.words[span.start] == "one" and not self.context.previous
            if (
                before
                and (span.value != "they" or len(before) > 1 or not self.context.previous)
                and not is_a_number
            ) or (is_inverted and (before or not self.context.previous)):
                skips.append(Span(span.start, span.end, GLUE, _SKIPPED_PRONOUN))
            elif (
                not self.context.previous
                and any(each.start >= span.end for each in named)
                and span.value != "their"
                and not is_a_number
                and self.context.words[span.start] not in ("those", "these", "ces")
            ):
                skips.append(Span(span.start, span.end, GLUE, _SKIPPED_PRONOUN))
        return skips


def _list_of(span: Span) -> List | None:
    return span.value.column.of if isinstance(span.value, Val) else getattr(span.value, "list", None)
