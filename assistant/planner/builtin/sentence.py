"""One cut of a question while its phrases are being bound. Each phrase is taken once, or left over."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from assistant.planner.builtin.meaning import Named, Phrase
from assistant.planner.builtin.roles import Role
from assistant.query.errors import Ambiguous
from assistant.register.kinds import Column, Kind, Type

Test = Callable[[Phrase], Any]

_SINGULAR_IN_S = ("ss", "us", "isms", "tiers")


class Unbindable(Exception):
    """This cut says something that the list language cannot, or contradicts itself."""


@dataclass(eq=False)
class Target:
    """A kind that the question speaks of, with the arguments bound to it so far."""

    kind: Kind
    at: int
    is_singular: bool = False
    host: "Target | None" = None
    """What it narrows. The subject has none."""
    is_negated: bool = False
    arguments: dict[str, Any] = field(default_factory=dict)

    def set(self, name: str, value: Any) -> None:
        if self.arguments.setdefault(name, value) != value:
            raise Unbindable

    def add(self, name: str, *values: str) -> None:
        self.arguments[name] = list(dict.fromkeys([*self.arguments.get(name, []), *values]))


def has(*roles: Role) -> Test:
    return lambda phrase: phrase.has(*roles)


def naming(column: Column) -> Test:
    return lambda phrase: phrase.column_in(column.kind, column.type) is column


def naming_any(kind: Kind, *types: Type) -> Test:
    return lambda phrase: phrase.column_in(kind, *types)


def first_column(kind: Kind, *names: str | None) -> Column | None:
    return next((kind.columns[name] for name in names if name and name in kind.columns), None)


def is_plural(phrase: Phrase, language: str) -> bool:
    head = phrase.tokens[0 if language == "fr" else -1].folded
    return head.endswith(("s", "x")) and not head.endswith(_SINGULAR_IN_S)


class Sentence:
    def __init__(self, phrases: list[Phrase], language: str, subject: Target):
        self.phrases, self.language, self.subject = phrases, language, subject
        self.linked: list[Target] = []
        self.taken: set[int] = set()
        self.echoes: set[int] = set()
        """Phrases that only repeat what another says, and can be read past."""
        self.names: dict[int, list[Named]] = {}
        """Names whose kind is said beside them."""
        self.asks_rate = False
        self.doubt: Ambiguous | None = None
        """What to ask, if nothing else is in the way."""

    def __getitem__(self, at: int) -> Phrase:
        return self.phrases[at]

    def free(self, test: Test) -> Iterator[int]:
        """Lazy, so that a phrase taken during the loop is passed over."""
        return (at for at, phrase in enumerate(self.phrases) if at not in self.taken and test(phrase))

    def says(self, *roles: Role) -> bool:
        return any(phrase.has(*roles) for phrase in self.phrases)

    def take(self, *positions: int | None) -> None:
        self.taken.update(at for at in positions if at is not None)

    def echo(self, *positions: int) -> None:
        self.take(*positions)
        self.echoes.update(positions)

    def next_to(self, at: int, step: int, test: Test) -> bool:
        return 0 <= at + step < len(self.phrases) and bool(test(self.phrases[at + step]))

    def open_end(self, at: int) -> int | None:
        """Where "or more" is, after `at`. In "and under 30%" those words start another condition."""
        is_there = self.next_to(at, 1, has(Role.OR_MORE, Role.OR_LESS))
        starts_another = self.next_to(at + 1, 1, lambda p: p.meaning.number is not None and not p.is_soft)
        return at + 1 if is_there and not starts_another else None

    def gather(self, at: int, step: int, **tests: Test) -> dict[str, int]:
        """Walks from `at`, past soft words only, and finds the first free phrase for each test."""
        found: dict[str, int] = {}
        while 0 <= (at := at + step) < len(self.phrases):
            phrase = self.phrases[at]
            wanted = (name for name, test in tests.items() if name not in found and test(phrase))
            if at not in self.taken and (name := next(wanted, None)):
                found[name] = at
            elif phrase.has(Role.AND, Role.COMMA) or not (phrase.is_soft or at in self.echoes):
                break
        return found

    def beside(self, at: int, step: int, test: Test) -> int | None:
        return self.gather(at, step, it=test).get("it")

    def around(self, at: int, test: Test) -> int | None:
        before = self.beside(at, -1, test)
        return self.beside(at, 1, test) if before is None else before

    def take_negation(self, at: int) -> bool:
        self.take(negation := self.beside(at, -1, has(Role.NOT)))
        return negation is not None

    def chain(self, at: int, test: Test, past: Test = lambda phrase: False) -> list[int]:
        """`at` and the like phrases listed with it ("a, b or c"), all taken with what joins them."""
        items = [at]
        joints: list[int] = []
        for position in range(at + 1, len(self.phrases)):
            phrase = self.phrases[position]
            if position not in self.taken and test(phrase):
                if not any(self[j].has(Role.AND, Role.OR, Role.COMMA, Role.VERSUS) for j in joints):
                    break
                items.append(position)
                self.take(*joints)
                joints = []
            elif phrase.has(Role.CONTRAST):
                break
            elif (
                phrase.is_soft or phrase.has(Role.OR, Role.VERSUS) or past(phrase) or position in self.echoes
            ):
                joints.append(position)
            else:
                break
        self.take(*items)
        return items

    def targets(self, at: int) -> list[Target]:
        """What the phrase at `at` may describe, the likeliest first."""
        for target in self.linked:
            if at < target.at and not any(map(_parts_phrases, self.phrases[at + 1 : target.at])):
                is_subjects_own = self.language == "fr" and at == self.subject.at + 1
                if not at < self.subject.at < target.at and not is_subjects_own:
                    return [target]
        earlier = [target for target in self.linked if target.at < at]
        if not earlier or earlier[-1].at < self.subject.at < at:
            return [self.subject]
        return self._targets_after(earlier[-1], at)

    def _targets_after(self, nearest: Target, at: int) -> list[Target]:
        between = self.phrases[nearest.at + 1 : at]
        joint = next((p for p in between if p.has(Role.RELATIVE, Role.VERB, Role.COMMA, Role.AND)), None)
        is_whose = self.beside(nearest.at, -1, lambda p: p.has(Role.RELATIVE) and p.has(Role.WITH))
        if is_whose is not None and not any(phrase.has(Role.AND, Role.COMMA) for phrase in between):
            return [nearest]  # "suppliers whose risks are overdue"
        if joint and not joint.has(Role.RELATIVE):
            return [self.subject]  # "which plans for critical risks are overdue"
        is_settled = any(self.next_to(nearest.at, step, has(Role.LATEST, Role.BIGGEST)) for step in (-1, 1))
        if is_settled or (nearest.is_negated and between and joint is not between[0]):
            return [self.subject, nearest]  # "decisions of the last review that were cancelled"
        return [nearest, self.subject]

    @property
    def leftover(self) -> list[Phrase]:
        return [self[at] for at in self.free(lambda phrase: not phrase.is_soft)]


def _parts_phrases(phrase: Phrase) -> bool:
    return phrase.has(Role.PREPOSITION, Role.WITH, Role.WITHOUT, Role.VERB, Role.RELATIVE)
