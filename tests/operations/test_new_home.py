import re
import sqlite3
from contextlib import closing

from tests.support.instance import Instance
from tests.support.migrated import copy_migrated_into
from tests.support.processes import wait_for

_COLUMNS = """
SELECT t.name, c.name, c.type, c."notnull", c.pk FROM sqlite_schema t, pragma_table_info(t.name) c
WHERE t.type = 'table'
"""
_INDEXES = """
SELECT t.name, i."unique", i.partial, (SELECT group_concat(name) FROM pragma_index_info(i.name))
FROM sqlite_schema t, pragma_index_list(t.name) i WHERE t.type = 'table'
"""
_APPLIED = "SELECT app, name FROM django_migrations"


def test_a_new_home_gets_a_sign_in_link_and_the_tables_that_every_migration_would_give(tmp_path):
    instance = Instance(tmp_path / "home", DATABASE_URL="", REDIS_URL="")
    with instance.start("serve", "--init"):
        wait_for(lambda: re.search(rf"^{instance.url}/sign-in/\S+$", instance.log.read_text(), re.MULTILINE))
    assert instance.sql("SELECT username, role FROM register_person") == [("admin", "admin")]

    with closing(sqlite3.connect(":memory:")) as replayed:
        copy_migrated_into(replayed)
        for statement in (_COLUMNS, _INDEXES, _APPLIED):
            assert set(instance.sql(statement)) == set(replayed.execute(statement))
