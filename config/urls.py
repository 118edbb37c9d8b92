from django.urls import include, path

urlpatterns = [
    path("", include("assistant.web.account_urls")),
    path("", include("assistant.web.digest_urls")),
    path("", include("assistant.web.report_urls")),
    path("", include("assistant.web.urls")),
    path("api/assistant/", include("assistant.web.palette_urls")),
    path("", include("assistant.api.urls")),
]
