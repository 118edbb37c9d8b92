"""What the parts of a list's settings page share."""

import hashlib
from functools import cached_property

from django import forms
from django.http import QueryDict

BLANK = ("", "–")


class SettingsForm(forms.Form):
    """Only what was changed in it is saved, so that an old tab undoes nobody's work."""

    def __init__(self, data: QueryDict | None, prefix: str | None = None):
        super().__init__(data, prefix=prefix, label_suffix="")

    def add(self, name: str, field: forms.Field) -> None:
        field.required, field.show_hidden_initial = False, True
        self.fields[name] = field

    def add_names(self, label: str, names: list[str]) -> None:
        self.add("names", forms.CharField(label=label, initial="; ".join(names), max_length=2000))

    def given_names(self) -> list[str]:
        names = (name.strip() for name in self.cleaned_data["names"].split(";"))
        return list(dict.fromkeys(filter(None, names)))

    @cached_property
    def edited(self) -> set[str]:
        """A field that came to be after the page was shown is not among them."""
        sent = (name for name in self.changed_data if name in self.cleaned_data)
        return {
            name for name in sent if {self.add_prefix(name), self.add_initial_prefix(name)} & {*self.data}
        }


def field_name(role: str, text: str) -> str:
    """For a text of any length and alphabet, whatever else is added or removed meanwhile."""
    return f"{role}-{hashlib.sha256(text.encode()).hexdigest()[:12]}"
