"""Other kinds that the subject is narrowed through: "risks with no open treatment plan"."""

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, Target, has, is_plural
from assistant.register.kinds import Column, Kind, Type

_LINKING = (Role.RELATIVE, Role.PREPOSITION, Role.WITH, Role.WITHOUT)


def link_between(source: Kind, target: Kind) -> Column | None:
    return next((link for link in source.columns_of(Type.LINK)[::-1] if link.target is target), None)


def bind_linked_kinds(sentence: Sentence) -> None:
    subject = sentence.subject
    for at in sentence.free(lambda phrase: phrase.meaning.kinds):
        phrase = sentence[at]
        described = (target.kind for target in (subject, *sentence.linked[-1:]))
        if any(_is_part_of(phrase, kind) for kind in described) or _is_a_grouping(sentence, at):
            continue
        if subject.kind in phrase.meaning.kinds:
            sentence.echo(at)
        elif _can_narrow(sentence, at):
            pairs = (
                (host, kind) for host in (subject, *sentence.linked[::-1]) for kind in phrase.meaning.kinds
            )
            for host, kind in pairs:
                if link_between(host.kind, kind) or kind.name in host.kind.incoming:
                    is_singular = not is_plural(phrase, sentence.language)
                    sentence.linked.append(Target(kind, at, is_singular, host, _take_denial(sentence, at)))
                    sentence.take(at)
                    break


def _is_part_of(phrase: Phrase, kind: Kind) -> bool:
    """A "decision" is a kind of record, but also a column of risks."""
    return bool(phrase.values_in(kind)) or any(column.kind is kind for column in phrase.meaning.columns)


def _is_a_grouping(sentence: Sentence, at: int) -> bool:
    is_last = at == len(sentence.phrases) - 1
    return sentence.next_to(at, -1, has(Role.BY)) and (
        is_last or not is_plural(sentence[at], sentence.language)
    )


def _can_narrow(sentence: Sentence, at: int) -> bool:
    before, subject = sentence.phrases[:at], sentence.subject
    if at < subject.at:
        between = sentence.phrases[at + 1 : subject.at]
        is_fronted = any(p.has(Role.PREPOSITION) for p in before) and any(p.has(Role.COMMA) for p in between)
        return is_fronted or all(phrase.has(Role.ARTICLE) for phrase in between)
    if at == subject.at + 1 and sentence.language == "fr":
        return True  # "mesures indicateurs"
    # In "risks and suppliers" the second kind is a second question.
    joints = (p for p in reversed(before) if p.has(Role.AND, Role.OR, Role.NOT, *_LINKING))
    joint = next(joints, None)
    if joint is None or joint.has(Role.NOT, *_LINKING):
        return joint is not None
    # But "with a plan and an acceptance" is one, and so is "without a plan or an acceptance".
    return bool(sentence.linked) and joint.has(Role.OR) == sentence.linked[-1].is_negated


def _take_denial(sentence: Sentence, at: int) -> bool:
    """In "with no open plan" the plan is denied. In "with non-critical plans" it is not."""
    past_a_joint = False
    for position in reversed(range(at)):
        phrase = sentence[position]
        if position in sentence.taken:
            break
        is_attached = past_a_joint or position == at - 1 or sentence[position + 1].is_soft
        carries_on = phrase.has(Role.OR) and any(target.is_negated for target in sentence.linked[-1:])
        if carries_on or phrase.has(Role.WITHOUT) or (phrase.has(Role.NOT) and is_attached):
            sentence.take(position)
            return True
        if phrase.has(Role.AND, Role.COMMA) or (past_a_joint and not phrase.is_soft):
            break
        past_a_joint |= phrase.has(Role.PREPOSITION, Role.WITH, Role.VERB)
    return False
