"""A table of people as accounts. It writes as it reads, so it runs inside a transaction."""

import csv
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _
from django.utils.translation import override

from assistant.exchange.report import Report
from assistant.exchange.tables import Table
from assistant.register.linking import Listing
from assistant.register.mail_addresses import is_a_mail_address
from assistant.register.models import Person
from assistant.register.roles import MANAGE_PEOPLE, Role
from assistant.register.text import name_key
from assistant.register.words import LANGUAGES
from assistant.register.writing import Writer

COLUMNS = ("username", "name", "role", "scopes", "active", "email")
EVERY_SCOPE = "*"
_ANSWERS = dict.fromkeys(("yes", "true", "1", "oui", "vrai"), True) | dict.fromkeys(
    ("no", "false", "0", "non", "faux"), False
)


@dataclass
class _Account:
    table: Table
    row: int
    cells: dict[str, str]
    person: Person
    is_new: bool
    is_changed: bool = False


class Accounts:
    def __init__(self, tables: list[Table], importer: Person, report: Report):
        self.importer, self.report = importer, report
        self.accounts: dict[str, _Account] = {}
        administrators = Person.objects.filter(role=Role.ADMIN, is_active=True)
        before = set(administrators.values_list("username", flat=True))
        for table in tables:
            if importer.has_perm(MANAGE_PEOPLE) and importer.reach is None:
                self._read(table)
            else:
                report.errors.append(table.problem(_("Only an administrator of every scope imports people.")))
        if before and not administrators.exists():
            last = next(account for account in self.accounts.values() if account.person.username in before)
            self._refuse(last, "role", _("There must always be an administrator who can sign in."))

    def limit(self, scopes: Listing) -> None:
        """Once the import's own scopes are known. Foreign keys are checked only at commit."""
        for account in self.accounts.values():
            if account.person.pk and "scopes" in account.cells:
                self._limit(account, scopes)
            self.report.count(account.is_new, account.is_changed)
        changed = [
            name for name, account in self.accounts.items() if account.is_changed and not account.is_new
        ]
        if changed:
            self.report.notes.append(
                _("Existing accounts that change: {names}.").format(names=", ".join(changed))
            )

    def _refuse(self, account: _Account, column: str, message: str) -> None:
        value = account.cells.get(column, "")
        self.report.errors.append(account.table.problem(message, account.row, column, value))

    def _read(self, table: Table) -> None:
        for name in (name for name in table.header if name not in COLUMNS and table.texts(name)):
            # It may be the scopes under another heading, and without them people would see everything.
            if "scopes" not in table.header:
                message = _("People have only these columns: {columns}.").format(columns=", ".join(COLUMNS))
                self.report.errors.append(table.problem(message, column=name))
            self.report.notes.append(table.note(_("Not imported: people have no extra columns."), name))
        for row, texts in table.rows:
            cells = dict(zip(table.header, map(str, texts), strict=False))
            username = Person.normalize_username(cells.get("username", ""))
            person = Person.objects.named(username) or Person(username=username)
            person.changed_by = self.importer.username
            account = _Account(table, row, cells, person, is_new=person.pk is None)
            if username and (first := self.accounts.setdefault(person.username, account)) is not account:
                rows = {"first": first.row, "second": row}
                self._refuse(
                    account, "username", _("Row {first} and row {second} both have it.").format(**rows)
                )
            else:
                self._save(account)

    def _save(self, account: _Account) -> None:
        person, cells = account.person, account.cells
        active = _ANSWERS.get(name_key(cells["active"])) if cells.get("active") else person.is_active
        if active is None:
            return self._refuse(account, "active", _("Expected yes or no."))
        if cells.get("email") and not is_a_mail_address(cells["email"]):
            return self._refuse(account, "email", _("Expected one mail address."))
        given = {
            "name": cells.get("name", person.name),
            "role": _role(cells.get("role", person.role)),
            "is_active": active,
            "email": cells.get("email") or person.email,
        }
        account.is_changed = any(getattr(person, name) != value for name, value in given.items())
        vars(person).update(given)
        try:
            person.clean_fields(exclude=["password"])
        except ValidationError as error:
            for name, messages in error.message_dict.items():
                roles = _("Expected one of: {values}.").format(values=", ".join(Role.values))
                self._refuse(account, name, roles if name == "role" else " ".join(messages))
        else:
            if account.is_changed:
                person.save()
        return None

    def _limit(self, account: _Account, scopes: Listing) -> None:
        person, text = account.person, account.cells["scopes"]
        stored = set(person.scopes.through.objects.filter(person=person).values_list("scope_id", flat=True))
        names = [] if text == EVERY_SCOPE else [text] if scopes.find(text) else split_list(text)
        entries = [scopes.find(name) for name in names]
        wanted = {entry.pk for entry in entries if entry}
        if None in entries or (text and not names and text != EVERY_SCOPE):
            self._refuse(account, "scopes", _("Expected references of scopes, separated by semicolons."))
        elif stored and not text:
            message = _("{name} keeps their scopes. To let them see every scope, write *.")
            self.report.notes.append(
                str(account.table.problem(message.format(name=person.username), account.row, "scopes"))
            )
        elif wanted != stored:
            person.scopes.set(wanted)
            account.is_changed = True


class Rehearsal:
    """The accounts are written and undone, so that the records that name them are checked under no lock."""

    def __init__(self, tables: list[Table], writer: Writer):
        self.tables, self.writer = tables, writer
        names = dict(Person.objects.values_list("pk", "name"))
        with _undone():
            Accounts(tables, writer.person, Report())
            writer.read_owners()
        people = writer.owners.by_id.items()
        self.renames = any(person.name != names.get(pk, person.name) for pk, person in people)
        """That rewrites the person's records, so the rest cannot be checked ahead."""

    def check(self, report: Report) -> None:
        with _undone():
            self._write(report)

    def perform(self, report: Report) -> None:
        """An account may get another id than it had in the rehearsal."""
        outcome, rehearsed = Report(), self.writer.owners.by_id
        self._write(outcome)
        report.errors += outcome.errors
        ids = dict(Person.objects.values_list("username", "pk"))
        for record in self.writer.records.values():
            if account := rehearsed.get(record.owner_account_id):
                record.owner_account_id = ids.get(account.username)

    def _write(self, report: Report) -> None:
        scopes = self.writer.directory.of(self.writer.catalog["scopes"])
        Accounts(self.tables, self.writer.person, report).limit(scopes)


@contextmanager
def _undone() -> Iterator[None]:
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


def split_list(text: str) -> list[str]:
    names = (
        name.strip()
        for row in csv.reader(text.splitlines(), delimiter=";", skipinitialspace=True)
        for name in row
    )
    return list(filter(None, names))


def join_list(names: list[str]) -> str:
    return ";".join(
        '"{}"'.format(name.replace('"', '""')) if {";", '"'} & set(name) else name for name in names
    )


def _role(text: str) -> str:
    for language in LANGUAGES:
        with override(language):
            for role in Role:
                if name_key(text) in (role.value, name_key(str(role.label))):
                    return role.value
    return text
