from django.urls import path

from assistant.feedback import views

urlpatterns = [
    path("", views.give, name="feedback"),
    path("list/", views.feedback_list, name="feedback-list"),
    path("list/export/", views.feedback_export, name="feedback-export"),
    path("<uuid:feedback_id>/resolve/", views.mark, {"is_corrected": True}, name="feedback-resolve"),
    path("<uuid:feedback_id>/unresolve/", views.mark, {"is_corrected": False}, name="feedback-unresolve"),
]
