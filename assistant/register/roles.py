"""The seven roles and what each may do."""

from functools import cache

from django.db import models
from django.utils.translation import gettext_lazy as _

from assistant.register.kinds import KINDS

EDIT_RECORDS = "register.record.write"
MANAGE_LISTS = "register.list.manage"
MANAGE_PEOPLE = "system.people.write"
READ_FEEDBACK = "system.assistant_feedback.read"
READ_CONFIG = "system.config.read"
UPDATE_CONFIG = "system.config.update"
ASSIST = "ai:assist"


class Role(models.TextChoices):
    ADMIN = "admin", _("Administrator")
    CISO = "ciso", _("CISO")
    AUDITOR = "auditor", _("Auditor")
    CONTRIBUTOR = "contributor", _("Contributor")
    VIEWER = "viewer", _("Viewer")
    CODING = "coding", _("Coding")
    OPERATOR = "operator", _("Operator")


READ_EVERYTHING = (Role.CISO.value, Role.AUDITOR.value)
"""With administrators. They read a new own list."""


def grants(role: str, permission: str) -> bool:
    return role == Role.ADMIN or permission in _permissions().get(role, ())


@cache
def _permissions() -> dict[str, set[str]]:
    read_all = {kind.permission for kind in KINDS.values()}
    read_frameworks = {KINDS["frameworks"].permission, KINDS["requirements"].permission}
    return {
        Role.CISO: read_all | {EDIT_RECORDS, READ_FEEDBACK, READ_CONFIG},
        Role.AUDITOR: read_all | {READ_FEEDBACK},
        Role.CONTRIBUTOR: read_all - {KINDS["management_reviews"].permission},
        Role.VIEWER: read_frameworks,
        Role.CODING: read_frameworks | {ASSIST},
        Role.OPERATOR: {READ_CONFIG, UPDATE_CONFIG},
    }
