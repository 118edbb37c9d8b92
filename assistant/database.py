"""Bringing the database up to date before a command uses it."""

from django.apps import apps
from django.conf import settings
from django.core.management import CommandError, call_command
from django.db import OperationalError, connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from assistant.register.models import ListRow


class DatabaseBehind(CommandError):
    """It has migrations that are not applied."""


def prepare_database() -> None:
    """Migrates SQLite by itself. A shared database is migrated once, on purpose, by its operator."""
    if connection.vendor == "sqlite":
        with FileLock(settings.HOME / "migrate.lock"):
            if _is_behind():
                _migrate()
        return
    try:
        if _is_behind():
            raise DatabaseBehind("The database is not up to date. Run: askgrc migrate")
    except OperationalError:
        raise CommandError(
            "The database cannot be reached. Check DATABASE_URL, or run: askgrc doctor"
        ) from None


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes())) or ListRow.is_upgrade_owed()


def _migrate() -> None:
    """A library that is new here gets today's tables: replaying its history would take most of the time."""
    executor = MigrationExecutor(connection)
    graph, recorder = executor.loader.graph, executor.recorder
    ours = {app.label for app in apps.get_app_configs() if app.name.startswith("assistant.")}
    executor.migrate([node for node in graph.leaf_nodes() if node[0] in ours])
    begun = {label for label, _ in recorder.applied_migrations()}
    new = executor.loader.migrated_apps - begun
    with connection.schema_editor() as editor:
        for label in sorted(new):
            for model in apps.get_app_config(label).get_models():
                if model._meta.can_migrate(connection):
                    editor.create_model(model)
        for label, name in executor.loader.disk_migrations:
            if label in new:
                recorder.record_applied(label, name)
    call_command("migrate", verbosity=0, skip_checks=True)
