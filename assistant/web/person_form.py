import json
from contextlib import suppress
from typing import Any

from django import forms
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _

from assistant.register.models import Person, Record


class ScopeChoices(forms.ModelMultipleChoiceField):
    def label_from_instance(self, scope: Any) -> str:
        return scope.title


class PersonForm(forms.ModelForm):
    """It saves only what was edited, so a form that was left open undoes nobody's later change."""

    scopes = ScopeChoices(
        Record.objects.filter(list="scopes"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label=_("Limited to"),
        help_text=_("With none ticked, this person sees every scope."),
    )
    email = forms.EmailField(
        required=False,
        max_length=254,
        label=_("Mail address"),
        help_text=_("Where this person’s digests and reminders go."),
    )
    shown = forms.CharField(required=False, widget=forms.HiddenInput)

    class Meta:
        model = Person
        fields = ["name", "username", "email", "role", "scopes", "is_active"]

    def __init__(self, data: QueryDict | None, person: Person | None) -> None:
        data = None if data is None else data.copy()
        initial = {}
        if person:
            stored = _as_posted(person)
            initial = {"shown": json.dumps(stored), "email": person.email}
            if data is not None:
                for name in _left_alone(data):
                    data.setlist(name, stored[name])
                data["shown"] = initial["shown"]
        super().__init__(data, instance=person, initial=initial)

    def save(self, commit: bool = True) -> Person:
        if "email" in self.data:
            self.instance.email = self.cleaned_data["email"]
        return super().save(commit)


def _as_posted(person: Person) -> dict[str, list[str]]:
    return {
        "name": [person.name],
        "username": [person.username],
        "email": [person.email],
        "role": [person.role],
        "scopes": sorted(str(pk) for pk in person.scopes.values_list("pk", flat=True)),
        "is_active": ["on"] if person.is_active else [],
    }


def _left_alone(data: QueryDict) -> list[str]:
    with suppress(ValueError, LookupError, TypeError):
        shown = json.loads(data.get("shown", ""))
        return [name for name in PersonForm.Meta.fields if sorted(data.getlist(name)) == shown[name]]
    return []
