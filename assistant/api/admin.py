"""Django's admin, with feedback and OAuth2 clients only. The rest has pages of its own."""

from typing import Any

from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.decorators import method_decorator
from oauth2_provider.models import Application

from assistant.api.feedback_admin import FeedbackAdmin
from assistant.feedback.models import AssistantFeedback


class Site(admin.AdminSite):
    site_header = site_title = "askgrc"

    @method_decorator(login_not_required)
    def login(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        if request.user.is_authenticated:
            raise PermissionDenied
        return redirect_to_login(request.GET.get("next", "/admin/"))

    def password_change(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Django's own page would be neither throttled nor logged."""
        return redirect("account")


class ClientAdmin(admin.ModelAdmin):
    """Every client uses the authorization-code flow, and its users consent."""

    list_display = ["name", "client_id", "client_type", "redirect_uris", "registration_source"]
    fields = ["name", "client_id", "client_type", "client_secret", "redirect_uris"]

    def get_form(self, *arguments: Any, **options: Any) -> Any:
        form = super().get_form(*arguments, **options)
        form.base_fields["name"].required = form.base_fields["redirect_uris"].required = True
        return form

    def save_model(self, request: HttpRequest, client: Application, form: Any, change: bool) -> None:
        client.authorization_grant_type = Application.GRANT_AUTHORIZATION_CODE
        client.save()


site = Site()
site.register(AssistantFeedback, FeedbackAdmin)
site.register(Application, ClientAdmin)
