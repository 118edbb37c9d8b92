"""Which column each heading of a sheet is, from its words and from what stands under it."""

from collections.abc import Callable, Mapping

from assistant.register.exchange import cells, vocabulary
from assistant.register.exchange.headings import Rank, candidates
from assistant.register.exchange.layout import Layout
from assistant.register.exchange.naming import TITLE_LENGTH
from assistant.register.exchange.tables import column_texts
from assistant.register.exchange.vocabulary import is_placeholder, terms
from assistant.register.kinds import Column, Kind, Type

_ROWS_SAMPLED = 500
_WORDS_IN_A_VALUE = 3
_ENOUGH_TO_TELL = 3
"""With this many texts and no date or number among them, it is another column, and not mistyped."""

IsKnown = Callable[[Kind, str], bool]
"""Whether a text names a record of a kind."""


def match_columns(
    layout: Layout, kind: Kind, is_known: IsKnown, chosen: Mapping[str, str] | None = None
) -> dict[str, str]:
    """By heading, its column. `chosen` comes first, and there an empty name keeps a heading as an extra."""
    chosen = chosen or {}
    sample = layout.rows[:_ROWS_SAMPLED]
    texts = {heading: column_texts(sample, position) for position, heading in enumerate(layout.header)}
    options = [
        (rank, name == "reference" and 2 * len(set(texts[heading])) < len(sample), position, name, heading)
        for position, heading in enumerate(layout.header)
        if heading not in chosen
        for name, rank in candidates(kind, heading).items()
        if _is_borne_out(kind.columns[name], rank, heading, texts[heading], is_known)
    ]
    matched = {heading: name for heading, name in chosen.items() if name and heading in texts}
    for *_, name, heading in sorted(options, key=_order):
        if heading not in matched and name not in matched.values():
            matched[heading] = name

    for heading in [heading for heading in layout.header if heading not in chosen]:
        taken, name = set(matched.values()), matched.get(heading, "")
        is_paragraph = any(len(text) > TITLE_LENGTH or "\n" in text for text in texts[heading])
        is_the_kind = candidates(kind, heading).get("title") is Rank.THE_KIND
        if name == "title" and is_the_kind and is_paragraph and "description" not in taken:
            matched[heading] = "description"
        # Beside a framework, "Control ID" is unique only within it.
        if (
            name == "reference"
            and "number" in candidates(kind, heading)
            and {"framework", "number"} & taken == {"framework"}
        ):
            matched[heading] = "number"
        lacks_impact = "likelihood" in taken and "impact" not in taken
        if lacks_impact and vocabulary.mentions(terms(heading), vocabulary.listed("severity")):
            is_residual = "priority" not in candidates(kind, heading)
            if not is_residual and _share(kind.columns["impact"], heading, texts[heading]) >= 0.5:
                matched[heading] = "impact"
    return matched


def _order(option: tuple[Rank, bool, int, str, str]) -> tuple[int, bool, int, bool]:
    rank, repeats, position, name, _heading = option
    if name == "reference" and position == 0 and not repeats:
        rank = min(rank, Rank.LABEL)
    # A key that mostly repeats yields to another, and "Clause" is a number before it is a reference.
    return Rank.SYNONYM if repeats and rank else rank, repeats, position, name != "number"


def _is_borne_out(column: Column, rank: Rank, heading: str, texts: list[str], is_known: IsKnown) -> bool:
    """`Impact` above sentences is no score, and `Department` is a scope only if it names scopes."""
    is_sure = rank <= Rank.OF_THE_KIND
    if rank is Rank.NAME or (column.name in ("scope", "sensitivity") and is_sure):
        return True
    if column.name == "scope":
        return any(is_known(column.target, text) for text in set(texts))
    if not texts:
        return is_sure or column.type is Type.DATE
    if column.type not in cells.TYPED:
        return True
    share = _share(column, heading, texts)
    is_short = all(len(text.split()) <= _WORDS_IN_A_VALUE for text in texts)
    if column.type is not Type.CHOICE and not share and len(texts) >= _ENOUGH_TO_TELL:
        return False
    if column.type is Type.NUMBER:
        # A level in words is a priority.
        return share >= 0.5 or (rank is Rank.LABEL and is_short and column.name != "level")
    return is_sure or share >= 0.5 or (column.name == "status" and share > 0)


def _share(column: Column, heading: str, texts: list[str]) -> float:
    fitting = {text: cells.fits(column, heading, text) for text in set(texts)}
    given = [text for text in texts if fitting[text] or not is_placeholder(text)]
    return sum(fitting[text] for text in given) / len(given) if given else 1
