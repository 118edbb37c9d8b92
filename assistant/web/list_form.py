"""The form of a list's settings: its names, its columns' types and roles, and what its values mean."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django import forms
from django.utils.translation import gettext as _

from assistant.exchange.link_finding import find_target
from assistant.query.names import Names
from assistant.register.access import may_read
from assistant.register.column_types import (
    CHOICE,
    DATE,
    LINK,
    NUMBER,
    PERSON,
    PROSE,
    TEXT,
    TYPES,
    YES_NO,
    parts_of,
)
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, List, Value, role_labels
from assistant.register.models import Person, Record
from assistant.register.retyping import change_type, holding, read_again
from assistant.register.roles import MANAGE_LISTS, Role
from assistant.register.writing import Writer

_MOST_VALUES = 30
_FITTING = {
    ColumnRole.TITLE: (TEXT, PROSE, CHOICE),
    ColumnRole.OWNER: (PERSON,),
    ColumnRole.STATUS: (CHOICE,),
    ColumnRole.ACTIVE: (YES_NO,),
    ColumnRole.RANK: (NUMBER, CHOICE),
    **dict.fromkeys((ColumnRole.DUE, ColumnRole.EXPIRY, ColumnRole.EVENT, ColumnRole.CLOSED), (DATE,)),
    **dict.fromkeys((ColumnRole.TARGET, ColumnRole.ACTUAL), (NUMBER,)),
}


@dataclass(frozen=True)
class ColumnRow:
    column: Column
    type: Any
    names: Any
    values: list[tuple[str, Any, Any]]
    """A label, and the fields for its rank and for whether it is finished."""


class ListForm(forms.Form):
    """`writer` sees every record, since a column's type holds for all. `person` decides what the form shows."""

    def __init__(self, writer: Writer, person: Person, list_: List, data: Any = None):
        super().__init__(data, label_suffix="")
        self.writer, self.person, self.list, self.names = writer, person, list_, Names(person)
        self.columns = [
            c for c in list_.shown if c.heading or not list_.is_imported or c.key in list_.roles.values()
        ]
        if not list_.kind and person.has_perm(MANAGE_LISTS):
            self.fields["title"] = forms.CharField(label=_("Name"), initial=list_.title, max_length=80)
            roles = [pair for pair in Role.choices if pair[0] != Role.ADMIN]
            self.fields["readers"] = forms.MultipleChoiceField(
                label=_("Who reads it, beside administrators"),
                choices=roles,
                initial=list_.readers,
                required=False,
                widget=forms.CheckboxSelectMultiple,
            )
        self.fields["names"] = _names_field(_("Other names"), list_.names)
        self.general = list(self.fields)
        for role, label in role_labels().items():
            fixed = list_.kind and role in (ColumnRole.TITLE, ColumnRole.STATUS)
            options = [
                ("", "–"),
                *((c.key, c.label) for c in self.columns if c.key != "reference" and not c.is_link),
            ]
            if not fixed:
                self.fields[f"role-{role}"] = forms.ChoiceField(
                    label=label, choices=options, initial=list_.roles.get(role, ""), required=False
                )
        sides = [("", "–"), ("lower", _("At or below its target")), ("higher", _("At or above its target"))]
        self.fields["better"] = forms.ChoiceField(
            label=_("A record should be"), choices=sides, initial=list_.better, required=False
        )
        self.of_roles = [name for name in self.fields if name not in self.general]
        for column in self.columns:
            self._add_column(column)
        for at, phrase in enumerate(list_.conditions):
            self.fields[f"forget-{at}"] = forms.BooleanField(
                label=_("Forget “{words}”").format(words=phrase), required=False
            )

    def _add_column(self, column: Column) -> None:
        if not column.declared:
            types = [(name, each.label) for name, each in TYPES.items()]
            self.fields[f"type-{column.key}"] = forms.ChoiceField(
                label=_("Type of {column}").format(column=column.label),
                choices=types,
                initial=column.type.name,
                required=False,
            )
        self.fields[f"names-{column.key}"] = _names_field(
            _("Other names of {column}").format(column=column.label), column.names
        )
        for at, value in self._values(column):
            label = column.value_label(value.key)
            if self._is_status(column):
                states = [("", _("Not settled")), ("open", _("Still open")), ("finished", _("Finished"))]
                initial = {None: "", False: "open", True: "finished"}[value.is_finished]
                self.fields[f"state-{column.key}-{at}"] = forms.ChoiceField(
                    label=label, choices=states, initial=initial, required=False
                )
            else:
                rank = _("Rank of {value}").format(value=label)
                initial_rank = value.rank if column.is_ranked else None
                self.fields[f"rank-{column.key}-{at}"] = forms.FloatField(
                    label=rank,
                    initial=initial_rank and f"{initial_rank:g}",
                    required=False,
                    min_value=-1000,
                    max_value=1000,
                )

    def _is_status(self, column: Column) -> bool:
        return column is self.list.role("status") and self.list.can_finish

    def _values(self, column: Column) -> list[tuple[int, Value]]:
        """By their place among all of the column's, which a later import only adds to."""
        seen = self.names.values(column) if column.type is CHOICE and column.key != "sensitivity" else []
        own = [(at, v) for at, v in enumerate(column.values.values()) if v in seen and v.is_used]
        own = [(at, v) for at, v in own if not self._is_status(column) or v.key not in column.built_in_values]
        is_ordered_by_us = column.built_in_values and not column.heading and not self._is_status(column)
        return own if (len(own) <= _MOST_VALUES or self._is_status(column)) and not is_ordered_by_us else []

    def rows(self) -> Iterator[ColumnRow]:
        def bound(name: str) -> Any:
            return self[name] if name in self.fields else None

        for column in self.columns:
            values = [
                (
                    column.value_label(value.key),
                    bound(f"rank-{column.key}-{at}"),
                    bound(f"state-{column.key}-{at}"),
                )
                for at, value in sorted(
                    self._values(column), key=lambda pair: -(pair[1].rank or 0) * column.is_ranked
                )
            ]
            yield ColumnRow(column, bound(f"type-{column.key}"), self[f"names-{column.key}"], values)

    def _changed(self, name: str) -> bool:
        return name in self.data and name in self.fields and name in self.changed_data

    def clean(self) -> Any:
        data, self._targets = self.cleaned_data, {}
        for column in (
            c
            for c in self.columns
            if self._changed(f"type-{c.key}") and data.get(f"type-{c.key}") == LINK.name
        ):
            others = [each for each in self.list.catalog.values() if may_read(self.person, each)]
            cells = [record.cells[column.key] for record in holding(self.writer, column)]
            self._targets[column] = find_target(
                self.writer.directory, self.list, column.heading, cells, others, is_wanted=True
            )
            if not self._targets[column]:
                self.add_error(f"type-{column.key}", _("Its cells name no records of another list."))
        for column in (c for c in self.columns if self._changed(f"type-{c.key}") and c.is_link):
            if not may_read(self.person, column.linked) or self.person.reach is not None:
                self.add_error(f"type-{column.key}", _("Its cells may name records that you cannot see."))
        for role in (role for role in role_labels() if data.get(f"role-{role}")):
            column = self.list.columns[data[f"role-{role}"]]
            if TYPES[data.get(f"type-{column.key}") or column.type.name] not in _FITTING[ColumnRole(role)]:
                needed = ", ".join(str(each.label) for each in _FITTING[ColumnRole(role)])
                self.add_error(
                    f"role-{role}", _("This needs a column of type: {types}.").format(types=needed)
                )
        return data

    def save(self) -> None:
        list_, data, writer = self.list, self.cleaned_data, self.writer
        if "title" in self.fields:
            list_.title, list_.readers = data["title"], data["readers"]
        list_.names, list_.better = parts_of(data["names"]), data["better"]
        list_.conditions = {
            p: c for at, (p, c) in enumerate(list_.conditions.items()) if not data[f"forget-{at}"]
        }
        for column in self.columns:
            self._save_values(column)
        moved = [role for role in role_labels() if self._changed(f"role-{role}")]
        list_.roles = list_.roles | {role: data[f"role-{role}"] for role in moved}
        for column in self.columns:
            if self._changed(f"names-{column.key}"):
                column.names = parts_of(data[f"names-{column.key}"])
            if self._changed(f"type-{column.key}") and data[f"type-{column.key}"]:
                column.is_type_chosen = True
                change_type(
                    writer, column, TYPES[data[f"type-{column.key}"]], *self._targets.get(column) or ()
                )
        if {ColumnRole.TITLE, ColumnRole.OWNER} & set(moved):
            self._derive_again()
        writer.save()

    def _save_values(self, column: Column) -> None:
        for at, value in self._values(column):
            if self._changed(name := f"state-{column.key}-{at}"):
                value.is_finished = {"": None, "open": False, "finished": True}[self.cleaned_data[name]]
            if self._changed(name := f"rank-{column.key}-{at}"):
                value.rank = self.cleaned_data[name]

    def _derive_again(self) -> None:
        records = {r.pk: r for r in Record.objects.filter(list=self.list.name)} | self.writer.records
        own = [record for record in records.values() if record.list == self.list.name]
        self.writer.read_links(own)
        for record in own:
            record.owner_account_id = None
            self.writer.derive(record)
        if owner := self.list.role("owner"):
            read_again(self.writer, owner, [record for record in own if owner.key in record.cells])


def _names_field(label: str, names: list[str]) -> forms.Field:
    return forms.CharField(label=label, initial="; ".join(names), required=False, max_length=1000)
