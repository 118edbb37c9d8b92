from django.urls import include, path

from assistant.web.views import answer_export, palette, semantic_index

app_name = "assistant"

urlpatterns = [
    path("search/", palette.search, name="search"),
    path("ask/", palette.ask, name="ask"),
    path("answers/<uuid:job_id>/", palette.poll, name="answer"),
    path("answers/<uuid:job_id>/edit/", palette.edit, name="edit"),
    path("answers/<uuid:job_id>/<int:step>.csv", answer_export.export_answer, name="export"),
    path("feedback/", include("assistant.feedback.urls")),
    path("semantic-index/", semantic_index.semantic_index, name="semantic-index"),
    path("semantic-index/update/", semantic_index.update_index, name="semantic-index-update"),
]
