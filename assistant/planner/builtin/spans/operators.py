"""The runs of words that the lexicon knows."""

from collections.abc import Iterator

from assistant.planner.builtin.context import Context
from assistant.planner.builtin.grammar import WORD, Span
from assistant.planner.builtin.lexicon import GLUE, PARTICIPLES

_FRENCH_NEGATION_REACH = 6
_NOT_CODES = ("OK", "STP", "SVP")

Tagged = tuple[int, int, str]


def operators(context: Context) -> list[Span]:
    found = [
        (start, end, tag)
        for start, end, tags in context.lexicon.phrases(context.words)
        for tag in sorted(tags)
    ]
    for at, tag in _settled(context):
        rivals = [(at, at + 1), *([(at, at + 2)] if tag == "expired" else [])]
        found = [*(each for each in found if each[:2] not in rivals), (at, at + 1, tag)]
    small = {(start, end) for start, end, tag in found if tag == GLUE}
    spans = [Span(start, end, tag, 0 if (start, end) in small else WORD) for start, end, tag in found]
    return [span for span in spans if not _is_overruled(context, span, spans)]


def _settled(context: Context) -> Iterator[tuple[int, str]]:
    """The words that their place gives one meaning."""
    said = context.words
    if said and "where" in context.lexicon.tags.get((said[0],), ()):  # It asks for a place.
        yield 0, "where"
    for at, word in enumerate(said):
        if word == "me" and not context.has_at("before_me", at - 1):  # Make me a table.
            yield at, GLUE
        if said[at : at + 2] == ["open", "the"] and context.lexicon.small.issuperset(said[:at]):
            yield at, GLUE
        if word == "last" and at == len(said) - 1 and said[:2] == ["how", "long"]:
            yield at, GLUE
        if word == "will" and said[:at] in (["what"], ["how", "much"]) and "cost" in said:
            yield at, GLUE
        if word == "m" and said[at - 1 : at] and said[at - 1][0].isdigit():
            yield at, "million"
        if word in ("run", "ran") and said[at + 1 : at + 2] == ["out"] and _is_past(context, at):
            yield at, "expired"
            yield at + 1, GLUE
    for at, word in enumerate(said) if context.language == "fr" else ():
        if word == "moi" and context.follows_a_hyphen(at):
            yield at, GLUE
        if word == "jamais" and "plus" in said[max(at - 3, 0) : at] and not {"ne", "n"} & set(said[:at]):
            yield at, GLUE  # la plus haute jamais relevée
        if word == "personne" and said[at - 1] in ("par", "a") and {"ne", "n"} & set(said[:at]):
            yield at, "empty"
        if word == "personne" and said[at + 1 : at + 2] in (["ne"], ["n"]):
            yield at, "untold"  # nobody
        if word == "toujours" and _asks_of_the_past(context, at):
            yield at, "every"
        if word == "soit" and said.count(word) == 1 and {"que", "qu", "qui"} & set(said[:at]):
            yield at, GLUE
        if word in ("ne", "n"):  # "Ne … plus" is a negation, and "ne … que" is "only".
            reach = range(at + 1, min(at + _FRENCH_NEGATION_REACH, len(said)))
            half = next((p for p in reach if context.has_at("negations", p) or said[p] in ("que", "qu")), at)
            if said[half] in ("plus", "que", "qu"):
                yield half, "not" if said[half] == "plus" else "only"


def _asks_of_the_past(context: Context, at: int) -> bool:
    """ "Ont-elles toujours entraîné…" means always, where "ont-elles toujours un plan" means still."""
    is_inverted = at > 1 and context.follows_a_hyphen(at - 1) and {"a", "ont"} & set(context.words[:at])
    return bool(is_inverted) and any(t.text.endswith(PARTICIPLES) for t in context.tokens[at + 1 : at + 2])


def _is_past(context: Context, at: int) -> bool:
    """ "Has run out", and not "has to run out in May"."""
    said = context.words
    has_a_time = any(map(str.isdigit, "".join(said[at:]))) or context.has(
        "prepositions", said[at + 2 : at + 3]
    )
    return context.has("perfect", said[:at]) and said[at - 1] != "to" and not has_a_time


def _is_overruled(context: Context, span: Span, others: list[Span]) -> bool:
    token = context.tokens[span.start]
    if token.quote:
        return True
    is_a_code = len(token.text) > 1 and token.text.isupper() and token.text not in _NOT_CODES  # IT, US
    if is_a_code and span.value in (GLUE, "they") and len(span.places) == 1 and not context.text.isupper():
        return True
    if span.value == "except" and context.has_at("us", span.start - 1):  # How many did we lose?
        return True
    outer = [other for other in others if span.is_inside(other)]
    around, begun = {each.value for each in outer}, {each.value for each in outer if each.start == span.start}
    return (
        (GLUE in around and span.value not in (GLUE, "request", "asked_by", "only"))
        or "untold" in around
        # Word by word, "yet to be" and "toujours été" could be passed over, and their meaning with them.
        or (not begun.isdisjoint(("not", "every")) and span.value in (GLUE, "and"))
        or ("also" in around and span.value in ("every", "each", GLUE) and bool(context.previous))
        or (not around.isdisjoint(("above", "below")) and span.value in ("highest", "lowest"))
        or (not around.isdisjoint(("at_least", "at_most")) and span.value in ("most", "fewest"))
        or ("since" in around and span.value == "earliest")
        or ("not" in around and span.value == "empty" and span.end < len(context.words))
        or ("nearing" in around and span.value == "soonest")
        or ("instead" in around and span.value == "about" and bool(context.previous))
    )
