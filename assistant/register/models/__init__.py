from assistant.register.models.definitions import ColumnRow, ListRow, ValueRow
from assistant.register.models.people import Person, ScopeLimit, person_renamed
from assistant.register.models.records import Link, Record
from assistant.register.models.revision import Revision, records_changed

__all__ = [
    "ColumnRow",
    "Link",
    "ListRow",
    "Person",
    "Record",
    "Revision",
    "ScopeLimit",
    "ValueRow",
    "person_renamed",
    "records_changed",
]
