from django.urls import include, path
from rest_framework.routers import SimpleRouter

from assistant.api import admin, errors, schema
from assistant.api.answers import AnswerView, AskView
from assistant.api.chat import ChatView
from assistant.api.feedback import FeedbackViewSet
from assistant.api.policy import PolicyView
from assistant.api.saved import SavedQuestionViewSet, ScheduleView
from assistant.api.search import SearchView

_router = SimpleRouter(use_regex_path=False)
_router.register("feedback", FeedbackViewSet, basename="api-feedback")
_router.register("saved", SavedQuestionViewSet, basename="api-saved")

urlpatterns = [
    path("ai/chat", ChatView.as_view(), name="api-chat"),
    path("ai/policy", PolicyView.as_view(), name="api-policy"),
    path("api/v1/search/", SearchView.as_view(), name="api-search"),
    path("api/v1/assistant/ask/", AskView.as_view(), name="api-ask"),
    path("api/v1/assistant/answers/<uuid:answer_id>/", AnswerView.as_view(), name="api-answer"),
    path("api/v1/assistant/saved/<uuid:id>/schedules/<kind>/", ScheduleView.as_view(), name="api-schedule"),
    path("api/v1/assistant/", include(_router.urls)),
    path("api/v1/assistant/<path:rest>/", errors.not_found),
    path("api/v1/schema/", schema.schema, name="api-schema"),
    path("api/v1/docs/", schema.documentation, name="api-docs"),
    path("", include("assistant.api.oauth_urls")),
    path("admin/", admin.site.urls),
]
