from django.urls import path

from assistant.web.views import digests, saved

urlpatterns = [
    path("saved/", saved.saved_questions, name="saved-questions"),
    path("saved/new/<uuid:job_id>/", saved.save_answer, name="save-answer"),
    path("saved/<uuid:question_id>/", saved.saved_question, name="saved-question"),
    path("saved/<uuid:question_id>/edit/", saved.edit_question, name="edit-saved-question"),
    path("saved/<uuid:question_id>/pin/", saved.pin, name="pin-question"),
    path("saved/<uuid:question_id>/schedules/<kind>/", digests.schedule, name="schedule"),
    path("digests/", digests.digests, name="digests"),
    path("digests/<uuid:digest_id>/", digests.digest, name="digest"),
    path("digests/stop/<uuid:token>/", digests.stop, name="stop-digest"),
]
