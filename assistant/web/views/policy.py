"""The Administration page for the AI policy and its audit."""

from django import forms
from django.core.paginator import Paginator
from django.db.models import Count, Q, QuerySet, Sum
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext_lazy as _

from assistant.policy.checks import check_ai_settings
from assistant.policy.disclosure import flows
from assistant.policy.effective import current_policy
from assistant.policy.models import AuditEntry, Outcome, Purpose
from assistant.register.access import readable_lists, visible
from assistant.register.models import Person
from assistant.register.roles import READ_CONFIG
from assistant.web.guards import SignedInRequest, needs
from config import env

_PAGE_SIZE = 50
_MODES = {
    "off": _("No AI at all. Ordinary search still works."),
    "byo": _("The server calls no provider. Developers may use their own model."),
    "managed_endpoint": _("The server calls the configured provider."),
    "managed_claude": _("The server calls Anthropic, and no other provider."),
    "managed_claude_baa": _("The server calls Anthropic alone, under a business associate agreement."),
}
_NOT_CHOSEN = _("Nobody chose this: it follows from the mistake above. Ordinary search still works.")
_SCOPES = {
    "code_only": _("No record reaches a model."),
    "synthetic": _("Ordinary records may reach a model, if the data class is synthetic."),
    "records": _("Ordinary records may reach a model."),
    "phi": _("All records may reach a model, once the agreement is attested."),
}
_LOOKUPS = {"first_day": "at__date__gte", "last_day": "at__date__lte"}
_DAY = forms.DateInput({"type": "date"})


class AuditFilter(forms.Form):
    username = forms.CharField(label=_("User name"), required=False, max_length=150)
    purpose = forms.ChoiceField(
        label=_("Purpose"), required=False, choices=[("", _("All")), *Purpose.choices]
    )
    outcome = forms.ChoiceField(
        label=_("Outcome"), required=False, choices=[("", _("All")), *Outcome.choices]
    )
    first_day = forms.DateField(label=_("First day"), required=False, widget=_DAY)
    last_day = forms.DateField(label=_("Last day"), required=False, widget=_DAY)

    def entries(self) -> QuerySet[AuditEntry]:
        if not self.is_valid():
            return AuditEntry.objects.none()
        return AuditEntry.objects.filter(
            **{_LOOKUPS.get(name, name): value for name, value in self.cleaned_data.items() if value}
        )


@needs(READ_CONFIG)
def ai_policy(request: SignedInRequest) -> HttpResponse:
    configuration, form = env.current(), AuditFilter(request.GET, label_suffix="")
    policy, entries = current_policy(configuration), form.entries()
    page = Paginator(entries, _PAGE_SIZE).get_page(request.GET.get("page"))
    context = {
        "policy": policy,
        "mistake": configuration.mistake,
        "mode_means": _NOT_CHOSEN if configuration.mistake else _MODES[policy.mode],
        "scope_means": _SCOPES[policy.data_scope],
        "is_by_default": not (configuration.ai.mode and configuration.ai.data_scope),
        "allowed_endpoints": configuration.ai.allowed_endpoints,
        "advisories": [message for message in check_ai_settings() if message.msg != policy.reason],
        "flows": flows(configuration),
        "form": form,
        "page": page,
        "rows": _with_references(request.user, list(page)),
        "totals": entries.aggregate(
            requests=Count("pk", filter=~Q(outcome__in=[Outcome.BLOCKED, Outcome.NOT_SENT])),
            blocked=Count("pk", filter=Q(outcome=Outcome.BLOCKED)),
            read=Sum("input_tokens", default=0),
            written=Sum("output_tokens", default=0),
        ),
    }
    return render(request, "policy/policy.html", context)


def _with_references(
    person: Person, entries: list[AuditEntry]
) -> list[tuple[AuditEntry, list[str], list[str]]]:
    """Everyone sees how many records a request held, but only the references that they may see elsewhere."""
    sent = {reference for entry in entries for reference in entry.references + entry.bare_references}
    seen = {
        reference
        for kind in (readable_lists(person) if sent else ())
        for reference in visible(person, kind).filter(reference__in=sent).values_list("reference", flat=True)
    }

    def shown(references: list[str]) -> list[str]:
        return [each for each in references if each in seen]

    return [(entry, shown(entry.references), shown(entry.bare_references)) for entry in entries]
