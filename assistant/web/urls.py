from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.i18n import set_language

from assistant.web.views import (
    editing,
    history,
    home,
    imports,
    list_settings,
    people,
    policy,
    records,
)

urlpatterns = [
    path("", home.home, name="home"),
    path("language/", login_not_required(set_language), name="language"),
    path("register/<list_name>/", records.record_list, name="records"),
    path("register/<list_name>/<uuid:record_id>/", records.record_page, name="record"),
    path("administration/ai-policy/", policy.ai_policy, name="ai-policy"),
    path("register/<list_name>/export.<file_format>", records.record_list, name="records-export"),
    path("register/<list_name>/options/", editing.link_options, name="link-options"),
    path("register/<list_name>/new/", editing.edit_record, name="new-record"),
    path("register/<list_name>/<uuid:record_id>/edit/", editing.edit_record, name="edit-record"),
    path("register/<list_name>/<uuid:record_id>/delete/", editing.delete_record, name="delete-record"),
    path("register/<list_name>/<uuid:record_id>/history/", history.record_history, name="record-history"),
    path("register/<list_name>/<uuid:record_id>/restore/", history.restore, name="restore"),
    path("register/<list_name>/<uuid:record_id>/erase/", history.erase, name="erase"),
    path("imports/", history.imports, name="past-imports"),
    path("imports/<int:number>/", history.one_import, name="past-import"),
    path("register/<list_name>/settings/", list_settings.settings_page, name="list-settings"),
    path("register/<list_name>/delete/", list_settings.delete_records, name="delete-list"),
    path("teach/", list_settings.teach, name="teach"),
    path("import/", imports.upload, name="import"),
    path("import/<uuid:job_id>/", imports.import_job, name="import-job"),
    path("import/<uuid:job_id>/progress/", imports.progress, name="import-progress"),
    path("administration/people/", people.people, name="people"),
    path("administration/people/new/", people.edit_person, name="new-person"),
    path("administration/people/<int:person_id>/", people.edit_person, name="person"),
    path("administration/people/<int:person_id>/link/", people.link, name="person-link"),
    path("administration/people/<int:person_id>/end/", people.end, name="person-end"),
    path("administration/people/<int:person_id>/log/", people.log, name="person-log"),
    path("administration/people/log/", people.log, name="people-log"),
]
