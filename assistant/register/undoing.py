"""Undoing an import. Whatever was changed since is left alone, and named."""

from collections import defaultdict
from dataclasses import dataclass, field
from uuid import UUID

from django.db import IntegrityError, transaction
from django.db.models import Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _

from assistant.register import catalog
from assistant.register.access import may_read, readable_lists, visible_past
from assistant.register.editing import changing_register
from assistant.register.kinds import SHEET
from assistant.register.models import Action, Means, Person, Record, Version, Write
from assistant.register.recording import counted
from assistant.register.removal import forget_what_is_gone, in_use, remove
from assistant.register.restoring import NotRestored, Restorer, differing
from assistant.register.roles import EDIT_RECORDS
from assistant.register.saving import batches
from assistant.register.writing import Writer

_CREATING = (Action.FIRST, Action.ADDED, Action.RESTORED)


@dataclass
class Undone:
    records: int = 0
    left: list[str] = field(default_factory=list)
    """What was left alone, and why."""


def imports_seen_by(person: Person) -> QuerySet[Write]:
    """A file's name may tell of other scopes, so someone with scopes sees their own imports alone."""
    imports = Write.objects.filter(means=Means.IMPORT).order_by("-pk")
    if person.reach is not None:
        imports = imports.filter(person=person)
    closed = [name for name, list_ in catalog.current().items() if not may_read(person, list_)]
    of_lists = Version.objects.filter(write=OuterRef("pk")).exclude(list__in=closed)
    return imports.filter(Exists(of_lists))


def may_undo(person: Person, write: Write) -> bool:
    """All of it must be theirs to change, as it was and as it is."""
    if not person.has_perm(EDIT_RECORDS) or Write.objects.filter(undoes=write).exists():
        return False
    seen = visible_past(person, *readable_lists(person))
    if person.reach is not None:
        seen = seen.filter(scope__in=person.reach)
    return seen.filter(write=write).count() == Version.objects.filter(write=write).count()


def undo(person: Person, write_id: int, dry_run: bool = False) -> Undone:
    """Raises NotRestored."""
    with changing_register():
        write = imports_seen_by(person).filter(pk=write_id).first()
        if not write:
            raise NotRestored(_("There is no such import."))
        if Write.objects.filter(undoes=write).exists():
            raise NotRestored(_("This import has already been undone."))
        if not may_undo(person, write):
            raise NotRestored(_("This import has records that you may not change."))
        try:
            undone = _Undo(person, write).carry_out()
        except IntegrityError:
            raise NotRestored(_("Its records were renumbered, and some have changed since.")) from None
        transaction.set_rollback(dry_run)
        return undone


class _Undo:
    def __init__(self, person: Person, write: Write):
        self.writer, self.write, self.report = Writer(person), write, Undone()
        self.made = list(counted(Version.objects.filter(write=write)).select_related("previous"))
        self.records = Record.objects.in_bulk([version.record for version in self.made])
        self.touched = self._touched_since()
        self.restorer = Restorer(self.writer, [each.previous for each in self.made if each.previous])

    def _touched_since(self) -> dict[UUID, set[str]]:
        """By record, the cells that later writes changed."""
        touched = defaultdict(set)
        numbers = {version.record: version.pk for version in self.made}
        for batch in batches(list(numbers)):
            later = counted(Version.objects.filter(record__in=batch, write__gt=self.write.pk))
            for version in later.select_related("previous"):
                touched[version.record].update(differing(version.previous, version))
        return dict(touched)

    def carry_out(self) -> Undone:
        writer, made = self.writer, self.made
        writer.read_links(self.records.values())
        created = [version for version in made if version.action in _CREATING]
        doomed = self._removable(created)
        writer.removed |= {record.pk: record.list for record in doomed}
        changed = [version for version in made if version.action == Action.CHANGED]
        renumbered = (each for each in changed if each.reference != each.previous.reference)
        self.restorer.renumbered = {each.record for each in renumbered if each.record not in self.touched}
        self._bring_back([version for version in made if version.action == Action.REMOVED])
        self._change_back(sorted(changed, key=self._parents_first))
        self._remove(doomed)
        write = Write.by(writer.person, Means.UNDO, undoes=self.write)
        write.save()
        for batch in batches(list(writer.recording.undone)):
            Version.objects.filter(record__in=batch, write=self.write).update(is_undone=True)
        writer.save(write)
        for name in {version.list for version in made}:
            forget_what_is_gone(writer.catalog[name])
        writer.catalog.save()
        return self.report

    def _parents_first(self, version: Version) -> tuple[bool, bool]:
        return version.list != "scopes", bool(self.writer.catalog[version.list].parent)

    def _removable(self, created: list[Version]) -> list[Record]:
        doomed = []
        for version in (version for version in created if version.record in self.records):
            if version.record in self.touched:
                self._leave(version, _("It has been changed since."))
            else:
                doomed.append(self.records[version.record])
        return doomed

    def _remove(self, doomed: list[Record]) -> None:
        needed = in_use(self.writer, doomed)
        for record in (record for record in doomed if record.pk in needed):
            del self.writer.removed[record.pk]
            self._leave(record, _("It is in use."))
        doomed = [record for record in doomed if record.pk not in needed]
        remove(self.writer, doomed)
        self._count([record.pk for record in doomed])

    def _bring_back(self, removals: list[Version]) -> None:
        back = []
        for version in sorted(removals, key=self._parents_first):
            if version.record in self.touched or version.record in self.records:
                self._leave(version, _("It has been changed since."))
                continue
            try:
                back.append(self.restorer.bring_back(version.record, version.previous or version))
                self.writer.directory.plan_one(back[-1])
            except NotRestored as error:
                self._leave(version, str(error))
        self.restorer.relink(back)
        self._count([record.pk for record in back])

    def _change_back(self, versions: list[Version]) -> None:
        for version in versions:
            record = self.writer.records.get(version.record) or self.records.get(version.record)
            if not record:
                self._leave(version, _("It has been removed since."))
                continue
            keys = self._unchanged_since(version)
            try:
                if keys:
                    self._put_back(record, version.previous, keys)
            except NotRestored as error:
                self._leave(version, str(error))

    def _unchanged_since(self, version: Version) -> list[str]:
        keys, touched = differing(version.previous, version), self.touched.get(version.record, set())
        columns = self.writer.catalog[version.list].columns
        for key in (key for key in keys if key in touched and key in columns and key != SHEET):
            self._leave(version, _("“{column}” has been changed since.").format(column=columns[key].label))
        return [key for key in keys if key not in touched]

    def _put_back(self, record: Record, before: Version, keys: list[str]) -> None:
        self.restorer.put_back(record, before, keys)
        record.imported |= {key: before.imported[key] for key in keys if key in before.imported}
        self.writer.directory.plan_one(record)
        self._count([record.pk])

    def _count(self, ids: list[UUID]) -> None:
        self.report.records += len(ids)
        self.writer.recording.undone.update(pk for pk in ids if pk not in self.touched)

    def _leave(self, item: Version | Record, reason: str) -> None:
        self.report.left.append(
            _("{name} is left as it is. {reason}").format(name=item.reference, reason=reason)
        )
