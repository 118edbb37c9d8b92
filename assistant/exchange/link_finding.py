"""Which columns hold another list's references, whichever file came first."""

from collections.abc import Collection, Iterator, Sequence

from assistant.exchange.inference import CODE
from assistant.exchange.naming import subject_of
from assistant.exchange.vocabulary import kind_phrases, listed, mentions, terms
from assistant.register.access import may_read
from assistant.register.catalog import BUILT_IN
from assistant.register.column_types import CHOICE, CHOICES, LINK, NUMBER, TEXT, parts_of
from assistant.register.linking import Directory
from assistant.register.lists import Column, List
from assistant.register.meanings import is_placeholder
from assistant.register.models import Record
from assistant.register.retyping import change_type, link_waiting
from assistant.register.storage import typed_cell
from assistant.register.text import value_key
from assistant.register.writing import Writer

LINKABLE = (TEXT, CHOICE, CHOICES, NUMBER)
_SAMPLE = 200
_KEY_COLUMNS = 3


def find_target(
    directory: Directory,
    source: List,
    heading: str,
    cells: Sequence[str],
    among: Collection[List],
    is_wanted: bool = False,
) -> tuple[str, str] | None:
    """The list that the cells name records of, and its column that they do it by."""
    parts = {part for text in cells[:_SAMPLE] for part in parts_of(text) if not is_placeholder(part)}
    best: tuple[float, str, str] | None = None
    for target in among if parts else ():
        for key, share in _shares(directory, source, heading, parts, target, is_wanted):
            score = share + _names(heading, target)
            if share >= 0.5 and (not best or score > best[0]):
                best = (score, target.name, key)
    return best and best[1:]


def _shares(
    directory: Directory, source: List, heading: str, parts: set[str], target: List, is_wanted: bool
) -> Iterator[tuple[str, float]]:
    """A code proves a link. A number or a name may be in both by chance, so the heading must agree."""

    def share(key: str, by_title: bool = True) -> float:
        found = ((part, directory.of(target, key).find(part)) for part in parts)
        named = [p for p, entry in found if entry and (by_title or value_key(p) != value_key(entry.title))]
        return len(named) / len(parts)

    if not may_read(directory.person, target) or target.name == "scopes":
        return
    are_codes = all(CODE.fullmatch(part) and any(map(str.isalpha, part)) for part in parts)
    is_named = (is_wanted or _names(heading, target)) and target is not source
    if are_codes:
        yield "", share("", by_title=False)
    elif is_named or (target is not source and _is_key_heading(heading, target.columns["reference"])):
        yield "", share("")
    if target is source or _is_about_itself(heading, source):
        return
    for column in [c for c in target.shown if not c.declared and c.type in LINKABLE][:_KEY_COLUMNS]:
        if _is_key(column) and (is_named or _is_key_heading(heading, column)):
            keys = [entry.key for entry in directory.of(target, column.key).by_id.values()]
            if len(set(keys)) == len(keys) and column.key != target.roles.get("title"):
                yield column.key, share(column.key) - 0.01


def _is_about_itself(heading: str, list_: List) -> bool:
    """Among templates, `Template ID` is, and `Template type code` is not."""
    about = {word for word in terms(heading) if (word,) not in listed("keys", "own")}
    return _names(heading, list_) and (bool(list_.kind) or about <= _nouns(list_))


def _is_key(column: Column) -> bool:
    rest = {word for word in terms(column.heading) if (word,) not in listed("keys", "own")}
    return all(any(word[:4] == name[:4] for name in _nouns(column.of)) for word in rest)


def _is_key_heading(heading: str, column: Column) -> bool:
    """The same in both lists, and more than `ID`."""
    said = terms(heading)
    return said == terms(column.heading) and 0 < mentions(said, listed("keys", "own")) < len(said)


def _nouns(list_: List) -> set[str]:
    key = subject_of(list_.columns["reference"].heading)
    return {*subject_of(list_.title), *(word for word in key if (word,) not in listed("keys", "own"))}


def _names(heading: str, list_: List) -> bool:
    said = tuple(word for word in terms(heading) if (word,) not in listed("keys", "own"))
    if list_.kind:
        return bool(mentions(said, kind_phrases(BUILT_IN[list_.name])))
    nouns = subject_of(list_.title)
    is_junction = len(nouns) > 1 and any(
        set(subject_of(o.title)) < set(nouns) and o.title for o in list_.catalog.values()
    )
    return bool(set(said) & _nouns(list_)) and not (is_junction and not set(nouns) <= set(said))


def link_up(writer: Writer, changed: Collection[List]) -> None:
    """Links the columns that turn out to name records of these lists, and the cells that waited for them."""
    for list_ in list(writer.catalog.values()):
        for column in list(list_.columns.values()):
            if column.is_link and column.values and column.linked in changed:
                link_waiting(writer, column)
            elif _may_become_a_link(column):
                found = find_target(writer.directory, list_, column.heading, _sample(writer, column), changed)
                if found:
                    change_type(writer, column, LINK, *found)


def _may_become_a_link(column: Column) -> bool:
    is_free = not (column.declared or column.is_type_chosen or column.key in column.of.roles.values())
    if not is_free or column.type not in LINKABLE:
        return False
    return not any(link.target_key == column.key for link in column.of.incoming)


def _sample(writer: Writer, column: Column) -> list[str]:
    if column.values and column.type.has_values:
        return [value.text for value in column.values.values()]
    planned = (r.cells.get(column.key) for r in writer.records.values() if r.list == column.of.name)
    stored = Record.objects.filter(list=column.of.name).order_by().values_list(typed_cell(column), flat=True)
    return [text for text in (*stored[:_SAMPLE], *planned) if text]
