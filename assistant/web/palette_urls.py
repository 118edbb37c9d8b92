from django.urls import path

from assistant.web.views import palette

app_name = "assistant"

urlpatterns = [
    path("search/", palette.search, name="search"),
    path("ask/", palette.ask, name="ask"),
    path("answers/<uuid:job_id>/", palette.poll, name="answer"),
    path("answers/<uuid:job_id>/edit/", palette.edit, name="edit"),
]
