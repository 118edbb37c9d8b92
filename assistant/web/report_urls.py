from django.urls import path

from assistant.web.views import reports

urlpatterns = [
    path("reports/", reports.choose, name="reports"),
    path("reports/<uuid:job_id>/", reports.report_job, name="report-job"),
    path("reports/<uuid:job_id>/progress/", reports.progress, name="report-progress"),
    path("reports/<uuid:job_id>/file/", reports.download, name="report-file"),
]
