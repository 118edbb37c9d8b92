"""Django's PostgreSQL backend, quick to recover from a restart of the server."""

from typing import Any

import psycopg
from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    pool: Any

    def get_new_connection(self, conn_params: Any) -> Any:
        """The pool's own check finds dead connections one by one, and sleeps twice as long after each."""
        connection = super().get_new_connection(conn_params)
        if not self.pool:
            return connection
        try:
            connection.execute("")
        except psycopg.OperationalError:
            self.pool.drain()
            self.pool.putconn(connection)
            return super().get_new_connection(conn_params)
        return connection
