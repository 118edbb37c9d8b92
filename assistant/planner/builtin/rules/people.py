"""Owners: "my risks", "assigned to Priya", "nobody's"."""

from assistant.planner.builtin.meaning import Phrase, Role
from assistant.planner.builtin.sentence import Sentence, Target, Unbindable, has, naming
from assistant.tools.names import ME, ambiguous


def _is_someone(phrase: Phrase) -> bool:
    return bool(phrase.meaning.people) or (phrase.has(Role.ME) and not phrase.is_soft)


def bind_people(sentence: Sentence) -> None:
    for at in sentence.free(_is_someone):
        target = next(t for t in (*sentence.targets(at), sentence.subject) if not t.is_negated)
        if _follows_a_deed(sentence, at, target):
            raise Unbindable
        _echo_owner_words(sentence, target)
        # The denial may come on either side: "not owned by Priya", "that Priya does not own".
        after = sentence.beside(at, 1, has(Role.NOT))
        denies_owning = after is not None and sentence.next_to(after, 1, naming(target.kind.columns["owner"]))
        is_denied = sentence.take_negation(at) or denies_owning
        sentence.take(after if denies_owning else None)
        owners = [_owner(sentence[position]) for position in sentence.chain(at, _is_someone)]
        target.set("owner_not" if is_denied else "owner", list(dict.fromkeys(owners)))

    for at in sentence.free(has(Role.UNOWNED, Role.ANYONE)):
        target = sentence.targets(at)[0]
        _echo_owner_words(sentence, target)
        is_unowned = sentence[at].has(Role.UNOWNED) != sentence.take_negation(at)
        target.add("empty" if is_unowned else "filled", "owner")
        sentence.take(at)


def _follows_a_deed(sentence: Sentence, at: int, target: Target) -> bool:
    """The register says who owns a change, not who approved it."""
    is_agent = sentence.next_to(at, -1, has(Role.BY))
    return is_agent and sentence.next_to(
        at - 1, -1, lambda p: target.kind.columns.get("status") in p.values_in(target.kind)
    )


def _echo_owner_words(sentence: Sentence, target: Target) -> None:
    words = sentence.free(naming(target.kind.columns["owner"]))
    sentence.echo(*(at for at in words if not sentence.next_to(at, -1, has(Role.BY, Role.WHO))))


def _owner(phrase: Phrase) -> str:
    people = phrase.meaning.people
    if len(people) > 1:
        raise ambiguous(phrase.text, people)
    return people[0] if people else ME
