"""How far each framework is met."""

from collections.abc import Iterator

from django.utils.translation import gettext as _

from assistant.query import tree
from assistant.query.errors import NotUnderstood
from assistant.query.results import Figure
from assistant.register.formats import format_number
from assistant.register.lists import List
from assistant.reports.blocks import Bars, Block, Entry, Note, Series, Table
from assistant.reports.exhibits import MOST_BARS, by_status, shortened
from assistant.reports.reader import Reader
from assistant.tools.compliance import compliance_rate


def rate_in_words(rate: Figure) -> str:
    return f"{rate.text} ({rate.base})" if rate.base else "–"


def rate_definition() -> str:
    return _("The compliance rate counts compliant requirements, out of all but those that do not apply.")


def by_framework(reader: Reader, requirements: List) -> Iterator[Block]:
    by = (tree.Field("framework"), tree.Field("status"))
    try:
        frameworks = reader.result(
            tree.Query(requirements.name, None, by, (compliance_rate(requirements),))
        ).groups
    except NotUnderstood:
        yield from by_status(reader, requirements)
        return
    yield Table(
        _("Compliance by framework"),
        [_("Ref."), _("Framework"), _("Requirements"), _("Compliance rate")],
        [
            [
                *map(
                    Entry,
                    (each.value or "", each.label, format_number(each.count), rate_in_words(each.figures[0])),
                )
            ]
            for each in frameworks
        ],
        frozenset({2, 3}),
    )
    yield Note(rate_definition())
    statuses = reader.result(tree.Query(requirements.name, by=by[1:])).groups
    if len(frameworks) <= MOST_BARS:
        counts = [{group.value: group.count for group in each.groups} for each in frameworks]
        series = [Series(s.label, [each.get(s.value, 0) for each in counts], s.tone) for s in statuses]
        yield Bars(_("Requirements by status"), [shortened(each.label) for each in frameworks], series)
