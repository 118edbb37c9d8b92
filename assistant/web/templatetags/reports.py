from typing import Any

from django import template

from assistant.register.models import Record
from assistant.web.report_forms import PackForm, SoaForm

register = template.Library()

_FORMS = {"management_reviews": PackForm, "frameworks": SoaForm}


@register.inclusion_tag("reports/order.html", takes_context=True)
def document_of(context: template.Context, record: Record) -> dict[str, Any]:
    form = _FORMS.get(record.list)
    return {"form": form and form(context["request"].user, record=record), "is_folded": True}
