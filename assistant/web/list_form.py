"""The form of a list's settings: its names and readers, its columns' roles, and its taught words."""

from collections.abc import Callable, Iterator
from functools import partial

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.query.names import Names
from assistant.register.column_types import (
    CHOICE,
    CHOICES,
    DATE,
    NUMBER,
    PERSON,
    PROSE,
    TEXT,
    YES_NO,
    ColumnType,
)
from assistant.register.kinds import ColumnRole
from assistant.register.lists import List, role_labels
from assistant.register.models import Person
from assistant.register.retyping import follow_roles
from assistant.register.roles import MANAGE_LISTS, Role
from assistant.register.text import value_key
from assistant.register.writing import Writer
from assistant.web.column_form import ColumnForm
from assistant.web.settings_form import BLANK, SettingsForm, field_name

_FITTING: dict[str, tuple[ColumnType, ...]] = {
    ColumnRole.TITLE: (TEXT, PROSE, CHOICE),
    ColumnRole.OWNER: (PERSON, CHOICES),
    ColumnRole.STATUS: (CHOICE,),
    ColumnRole.ACTIVE: (YES_NO,),
    ColumnRole.RANK: (NUMBER, CHOICE),
    **dict.fromkeys((ColumnRole.DUE, ColumnRole.EXPIRY, ColumnRole.EVENT, ColumnRole.CLOSED), (DATE,)),
    **dict.fromkeys((ColumnRole.TARGET, ColumnRole.ACTUAL), (NUMBER,)),
}


class ListForm(SettingsForm):
    """`writer` sees every record, since a setting holds for all. `person` decides what the form shows."""

    def __init__(self, writer: Writer, person: Person, list_: List, data: QueryDict | None = None):
        super().__init__(data)
        self.writer, self.list, names = writer, list_, Names(person)
        self.columns = {each.key: ColumnForm(writer, names, each, data) for each in list_.in_use}
        if not list_.kind and person.has_perm(MANAGE_LISTS):
            self._add_name_and_readers()
        self.add_names(_("Other names, with semicolons between them"), list_.names)
        self._general = list(self.fields)
        fixed = (ColumnRole.TITLE, ColumnRole.STATUS) if list_.kind else ()
        self._roles = {f"role-{role}": role for role in role_labels() if role not in fixed}
        for name, role in self._roles.items():
            self.add(name, self._role(role))
        sides = [BLANK, ("lower", _("At or below its target")), ("higher", _("At or above its target"))]
        self.add(
            "better", forms.ChoiceField(label=_("A record should be"), choices=sides, initial=list_.better)
        )
        self._ways_to_forget: dict[str, Callable[[], object]] = {}
        for identity, label, forget in self._taught(names):
            name = field_name("forget", identity)
            self.fields[name] = forms.BooleanField(label=label, required=False)
            self._ways_to_forget[name] = forget

    def _add_name_and_readers(self) -> None:
        self.add("title", forms.CharField(label=_("Name"), initial=self.list.title, max_length=80))
        readers = forms.MultipleChoiceField(
            label=_("Who reads it, beside administrators"),
            choices=[pair for pair in Role.choices if pair[0] != Role.ADMIN],
            initial=self.list.readers,
            widget=forms.CheckboxSelectMultiple,
        )
        self.add("readers", readers)

    def _role(self, role: str) -> forms.Field:
        """Any own column is offered, since its type can be changed in the same step."""
        columns = [form.column for form in self.columns.values() if not form.column.is_link]
        fitting = [each for each in columns if not each.declared or each.type in _FITTING[role]]
        choices = [(each.key, each.label) for each in fitting if each.key not in ("reference", "sensitivity")]
        initial = self.list.roles.get(role, "")
        return forms.ChoiceField(label=role_labels()[role], choices=[BLANK, *choices], initial=initial)

    def _taught(self, names: Names) -> Iterator[tuple[str, str, Callable[[], object]]]:
        for words in self.list.conditions:
            yield words, _("Forget “{words}”").format(words=words), partial(self.list.conditions.pop, words)
        of_value = _("Forget that “{words}” means “{value}”")
        for column in self.list.shown:
            named = names.values(column) if any(each.names for each in column.values.values()) else []
            for value in named:
                for words in value.names:
                    label = of_value.format(words=words, value=column.value_label(value.key))
                    yield f"{column.key} {value.key} {words}", label, partial(value.names.remove, words)

    def general_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._general]

    def role_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in (*self._roles, "better")]

    def taught_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self._ways_to_forget]

    def clean(self) -> None:
        if "title" in self.edited:
            self._check_title(self.cleaned_data["title"])
        if [form for form in self.columns.values() if not form.is_valid()]:
            self.add_error(None, _("Nothing was saved. See the messages below."))
            return
        for name, role in self._roles.items():
            self._check_role(name, role)

    def _check_title(self, title: str) -> None:
        others = (each for each in self.list.catalog.values() if each is not self.list and not each.kind)
        if not title or value_key(title) in (value_key(each.title) for each in others):
            self.add_error("title", _("This name cannot be used. Choose another."))

    def _check_role(self, name: str, role: str) -> None:
        key = self.cleaned_data[name] if name in self.edited else self.list.roles.get(role, "")
        form = self.columns.get(key)
        if not form or not (form.new_type or name in self.edited):
            return
        if (form.new_type or form.column.type) not in _FITTING[role]:
            needed = ", ".join(str(each.label) for each in _FITTING[role])
            self.add_error(name, _("This needs a column of type: {types}.").format(types=needed))

    def save(self) -> None:
        list_, data = self.list, self.cleaned_data
        for name in self.edited & {"title", "readers", "better"}:
            setattr(list_, name, data[name])
        if "names" in self.edited:
            list_.names = self.given_names()
        for name in self.edited & self._ways_to_forget.keys():
            self._ways_to_forget[name]()
        moved = {role: data[name] for name, role in self._roles.items() if name in self.edited}
        list_.roles = {role: key for role, key in (list_.roles | moved).items() if key}
        for form in self.columns.values():
            form.save()
        if moved.keys() & {ColumnRole.TITLE, ColumnRole.OWNER}:
            follow_roles(self.writer, list_)
        self.writer.save()
