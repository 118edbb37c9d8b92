"""An order that is spelt out: "sorted by due date", "par niveau décroissant"."""

from assistant.planner.builtin.meaning import Phrase
from assistant.planner.builtin.roles import Role
from assistant.planner.builtin.sentence import Sentence, has
from assistant.register.kinds import Type
from assistant.tools.arguments import is_sortable


def bind_sorting(sentence: Sentence) -> None:
    subject = sentence.subject
    direction = next(sentence.free(has(Role.ASCENDING, Role.DESCENDING)), None)
    for at in sentence.free(lambda phrase: (c := phrase.column_in(subject.kind)) and is_sortable(c)):
        words = sentence.gather(
            at, -1, by=has(Role.BY), sort=has(Role.SORT), way=has(Role.ASCENDING, Role.DESCENDING)
        )
        column = sentence[at].column_in(subject.kind)
        assert column
        is_quantity = column.type in (Type.NUMBER, Type.DATE)
        is_counted = sentence.says(Role.GROUP, Role.COUNT) and column.type is not Type.DATE
        says_sort = "sort" in words or direction is not None or any(map(_only_sorts, sentence.phrases))
        if words and (says_sort or (is_quantity and not is_counted)):
            descends = column.type is Type.NUMBER or column.is_ranked
            if direction is not None:
                descends = sentence[direction].has(Role.DESCENDING)
            subject.set("order_by", f"-{column.name}" if descends else column.name)
            sentence.take(at, direction, *sentence.free(has(Role.SORT)))
    if "order_by" in subject.arguments:
        sentence.take(*sentence.free(has(Role.SORT)))
        agreeing = Role.DESCENDING if subject.arguments["order_by"].startswith("-") else Role.ASCENDING
        sentence.take(*sentence.free(has(agreeing)))


def _only_sorts(phrase: Phrase) -> bool:
    return phrase.has(Role.SORT) and not phrase.is_soft
