"""People with an account, who are known even where they own nothing, and the words that stand for one."""

from collections.abc import Iterator

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.index import Found, Index, Name
from assistant.planner.builtin.items import Val
from assistant.planner.builtin.spelling import is_real_word
from assistant.planner.builtin.tokens import word_of
from assistant.planner.builtin.vocabulary import words_of
from assistant.query import tree
from assistant.query.names import ME
from assistant.register.column_types import PERSON
from assistant.register.models import Person


def people(context: Context, operators: list[Span], passable: list[bool]) -> Iterator[Span]:
    accounts = Index(name for account in context.names.accounts for name in _names(context, account))
    named = (f for f in accounts.find(context.tokens, passable) if not _is_a_plural(context, f))
    found = [(f.start, f.end, f.name.meaning, f.cost) for f in named]
    found += [(span.start, span.end, ME, 0) for span in operators if span.value == "me"]
    pronouns = [at for at in range(len(context.words)) if context.has_at("one_person", at)]
    found += [(at, at + 1, name, 2) for at in pronouns for name in _last_person(context)]
    for start, end, name, cost in found:
        needs_a_verb = context.has_at("speaker", start) and not context.has_at("having", end)
        first = start - context.has_at("honorifics", start - 1)
        for column in (column for list_ in context.readable for column in list_.columns_of(PERSON)):
            doubt = None if needs_a_verb else 0 if column is column.of.role("owner") else 8
            yield Span(first, end, Val(column, (name,), doubt), WORD + cost)


def _is_a_plural(context: Context, found: Found) -> bool:
    """ "Admins" are not the person called admin."""
    is_a_role = len(found.name.words) == 1 and found.name.meaning.islower()
    return is_a_role and context.words[found.end - 1] != word_of(found.name.words[0])


def _names(context: Context, account: Person) -> Iterator[Name]:
    full_name, said = account.name, words_of(account.name)
    if word_of(account.username) in context.words and not is_real_word(account.username):
        yield Name(full_name, words_of(account.username), 3, is_fixed=True)
    yield Name(full_name, said, is_fixed=True)
    for word in said:
        if len(word) > 2 and word_of(word) not in context.lexicon.words:
            yield Name(full_name, (word,), 3, is_fixed=True)


def _last_person(context: Context) -> list[str]:
    """The one person whom the last question named."""
    if not context.previous:
        return []
    keys = {column.key for column in context.catalog[context.previous.list].columns_of(PERSON)}
    tests = (each for each in tree.conjuncts(context.previous.where) if isinstance(each, tree.Among))
    named = [name for test in tests if test.column in keys for name in test.values]
    return named if len(named) == 1 else []
