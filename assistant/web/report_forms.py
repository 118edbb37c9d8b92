"""The forms that order a document."""

from typing import Any

from django import forms
from django.conf import settings
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from assistant.query import tree
from assistant.query.errors import Denied
from assistant.query.selection import Selection
from assistant.register.access import catalog_of, visible
from assistant.register.models import Person, Record
from assistant.register.words import active_language
from assistant.reports.orders import OWN_SECTION, Order, PackOrder, SoaOrder
from assistant.reports.sections import SECTIONS, other_lists
from assistant.reports.soa import typed_frameworks

_LIST = "list-"


class OrderForm(forms.Form):
    """On a record's page, it is for that record."""

    document: str
    subject: str
    label: Any
    language = forms.ChoiceField(label=gettext_lazy("Language"), choices=settings.LANGUAGES, required=False)

    def __init__(self, person: Person, data: Any = None, record: Record | None = None):
        initial = {"language": active_language(), self.subject: record and record.reference}
        super().__init__(data, auto_id=f"{self.document}-%s", initial=initial, label_suffix="")
        self.person = person
        choices = self.subjects()
        field = self.fields[self.subject] = forms.ChoiceField(
            label=self.label, choices=choices, required=False
        )
        self.is_offered = bool(choices)
        if record or [reference for reference, _title in choices] == [""]:
            field.widget = forms.HiddenInput()
        self.order_fields([self.subject])

    def subjects(self) -> list[tuple[str, str]]:
        raise NotImplementedError

    def order(self) -> Order:
        raise NotImplementedError

    def clean_language(self) -> str:
        return self.cleaned_data["language"] or active_language()

    def _choices(self, list_name: str) -> list[tuple[str, str]]:
        records = visible(self.person, catalog_of(self.person)[list_name]).defer("search_text")
        return [(record.reference, record.shown_title) for record in records]


class PackForm(OrderForm):
    document, subject, label = "management-review", "review", gettext_lazy("Management review")
    since = forms.DateField(
        label=gettext_lazy("Compare with"),
        help_text=gettext_lazy("If empty, the day of the review before."),
        required=False,
        widget=forms.DateInput({"type": "date"}),
    )

    def __init__(self, person: Person, data: Any = None, record: Record | None = None):
        super().__init__(person, data, record)
        places = [
            ("", _("Left out")),
            (OWN_SECTION, _("In a section of its own")),
            *((key, section.title) for key, section in SECTIONS.items()),
        ]
        for list_ in other_lists(person):
            self.fields[_LIST + list_.name] = forms.ChoiceField(
                label=capfirst(list_.plural), choices=places, required=False
            )

    def subjects(self) -> list[tuple[str, str]]:
        return [("", _("The next one")), *self._choices("management_reviews")]

    def order(self) -> Order:
        given = self.cleaned_data
        placed = {key.removeprefix(_LIST): to for key, to in given.items() if key.startswith(_LIST) and to}
        return PackOrder.model_validate(given | {"sections": placed})


class SoaForm(OrderForm):
    document, subject, label = "soa", "framework", gettext_lazy("Framework")

    def subjects(self) -> list[tuple[str, str]]:
        choices = [*self._choices("frameworks"), *((name, name) for name in typed_frameworks(self.person))]
        if _has_loose_requirements(self.person):
            choices.append(("", _("Requirements that are in no framework")))
        return choices

    def order(self) -> Order:
        return SoaOrder.model_validate(self.cleaned_data)


def _has_loose_requirements(person: Person) -> bool:
    try:
        return Selection(person, tree.Query("requirements", tree.Empty("framework"))).records.exists()
    except Denied:
        return False
