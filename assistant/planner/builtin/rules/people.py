"""Owners: "my risks", "assigned to Priya", "nobody's"."""

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has, naming
from assistant.tools.names import ME, ambiguous


def _is_someone(phrase: Phrase) -> bool:
    return bool(phrase.meaning.people) or (phrase.has(Role.ME) and not phrase.is_soft)


def bind_people(sentence: Sentence) -> None:
    for at in sentence.free(_is_someone):
        target = next(t for t in (*sentence.targets(at), sentence.subject) if not t.is_negated)
        if _follows_a_deed(sentence, at, target):
            raise Unbindable
        if not sentence[at].has(Role.SPEAKER) or _speaker_owns(sentence, at, target):
            _bind_owners(sentence, at, target)
        elif any(
            sentence.beside(at, step, has(Role.FILLER)) is not None for step in (-1, 1)
        ) or _ends_a_request(sentence, at):
            sentence.take(at)  # "the risks that I can see"

    for at in sentence.free(has(Role.UNOWNED, Role.ANYONE)):
        target = sentence.targets(at)[0]
        if sentence[at].has(Role.ANYONE) and not _speaks_of_owning(sentence, target):
            continue
        _echo_owner_words(sentence, at, target)
        is_unowned = sentence[at].has(Role.UNOWNED) != sentence.take_negation(at)
        target.add("empty" if is_unowned else "filled", "owner")
        sentence.take(at)


def _bind_owners(sentence: Sentence, at: int, target: Target) -> None:
    _echo_owner_words(sentence, at, target)
    # The denial may come on either side: "not owned by Priya", "that Priya does not own".
    after = sentence.beside(at, 1, has(Role.NOT))
    denies_owning = after is not None and sentence.next_to(after, 1, naming(target.kind.columns["owner"]))
    is_denied = sentence.take_negation(at) or denies_owning
    sentence.take(after if denies_owning else None)
    owners = []
    for phrase in (sentence[position] for position in sentence.chain(at, _is_someone)):
        if len(phrase.meaning.people) > 1:
            sentence.doubt = ambiguous(phrase.text, phrase.meaning.people)
        owners.append(next(iter(phrase.meaning.people), ME))
    target.set("owner_not" if is_denied else "owner", list(dict.fromkeys(owners)))


def _speaker_owns(sentence: Sentence, at: int, target: Target) -> bool:
    has_it = any(sentence.next_to(at, step, has(Role.WITH)) for step in (-1, 1))
    return has_it or _speaks_of_owning(sentence, target)


def _ends_a_request(sentence: Sentence, at: int) -> bool:
    """As in "break the risks down for me". But "any risks for me?" may ask for one's own."""
    return at == len(sentence.phrases) - 1 and sentence[0].has(Role.GROUP, Role.COUNT, Role.SORT)


def _speaks_of_owning(sentence: Sentence, target: Target) -> bool:
    return any(map(naming(target.kind.columns["owner"]), sentence.phrases))


def _follows_a_deed(sentence: Sentence, at: int, target: Target) -> bool:
    """The register says who owns a change, not who approved it."""

    def is_a_deed(phrase: Phrase) -> bool:
        is_a_status = target.kind.columns.get("status") in phrase.values_in(target.kind)
        return is_a_status or (phrase.has(Role.FILLER) and not phrase.has(Role.OWNS))

    return sentence.next_to(at, -1, has(Role.BY)) and sentence.next_to(at - 1, -1, is_a_deed)


def _echo_owner_words(sentence: Sentence, person: int, target: Target) -> None:
    for at in sentence.free(naming(target.kind.columns["owner"])):
        is_asked = sentence.next_to(at, -1, has(Role.BY, Role.WHO)) and abs(at - person) > 2
        if not is_asked and target in sentence.targets(at):
            sentence.echo(at)
