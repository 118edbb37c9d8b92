from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from assistant.register.editing import changing_register
from assistant.register.models import Person, Record
from assistant.register.roles import MANAGE_PEOPLE, Role
from assistant.web import drafts
from assistant.web.guards import SignedInRequest, needs
from assistant.web.sign_in import sign_in_path


class ScopeChoices(forms.ModelMultipleChoiceField):
    def label_from_instance(self, scope: Any) -> str:
        return scope.title


class PersonForm(forms.ModelForm):
    scopes = ScopeChoices(
        Record.objects.filter(list="scopes"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label=gettext_lazy("Limited to"),
        help_text=gettext_lazy("With none ticked, this person sees every scope."),
    )

    class Meta:
        model = Person
        fields = ["name", "username", "role", "scopes", "is_active"]

    def clean(self) -> Any:
        administrators = Person.objects.filter(role=Role.ADMIN, is_active=True).exclude(pk=self.instance.pk)
        stays_one = self.cleaned_data.get("role") == Role.ADMIN and self.cleaned_data.get("is_active")
        if not stays_one and not administrators.exists():
            raise forms.ValidationError(_("There must always be an administrator who can sign in."))
        return super().clean()


@needs(MANAGE_PEOPLE)
def people(request: SignedInRequest) -> HttpResponse:
    return render(request, "people/list.html", {"people": Person.objects.prefetch_related("scopes")})


@needs(MANAGE_PEOPLE)
def edit_person(request: SignedInRequest, person_id: int | None = None) -> HttpResponse:
    person = get_object_or_404(Person, pk=person_id) if person_id else None
    form, saved = PersonForm(drafts.form_data(request), instance=person), None
    if request.method == "POST":
        with changing_register():
            saved = form.save() if form.is_valid() else None
    if not saved:
        context = {"form": form, "person": person, "author": drafts.signature(request)}
        return render(request, "people/edit.html", context)
    if person is None:
        return _link_page(request, saved)
    messages.success(request, _("{name} is saved.").format(name=saved.name))
    return redirect("people")


@needs(MANAGE_PEOPLE)
@require_POST
def make_link(request: SignedInRequest, person_id: int) -> HttpResponse:
    return _link_page(request, get_object_or_404(Person, pk=person_id))


def _link_page(request: SignedInRequest, person: Person) -> HttpResponse:
    link = request.build_absolute_uri(sign_in_path(person))
    return render(request, "people/link.html", {"person": person, "link": link})
