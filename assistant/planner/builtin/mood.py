"""What a question's first words make of it: one to answer with yes or no, or an order."""

from assistant.planner.builtin.items import Noun, Rec, Val
from assistant.planner.builtin.spans import Spans


def is_yes_or_no(spans: Spans) -> bool:
    context, said = spans.context, spans.context.words
    start = max([0, *(at + 1 for at, word in enumerate(said[:3]) if word in (",", ":"))])
    openers = context.lexicon.cues["yes_or_no"]
    opens_so = any(tuple(said[start : start + len(phrase)]) == phrase for phrase in openers)
    if context.language == "en":
        is_a_request = opens_so and said[start].startswith("any") and "?" not in context.text
        return (opens_so and not is_a_request) or "yes or no" in " ".join(said) or "whether" in said[:4]
    is_inverted = any(
        context.has_at("inverted", at) and context.follows_a_hyphen(at) for at in range(len(said))
    )
    opens_with_a_question_word = context.has_at("things", 0) or any(
        span.start < 2 for span in spans.tagged("count", "when", "where", "who")
    )
    # Only its tone makes a question of "tous les risques ont un plan ?", or its "ou pas".
    is_of_all = any(span.start == start for span in spans.tagged("every")) and context.says("plural_verbs")
    opens_so |= is_of_all and "?" in context.text and not context.says("relatives")
    opens_so |= context.has_at("us", start) and any(span.end == len(said) for span in spans.tagged("or_not"))
    return (opens_so or is_inverted) and not opens_with_a_question_word and not context.says("interrogatives")


def is_an_order(spans: Spans) -> bool:
    """It opens with a verb of change, as in "please close RISK-7", and not with a noun like it."""
    context = spans.context
    at = next((at for at, is_passable in enumerate(spans.passable) if not is_passable), -1)
    before = context.words[:at]
    if not context.has_at("orders", at) or context.has("copulas", before) or context.has("relatives", before):
        return False
    if at and any(span.end == at for span in spans.tagged("which")):  # What mark did she get?
        return False
    here = [span for span in (*spans.operators, *spans.names) if span.start == at]
    is_a_value = any(
        isinstance(span.value, Val) and span.value.values[0].lower() == context.words[at] for span in here
    )
    if is_a_value and any(isinstance(span.value, Noun) and span.start == at + 1 for span in spans.names):
        return False  # draft policies
    edits_the_answer = context.previous and any(span.value in ("also", "except", "whatever") for span in here)
    if edits_the_answer or any(len(span.places) > 1 or isinstance(span.value, Noun) for span in here):
        return False
    objects = [*(span for span in spans.names if isinstance(span.value, Rec)), *spans.tagged("them", "they")]
    has_an_object = spans.passable[at + 1 : at + 2] == [True] or any(s.start == at + 1 for s in objects)
    return has_an_object or not at or context.has_at("politeness", at - 1)
