from django.urls import path

from assistant.api.search import SearchView

urlpatterns = [
    path("api/v1/search/", SearchView.as_view(), name="api-search"),
]
