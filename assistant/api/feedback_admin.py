from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext_lazy as _

from assistant.feedback.exports import download
from assistant.feedback.models import AssistantFeedback, FeedbackSet


class FeedbackAdmin(admin.ModelAdmin):
    list_display = ["created_at", "question", "rating", "comment", "person", "resolved_at"]
    list_filter = ["rating", ("resolved_at", admin.EmptyFieldListFilter), "provider"]
    search_fields = ["question", "comment"]
    exclude = ["reach", "kinds", "sight", "search_text"]
    actions = ["export_as_json", "mark_corrected"]

    def get_queryset(self, request: Any) -> FeedbackSet:
        return AssistantFeedback.objects.readable_by(request.user)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    @admin.action(description=_("Export selected feedback as JSON"))
    def export_as_json(self, request: HttpRequest, rows: Any) -> HttpResponse:
        return download(rows)

    @admin.action(description=_("Mark selected as corrected"))
    def mark_corrected(self, request: Any, rows: Any) -> None:
        rows.resolve(request.user)
