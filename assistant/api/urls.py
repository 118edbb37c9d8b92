from django.urls import path

from assistant.api.policy import PolicyView
from assistant.api.search import SearchView

urlpatterns = [
    path("ai/policy", PolicyView.as_view(), name="api-policy"),
    path("api/v1/search/", SearchView.as_view(), name="api-search"),
]
