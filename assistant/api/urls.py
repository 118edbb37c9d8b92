from django.urls import path

from assistant.api.chat import ChatView
from assistant.api.policy import PolicyView
from assistant.api.search import SearchView

urlpatterns = [
    path("ai/chat", ChatView.as_view(), name="api-chat"),
    path("ai/policy", PolicyView.as_view(), name="api-policy"),
    path("api/v1/search/", SearchView.as_view(), name="api-search"),
]
