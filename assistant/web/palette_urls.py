from django.urls import path

from assistant.web.views import answer_export, feedback, palette, semantic_index

app_name = "assistant"

urlpatterns = [
    path("search/", palette.search, name="search"),
    path("ask/", palette.ask, name="ask"),
    path("answers/<uuid:job_id>/", palette.poll, name="answer"),
    path("answers/<uuid:job_id>/edit/", palette.edit, name="edit"),
    path("answers/<uuid:job_id>/again/", palette.again, name="again"),
    path("answers/<uuid:job_id>/<int:step>.csv", answer_export.export_answer, name="export"),
    path("feedback/", feedback.give, name="feedback"),
    path("feedback/list/", feedback.feedback_list, name="feedback-list"),
    path("feedback/list/export/", feedback.feedback_export, name="feedback-export"),
    path(
        "feedback/<uuid:feedback_id>/resolve/", feedback.mark, {"is_corrected": True}, name="feedback-resolve"
    ),
    path(
        "feedback/<uuid:feedback_id>/unresolve/",
        feedback.mark,
        {"is_corrected": False},
        name="feedback-unresolve",
    ),
    path("semantic-index/", semantic_index.semantic_index, name="semantic-index"),
    path("semantic-index/update/", semantic_index.update_index, name="semantic-index-update"),
]
