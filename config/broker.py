"""Celery's settings for the queue, which senders and workers share."""

from pathlib import Path
from typing import Any

from pydantic import SecretStr

from config.redis_url import split_tls


def broker_settings(redis_url: SecretStr | None, home: Path) -> dict[str, Any]:
    if redis_url:
        url, tls = split_tls(redis_url.get_secret_value())
        return {
            "broker_url": url,
            # With a transport class named, kombu ignores the URL's scheme.
            "broker_use_ssl": tls,
            "broker_transport": "worker.transports:RedisTransport",
            "broker_transport_options": {
                "visibility_timeout": 120,
                "unacked_restore_interval": 5,
                "unacked_restore_throttle": 1,
                "socket_timeout": 5,
                "socket_connect_timeout": 2,
                "socket_keepalive": True,
                "health_check_interval": 10,
            },
        }
    messages = home / "queue"
    return {
        "broker_url": "filesystem://localhost//",
        "broker_transport": "worker.transports:FileTransport",
        "broker_transport_options": {
            "data_folder_in": str(messages),
            "data_folder_out": str(messages),
            "control_folder": str(home / "queue-control"),
            "polling_interval": 0.02,
        },
        "worker_enable_remote_control": False,
    }
