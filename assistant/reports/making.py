"""An order as a file."""

from collections.abc import Callable
from functools import partial

from django.utils import translation
from django.utils.translation import gettext as _

from assistant.query.errors import Denied, NotUnderstood
from assistant.register.models import Person, Revision
from assistant.reports.excel import as_workbook
from assistant.reports.orders import Order, PackOrder
from assistant.reports.pack import Pack
from assistant.reports.soa import Statement
from assistant.reports.word.document import as_word

_TRIES = 3

OnProgress = Callable[[int, int], None]


def make(person: Person, order: Order, on_progress: OnProgress = lambda done, total: None) -> bytes:
    """All its figures are of one state of the register. Raises NotUnderstood."""
    with translation.override(order.language):
        for _attempt in range(_TRIES):
            revision = Revision.current()
            write = _read(person, order, on_progress)
            if Revision.current() == revision:
                return write()
        raise NotUnderstood(_("The register kept changing while it was read. Try again in a moment."))


def _read(person: Person, order: Order, on_progress: OnProgress) -> Callable[[], bytes]:
    try:
        if isinstance(order, PackOrder):
            return partial(as_word, *Pack(person, order).contents(on_progress))
        statement = Statement(person, order)
        table = statement.table()  # The front tells of the lists that this reads.
        return partial(as_workbook, statement.front(), statement.counts(), statement.notes(), table)
    except Denied:
        raise NotUnderstood(_("This rests on a list that your role does not read.")) from None
