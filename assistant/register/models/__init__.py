from assistant.register.models.definitions import ColumnRow, ListRow, ValueRow
from assistant.register.models.history import Action, Means, PastLink, PastRecord, Version, Write
from assistant.register.models.people import Person, ScopeLimit, person_renamed
from assistant.register.models.records import Link, Record
from assistant.register.models.revision import Revision, records_changed, records_erased

__all__ = [
    "Action",
    "ColumnRow",
    "Link",
    "ListRow",
    "Means",
    "PastLink",
    "PastRecord",
    "Person",
    "Record",
    "Revision",
    "ScopeLimit",
    "ValueRow",
    "Version",
    "Write",
    "person_renamed",
    "records_changed",
    "records_erased",
]
