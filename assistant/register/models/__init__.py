from assistant.register.models.base import Record, Revision, records_changed
from assistant.register.models.people import Person, ScopeLimit
from assistant.register.models.records import Framework, Requirement, Risk, Scope

__all__ = [
    "Framework",
    "Person",
    "Record",
    "Requirement",
    "Revision",
    "Risk",
    "Scope",
    "ScopeLimit",
    "records_changed",
]
