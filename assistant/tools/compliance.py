"""How far each framework is met."""

from dataclasses import replace

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.results import Fact, Figure, Result
from assistant.query.run import run
from assistant.query.selection import Selection
from assistant.register.formats import format_percent
from assistant.register.lists import List
from assistant.register.models import Person
from assistant.tools.applicability import not_ruled_out, with_status

RATE = "compliance_rate"


def compliance_rate(requirements: List) -> tree.Share:
    """Compliant requirements, out of all but those that do not apply."""
    applies = tree.all_of(tree.Not(with_status(requirements, "not_applicable")), not_ruled_out(requirements))
    return tree.Share(with_status(requirements, "compliant"), applies)


def add_rates(person: Person, requirements: List, result: Result) -> None:
    """To a result of frameworks. One framework alone also gets its requirements by status."""
    for card in result.records:
        query = tree.Query(
            requirements.name, tree.Among("framework", (card.reference,)), (tree.Field("status"),)
        )
        statuses = run(Selection(person, query, is_lenient=True), 0)
        counted = statuses
        if applies := not_ruled_out(requirements):
            counted = run(
                Selection(person, replace(query, where=tree.all_of(query.where, applies)), is_lenient=True), 0
            )
        meanings = {value.text: value.meaning for value in requirements.columns["status"].values.values()}
        counts = [(meanings.get(group.value or "") or group.value, group.count) for group in counted.groups]
        applicable = sum(count for meaning, count in counts if meaning != "not_applicable")
        card.facts.append(
            _rate(sum(count for meaning, count in counts if meaning == "compliant"), applicable)
        )
        result.phi |= statuses.phi
        if result.total == 1:
            rate = card.facts[-1]
            result.groups, result.figures = (
                statuses.groups,
                [Figure(label=rate.label, value=rate.value, text=rate.text)],
            )


def _rate(compliant: int, applicable: int) -> Fact:
    label = _("Compliance rate")
    if not applicable:
        return Fact(name=RATE, label=label, value=None, text=_("no applicable requirement"))
    rate = round(100 * compliant / applicable, 1)
    text = _("{rate} ({compliant} of {applicable})").format(
        rate=format_percent(rate), compliant=compliant, applicable=applicable
    )
    return Fact(name=RATE, label=label, value=rate, text=text)
