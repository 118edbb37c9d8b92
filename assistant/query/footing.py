"""What an answer rests on: the lists and columns that it uses, and whether they hold anything."""

from collections.abc import Iterator

from django.db.models import Q
from django.db.models.lookups import IsNull
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from assistant.query import tree
from assistant.query.compile import Compiler
from assistant.query.errors import NotUnderstood
from assistant.query.paths import hop_named
from assistant.query.states import meaning_of
from assistant.register.access import visible
from assistant.register.lists import Column, List
from assistant.register.storage import stored_value, typed_cell


def uses(list_: List, node: tree.Node | None) -> Iterator[tuple[List, tree.Node]]:
    """Each node with the list that it is about, those that a state stands for included."""
    if node is None:
        return
    yield list_, node
    match node:
        case tree.Is(state):
            yield from uses(list_, meaning_of(list_, state))
            return
        case tree.Changed("closed" | "reopened"):
            yield from uses(list_, tree.Is("finished"))
        case tree.About(_, like) if like:
            yield list_.catalog[like], tree.Query(like)
        case tree.Field(key, (first, *rest)):
            yield from uses(hop_named(list_, first).to, tree.Field(key, tuple(rest)))
        case tree.Linked(str(name)) | tree.Aggregate(over=str(name)):
            list_ = hop_named(list_, name).to
            yield list_, tree.Query(list_.name)
    for child in tree.children(node):
        yield from uses(list_, child)


def columns_used(list_: List, query: tree.Node | None) -> list[Column]:
    found = []
    for of, node in uses(list_, query):
        match node:
            case tree.Field(key, ()) | tree.Among(key) | tree.Starts(key) | tree.Empty(key):
                found.append(of.columns[key])
            case tree.Changed(column=str(key)) | tree.Was(key):
                found.append(of.columns[key])
            case tree.Field(_, (name, *_)) | tree.Linked(str(name)) | tree.Aggregate(over=str(name)):
                found.append(hop_named(of, name).link)
            case tree.Query():
                found += [of.columns[key] for key in node.show]
    return list(dict.fromkeys(found))


def lists_used(list_: List, query: tree.Query) -> list[List]:
    linked = (column.linked for column in columns_used(list_, query) if column.is_link)
    return list(dict.fromkeys([*(of for of, _node in uses(list_, query)), *linked]))


def check_data(compiler: Compiler, list_: List, query: tree.Query) -> None:
    """Raises NotUnderstood if a list or a column has no value that the asker sees: "none" would mislead."""
    for each in dict.fromkeys(of for of, _node in uses(list_, query)):
        if not visible(compiler.person, each, with_removed=True).exists():
            raise NotUnderstood(
                _("There are no {kinds} that you can see.").format(kinds=each.plural), [each.plural]
            )
    for column in columns_used(list_, query):
        if _may_be_empty(column, query):
            continue
        if not compiler.matching(column.of, None).filter(compiler.is_filled(column)).exists():
            message = _("None of the {kinds} that you can see has a value for “{column}”.")
            raise NotUnderstood(message.format(kinds=column.of.plural, column=column.label), [column.label])


def _may_be_empty(column: Column, query: tree.Query) -> bool:
    """A record can be overdue with no status, and a closing date is rightly empty while all are open."""
    if column is not column.of.role("status"):
        return column is column.of.role("closed")
    written = list(tree.walk(query))
    is_named = any(getattr(node, "column", "") == column.key for node in written)
    is_named |= any(getattr(node, "how", "") in ("closed", "reopened") for node in written)
    return not (is_named or tree.Is("open") in written or tree.Is("finished") in written)


def caveats(compiler: Compiler, list_: List, query: tree.Query) -> Iterator[str]:
    """The cells that could not be read, and the records that a negation takes in for want of a value."""
    for column in (each for each in columns_used(list_, query) if each.has_strays):
        is_stray = Q(IsNull(stored_value(column), True)) & Q(IsNull(typed_cell(column), False))
        if count := compiler.matching(column.of, None).filter(is_stray).count():
            notice = ngettext(
                "{count} cell of “{column}” could not be read, and counts as empty.",
                "{count} cells of “{column}” could not be read, and count as empty.",
                count,
            )
            yield notice.format(count=count, column=column.label)
    for column in _negated_columns(list_, query.where):
        is_empty = compiler.condition(list_, tree.Empty(column.key))
        if count := compiler.records(list_, query).filter(is_empty).count():
            notice = ngettext(
                "This includes {count} record with no “{column}”.",
                "This includes {count} records with no “{column}”.",
                count,
            )
            yield notice.format(count=count, column=column.label)


def _negated_columns(list_: List, where: tree.Condition | None) -> list[Column]:
    keys = []
    for negated in (each.of for each in tree.conjuncts(where) if isinstance(each, tree.Not)):
        for leaf in tree.leaves(negated):
            match leaf:
                case tree.Among(key) | tree.Starts(key) | tree.Compare(tree.Field(key, ())):
                    keys.append(key)
    return [list_.columns[key] for key in dict.fromkeys(keys)]
