from django.utils.translation import gettext as _

from assistant.broker import BULK
from assistant.jobs.models import Heartbeat


def for_a_bulk_worker() -> str:
    """What a page says of an import or a document that no worker has taken yet."""
    if Heartbeat.census()[BULK]:
        return _("Waiting for a worker…")
    return _("Waiting, but no worker is running for imports and documents. Tell your administrator.")
