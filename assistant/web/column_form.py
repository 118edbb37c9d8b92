"""One column on its list's settings page: its type, its other names, and what its values mean."""

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext as _

from assistant.exchange.inference import describe_numbers
from assistant.exchange.link_finding import find_target
from assistant.query.names import Names
from assistant.register import dates, numbers
from assistant.register.access import may_read
from assistant.register.column_types import CHOICE, DATE, LINK, TYPES, ColumnType
from assistant.register.kinds import ColumnRole
from assistant.register.lists import Column, Value
from assistant.register.meanings import is_placeholder
from assistant.register.retyping import change_type, conventions_of, holding, text_in_doubt
from assistant.register.writing import Writer
from assistant.web.settings_form import BLANK, SettingsForm, field_name

_MOST_RANKED = 30
_MOST_STATUSES = 200
_STATES = {"": None, "open": False, "finished": True}


class ColumnForm(SettingsForm):
    """`writer` sees every record, since a type holds for all. `names` decides what the form shows."""

    def __init__(self, writer: Writer, names: Names, column: Column, data: QueryDict | None):
        super().__init__(data, prefix=f"column-{column.key}")
        self.writer, self.person, self.column = writer, names.person, column
        self.is_status = column is column.of.role(ColumnRole.STATUS) and column.of.can_finish
        self.is_in_doubt = False
        self.target = ("", "")
        if not column.declared:
            self._add_type()
        self.add_names(_("Other names of {column}").format(column=column.label), column.names)
        self.values = {field_name("value", value.key): value for value in self._values_to_set(names)}
        for name, value in self.values.items():
            self.add(name, self._state(value) if self.is_status else self._rank(value))

    def _add_type(self) -> None:
        label = _("Type of {column}").format(column=self.column.label)
        types = [(name, each.label) for name, each in TYPES.items()]
        self.add("type", forms.ChoiceField(label=label, choices=types, initial=self.column.type.name))
        of_dates = [(dates.DAY_FIRST, _("Day first")), (dates.MONTH_FIRST, _("Month first"))]
        of_numbers = [(numbers.POINT, _("Decimal point")), (numbers.COMMA, _("Decimal comma"))]
        is_date = self.data.get(self.add_prefix("type")) == DATE.name
        choices = [BLANK, *(of_dates if is_date else of_numbers)]
        self.add(
            "convention", forms.CharField(label=_("How it is written"), widget=forms.Select(choices=choices))
        )

    def _values_to_set(self, names: Names) -> list[Value]:
        column = self.column
        if column.type is not CHOICE or column.key == "sensitivity":
            return []
        values = [value for value in names.values(column) if value.is_used]
        if self.is_status:
            own = [value for value in values if value.key not in column.built_in_values]
            return sorted(own, key=lambda value: value.is_finished is not None)[:_MOST_STATUSES]
        if column.built_in_values and not column.heading:
            values = [value for value in values if value.key not in column.built_in_values]
        values = [value for value in values if not is_placeholder(value.text)]
        if column.is_ranked:
            values.sort(key=lambda value: -(value.rank or 0))
        return values if len(values) <= _MOST_RANKED else []

    def _state(self, value: Value) -> forms.Field:
        states = [("", _("Not settled")), ("open", _("Still open")), ("finished", _("Finished"))]
        initial = next(state for state, is_finished in _STATES.items() if is_finished is value.is_finished)
        return forms.ChoiceField(label=self.column.value_label(value.key), choices=states, initial=initial)

    def _rank(self, value: Value) -> forms.Field:
        has_rank = self.column.is_ranked and value.rank is not None
        initial = f"{value.rank:g}" if has_rank else None
        label = self.column.value_label(value.key)
        return forms.FloatField(label=label, initial=initial, min_value=-1000, max_value=1000)

    def value_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.values]

    @property
    def new_type(self) -> ColumnType | None:
        chosen = TYPES.get(self.cleaned_data["type"]) if "type" in self.edited else None
        return None if chosen is self.column.type else chosen

    def clean(self) -> None:
        if self.new_type:
            self._check_type(self.new_type)
        if not self.is_status and self.edited & self.values.keys() and not self.errors:
            unranked = [name for name in self.values if self.cleaned_data[name] is None]
            if 0 < len(unranked) < len(self.values):
                self.add_error(unranked[0], _("Give every value a number, or none of them."))

    def _check_type(self, type_: ColumnType) -> None:
        column = self.column
        is_limited = self.person.reach is not None
        if column.is_link and not may_read(self.person, column.linked):
            is_limited = True
        if LINK in (column.type, type_) and is_limited:
            self.add_error("type", _("Its cells may name records that you cannot see."))
            return
        texts = [record.cells[column.key] for record in holding(self.writer, column)]
        if type_ is LINK:
            self._find_target(texts)
        elif text_in_doubt(column, type_, texts):
            self.is_in_doubt = True
            if self.cleaned_data.get("convention") not in conventions_of(type_):
                self.add_error("convention", _("Some cells could be read in two ways. Say which."))

    def _find_target(self, texts: list[str]) -> None:
        column = self.column
        readable = [each for each in column.of.catalog.values() if may_read(self.person, each)]
        found = find_target(self.writer.directory, column.of, column.heading, texts, readable, is_wanted=True)
        if found:
            self.target = found
        else:
            self.add_error("type", _("Its cells name no records of another list."))

    def save(self) -> None:
        column, data = self.column, self.cleaned_data
        if "names" in self.edited:
            column.names = self.given_names()
        for name, value in self.values.items():
            if self.is_status and name in self.edited:
                value.is_finished = _STATES[data[name]]
            elif not self.is_status and self.edited & self.values.keys():
                value.rank = data[name]
        if type_ := self.new_type:
            column.is_type_chosen = True
            if self.is_in_doubt:
                column.convention = data["convention"]
            change_type(self.writer, column, type_, *self.target)
            describe_numbers(column, [record.cells[column.key] for record in holding(self.writer, column)])
