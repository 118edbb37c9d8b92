"""Named records: the subject itself, its scope, or what it links to."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum, auto

from assistant.planner.builtin.directory import PROPER
from assistant.planner.builtin.meaning import Fit, Named, Phrase
from assistant.planner.builtin.mentions import MOST_NAMED
from assistant.planner.builtin.name_keys import name_words
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.rules.links import link_between
from assistant.planner.builtin.sentence import Sentence, Target, has, naming
from assistant.planner.builtin.topics import is_adjective, search_terms
from assistant.register.kinds import Kind, Type
from assistant.tools.names import ambiguous


class _Rank(IntEnum):
    """Which reading of a name wins: the first."""

    OWN_TITLE = auto()
    LINKED = auto()
    LINKED_INDIRECTLY = auto()
    PART_OF_OWN_TITLE = auto()
    PART_OF_LINKED = auto()
    PART_OF_LINKED_INDIRECTLY = auto()
    SEARCH = auto()
    WORD_OF_PARENT = auto()


@dataclass(frozen=True)
class _Option:
    rank: tuple[_Rank, int]
    target: Target
    named: Named


def kind_word_of(sentence: Sentence, at: int) -> int | None:
    """Where "supplier" is, in "the supplier Labtessa" or "the Labtessa supplier"."""
    kinds = {named.kind for named in sentence[at].meaning.records}

    def says_kind(phrase: Phrase) -> bool:
        return not kinds.isdisjoint(phrase.meaning.kinds)

    if at + 1 not in sentence.taken and sentence.next_to(at, 1, says_kind):
        return at + 1
    return sentence.beside(at, -1, says_kind)


def bind_kind_words(sentence: Sentence) -> None:
    for at in sentence.free(lambda phrase: phrase.meaning.records):
        if not sentence[at].is_soft and (word := kind_word_of(sentence, at)) is not None:
            kinds = sentence[word].meaning.kinds
            labelled = [named for named in sentence[at].meaning.records if named.kind in kinds]
            if not (is_adjective(sentence[at]) and all(named.fit is Fit.WEAK for named in labelled)):
                sentence.names[at] = labelled
                sentence.echo(word)


def bind_names(sentence: Sentence) -> None:
    for at in sentence.free(lambda phrase: phrase.meaning.records or phrase.meaning.quotation):
        if options := list(_options(sentence, at)):
            _bind(sentence, at, _choose(sentence, at, options))
        elif sentence[at].meaning.quotation and not sentence.subject.is_singular:
            sentence.subject.set("search", sentence[at].text)
            sentence.take(at)


def _choose(sentence: Sentence, at: int, options: list[_Option]) -> _Option:
    """Part of a name may fit a scope, a supplier and an asset alike. The wording decides, or the asker."""
    best = min(options, key=lambda option: option.rank)
    partial = (_Rank.PART_OF_LINKED, _Rank.PART_OF_LINKED_INDIRECTLY)
    rivals = [
        o for o in options if o.target is best.target and o.rank[0] in partial and o.named.kind.name in PROPER
    ]
    if best not in rivals or _path(best.target.kind, best.named.kind) == [best.target.kind.parent]:
        return best
    if sentence.beside(at, -1, has(Role.PLACE)) is not None:
        rivals = [option for option in rivals if option.named.kind.name == "scopes"] or rivals
    said = name_words(sentence[at].text)[:1]
    rivals = [option for option in rivals if name_words(option.named.title)[:1] == said] or rivals
    if len(rivals) > 1:
        sentence.doubt = ambiguous(sentence[at].text, [option.named.title for option in rivals])
    return rivals[0]


def _options(sentence: Sentence, at: int) -> Iterator[_Option]:
    phrase, is_labelled = sentence[at], at in sentence.names
    for preference, target in enumerate(sentence.targets(at)):
        for named in sentence.names.get(at, phrase.meaning.records):
            if phrase.meaning.number is not None and not is_labelled and target.at != at - 1:
                continue
            if named.fit is not Fit.FULL and not is_labelled and _asks_for_rules(sentence, at):
                continue
            if named.kind is target.kind:
                rank = _own_rank(sentence, at, target, named)
            else:
                rank = _link_rank(target.kind, named, is_labelled)
            if rank is not None and not (phrase.is_soft and named.fit is not Fit.FULL):
                yield _Option((rank, preference), target, named)


def _asks_for_rules(sentence: Sentence, at: int) -> bool:
    """In "mesures sur les sauvegardes", a measure is a control and what follows is a topic."""
    marker = sentence.beside(at, -1, lambda phrase: phrase.has(Role.ABOUT) and phrase.text.lower() != "pour")
    return marker is not None and sentence.next_to(marker, -1, has(Role.RULEBOOK))


def _own_rank(sentence: Sentence, at: int, target: Target, named: Named) -> _Rank | None:
    if target.kind.name == "requirements":
        is_topic = sentence.beside(at, -1, has(Role.ABOUT)) is not None and target.at < at
        is_one = named.fit is Fit.FULL or (named.fit is Fit.STRONG and target.is_singular)
        if is_topic or not is_one:
            return None
    if named.fit is Fit.FULL:
        return _Rank.OWN_TITLE
    if target.at == at:
        return _Rank.PART_OF_OWN_TITLE if named.fit is Fit.STRONG else None
    between = sentence.phrases[min(at, target.at) + 1 : max(at, target.at)]
    if any(not phrase.is_soft or phrase.has(Role.RELATIVE, Role.WITH, Role.VERB) for phrase in between):
        return None
    if named.fit is Fit.WEAK and not _is_a_complement(sentence, at, target):
        return None
    return _Rank.PART_OF_OWN_TITLE if target.is_singular else _Rank.SEARCH


def _is_a_complement(sentence: Sentence, at: int, target: Target) -> bool:
    """A common word names a record only as in "the payroll risk" or "le risque de fraude"."""
    is_placed = at == target.at - 1 if sentence.language == "en" else at in (target.at + 1, target.at + 2)
    return is_placed and not is_adjective(sentence[at]) and "order_by" not in target.arguments


def _link_rank(kind: Kind, named: Named, is_labelled: bool) -> _Rank | None:
    if (path := _path(kind, named.kind)) is None:
        return None
    is_parent = path == [kind.parent]
    is_indirect = len(path) > 1 or path == ["scope"] or path[0].startswith("has_")
    if is_labelled or named.fit is Fit.FULL:
        return _Rank.LINKED_INDIRECTLY if is_indirect else _Rank.LINKED
    if named.fit is Fit.STRONG and (named.kind.name in PROPER or is_parent):
        return _Rank.PART_OF_LINKED_INDIRECTLY if is_indirect else _Rank.PART_OF_LINKED
    return _Rank.WORD_OF_PARENT if is_parent and named.kind.name != "frameworks" else None


def _path(source: Kind, target: Kind) -> list[str] | None:
    """The arguments to nest, from one kind to another."""
    if link := link_between(source, target):
        return [link.name]
    if target.name in source.incoming:
        return [f"has_{target.name}", "reference"]
    for first in source.columns_of(Type.LINK):
        if first.name != "scope" and (second := link_between(first.target, target)):
            return [f"{first.name}_where", second.name]
    return None


def _bind(sentence: Sentence, at: int, option: _Option) -> None:
    target, kind = option.target, option.named.kind
    column = link_between(target.kind, kind)
    words = sentence.gather(at, -1, negation=has(Role.NOT), **({"column": naming(column)} if column else {}))
    sentence.take(*words.values())
    suffix = "_not" if "negation" in words else ""

    def of_kind(position: int) -> Named | None:
        return next((named for named in sentence[position].meaning.records if named.kind is kind), None)

    listed = sentence.chain(at, lambda phrase: any(named.kind is kind for named in phrase.meaning.records))
    names = [
        name for each in listed if (named := of_kind(each)) for name in _as_arguments(sentence[each], named)
    ]
    if kind is target.kind:
        _bind_own(sentence, at, option, names, suffix, by_parent="column" in words)
        return
    *nesting, last = _path(target.kind, kind) or []
    if last == "scope" and sentence.says(Role.DIRECT) and len(names) == 1 and not (nesting or suffix):
        target.set("scope_only", names[0])
    elif not nesting:
        target.set(last + suffix, names)
    elif suffix and nesting[0].startswith("has_"):
        target.set(f"lacks_{kind.name}", {last: names})
    else:
        target.set(nesting[0], {last + suffix: names})


def _bind_own(
    sentence: Sentence, at: int, option: _Option, names: list[str], suffix: str, by_parent: bool
) -> None:
    target = option.target
    is_many = not target.is_singular and target.at != at
    is_a_scope = target.kind.name == "scopes"
    if is_many and (by_parent or (is_a_scope and sentence.says(Role.DIRECT))):
        target.set("parent" + suffix, names)
    elif (
        is_a_scope
        and abs(at - target.at) > 1
        and sentence.next_to(target.at, -1, has(Role.WHICH))
        and not is_many
    ):
        target.set("has_scopes", {"reference": names})  # "which scope is Genomics under?"
    elif is_many and is_a_scope and not suffix:
        target.set("scope", names)
        target.set("reference_not", names)
    elif is_many and option.named.fit is not Fit.FULL and target.kind.name not in PROPER and not suffix:
        target.set("search", search_terms([sentence[at]]))
    else:
        target.set("reference" + suffix, names)


def _as_arguments(phrase: Phrase, named: Named) -> list[str]:
    return list(named.references) if len(named.references) <= MOST_NAMED else [phrase.text]
