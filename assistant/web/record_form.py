"""The form of any record, derived from its kind's columns."""

import hashlib
from typing import Any

from django import forms
from django.utils.html import format_html
from django.utils.translation import gettext as _

from assistant.exchange.limits import MAX_KEY_LENGTH
from assistant.exchange.tables import tidy
from assistant.register.access import visible
from assistant.register.editing import Owners, ancestors, home_scope, scope_parents, writable
from assistant.register.extras import as_typed, is_as_typed
from assistant.register.kinds import Column, Type
from assistant.register.models import Person

_LONGEST_MENU = 300


class LinkField(forms.ModelChoiceField):
    def label_from_instance(self, record: Any) -> str:
        return f"{record.reference} · {record.shown_title}"


class RecordForm(forms.Form):
    """Validate and save it under `lock_register`. A hidden link has no field, and so it stays."""

    def __init__(self, person: Person, record: Any, data: Any = None):
        super().__init__(data, label_suffix="")
        self.person, self.record, self.kind = person, record, record.kind
        self.is_new, self.owners = record._state.adding, Owners()
        self.extras = {
            f"extra-{n}": name for n, name in enumerate(sorted(record.extra)) if not is_as_typed(name)
        }
        for column in self.kind.columns.values():
            if field := self._field(column):
                field.label = column.label
                if typed := record.extra.get(as_typed(column.name)):
                    field.help_text = format_html(_("Imported as: {text}"), text=typed)
                self.fields[column.name] = field
        for key, heading in self.extras.items():
            self.fields[key] = _prose(record.extra[heading], rows=2, label=heading)
        self.fields["seen"] = forms.CharField(widget=forms.HiddenInput, initial=self._state(), required=False)

    def _state(self) -> str:
        values = [getattr(self.record, column.field.attname) for column in self.kind.columns.values()]
        return hashlib.sha256(repr([values, sorted(self.record.extra.items())]).encode()).hexdigest()

    def _field(self, column: Column) -> forms.Field | None:
        value = getattr(self.record, column.field.attname)
        if column.type is Type.LINK:
            return self._link(column, value)
        if column.type is Type.CHOICE:
            options = dict.fromkeys([column.field.get_default(), *column.values, value])
            choices = [(option, column.value_label(option) or "–") for option in options]
            return forms.ChoiceField(choices=choices, initial=value, required=column.name == "sensitivity")
        if column.type is Type.DATE:
            widget = forms.DateInput({"type": "date"}, format="%Y-%m-%d")
            return forms.DateField(widget=widget, input_formats=["%Y-%m-%d"], initial=value, required=False)
        if column.type is Type.NUMBER:
            bounds: Any = {"min_value": 0, "max_value": 100} if column.is_percent else {}
            hint = _("Leave it empty for likelihood × impact.") if column.name == "level" else ""
            shown = value if value is None else str(value).removesuffix(".0")
            return forms.FloatField(initial=shown, required=False, help_text=hint, **bounds)
        if column.type is Type.PERSON:
            widget_ = forms.TextInput({"list": "owners"})
            return forms.CharField(widget=widget_, initial=self.owners.text(self.record), required=False)
        if column.name == "reference" and self.is_new:
            hint = _("Leave it empty for the next free one.")
            return forms.CharField(max_length=MAX_KEY_LENGTH, required=False, help_text=hint)
        is_required = column.name in ("reference", "title")
        if "\n" in value or (column.type is Type.PROSE and not is_required):
            return _prose(value, rows=4, required=is_required)
        length = MAX_KEY_LENGTH if column.name in ("reference", "number") else None
        return forms.CharField(initial=value, required=is_required, max_length=length)

    def _link(self, column: Column, value: Any) -> forms.Field | None:
        targets = visible(self.person, column.target).only("reference", "title", "extra")
        current = targets.filter(pk=value).first() if value else None
        if (value and not current) or (self.kind.name, column.name) == ("scopes", "scope"):
            return None
        if self.is_new and column.target.name == "scopes" and not self.kind.parent:
            current = home_scope(self.person)
        field = LinkField(targets, to_field_name="reference", required=False, empty_label="–")
        field.initial = current and current.reference
        field.error_messages["invalid_choice"] = _("No record in {kinds} has this reference.").format(
            kinds=column.target.plural
        )
        if column.name == "scope":
            field.help_text = _("With no scope, everyone whose role reads this kind sees the record.")
            if self.kind.parent:
                field.help_text = _("It counts only while the record has no parent to take a scope from.")
        if targets.count() > _LONGEST_MENU:
            field.widget = forms.TextInput({"placeholder": _("Its reference")})
        return field

    def clean(self) -> Any:
        if self.errors:
            return None
        data = self.cleaned_data
        if not self.is_new and data["seen"] != self._state():
            raise forms.ValidationError(
                _("Someone changed this record while you were editing it. Open it again.")
            )
        data |= {name: tidy(value) for name, value in data.items() if isinstance(value, str)}
        others = self.kind.model.objects.exclude(pk=self.record.pk)
        if others.filter(reference=data["reference"]).exists():
            self.add_error("reference", _("This reference cannot be used. Choose another."))
        if self.kind.name == "scopes":
            self._check_parent_scope(data)
        else:
            self._keep_protection(data)
            self._check_reach(data)
        framework, number = data.get("framework"), data.get("number")
        if framework and number and (holder := others.filter(framework=framework, number=number).first()):
            message = _("{reference} has this number in the same framework.")
            self.add_error("number", message.format(reference=holder.reference))
        return data

    def _keep_protection(self, data: dict[str, Any]) -> None:
        """A record that leaves its parent takes with it the scope and sensitivity that it had from it."""
        if (
            self.kind.parent
            and not data.get(self.kind.parent)
            and (left := getattr(self.record, self.kind.parent))
        ):
            if "scope" not in self.changed_data or not data.get("scope"):
                data["scope"] = left.scope or data.get("scope")
            data["sensitivity"] = "phi" if left.sensitivity == "phi" else data["sensitivity"]

    def _check_reach(self, data: dict[str, Any]) -> None:
        parent = data.get(self.kind.parent or "")
        scope = parent.scope if parent else data.get("scope")
        if self.person.reach is not None and (not scope or scope.pk not in self.person.reach):
            name = self.kind.parent if parent else "scope"
            self.add_error(
                name if name in self.fields else None, _("You can write only within your own scopes.")
            )

    def _check_parent_scope(self, data: dict[str, Any]) -> None:
        if "parent" not in data:
            return
        pk, parent = self.record.pk, data["parent"] and data["parent"].pk
        if pk in ancestors(pk, scope_parents() | {pk: parent}):
            self.add_error("parent", _("A scope cannot be inside itself."))
        elif self.person.reach is not None and not parent and (self.is_new or self.record.parent_id):
            self.add_error("parent", _("You can write only within your own scopes."))

    def save(self) -> Any:
        record, data = self.record, self.cleaned_data
        extra = record.extra | {heading: data[key] for key, heading in self.extras.items()}
        for name in data.keys() & self.kind.columns.keys():
            if name == "owner":
                vars(record).update(self.owners.fields(record, data[name]))
                continue
            if name in self.changed_data and (name != self.kind.parent or data[name]):
                extra.pop(as_typed(name), None)
            setattr(record, name, data[name])
        record.extra = {heading: text for heading, text in extra.items() if text}
        record.reference = record.reference or self._free_reference()
        record.save()
        return record

    def _free_reference(self) -> str:
        prefix, records = f"{self.kind.prefix}-", self.kind.model.objects
        # Counted from what this person sees, so that the number tells little of the rest.
        last = writable(self.person, self.kind).filter(reference__regex=rf"^{prefix}[0-9]{{1,8}}$").last()
        number = int(last.reference.removeprefix(prefix)) + 1 if last else 1
        while records.filter(reference=f"{prefix}{number}").exists():
            number += 1
        return f"{prefix}{number}"


def _prose(text: str, rows: int, required: bool = False, **options: Any) -> forms.Field:
    return forms.CharField(widget=forms.Textarea({"rows": rows}), initial=text, required=required, **options)
