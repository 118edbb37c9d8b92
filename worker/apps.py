from importlib import import_module

from django.apps import AppConfig


class WorkerConfig(AppConfig):
    name = "worker"

    def ready(self) -> None:
        # Every process needs the Celery app, since `assistant` sends tasks through the current one.
        import_module("worker.celery")
