from django.db import migrations

ROW = "(SELECT id FROM semantic_wordrow WHERE record_id = {}.id)"
ADD = f"INSERT INTO semantic_words (rowid, text) VALUES ({ROW.format('new')}, new.search_text);"
REMOVE = (
    "INSERT INTO semantic_words (semantic_words, rowid, text) "
    f"VALUES ('delete', {ROW.format('old')}, old.search_text);"
)
STATEMENTS = {
    # FTS5 knows a row by an integer, and VACUUM may change a record's own rowid.
    # A migration that makes SQLite rebuild the records' table drops the triggers, and must make them again.
    "sqlite": [
        "CREATE TABLE semantic_wordrow (id INTEGER PRIMARY KEY, record_id char(32) NOT NULL UNIQUE)",
        "CREATE VIRTUAL TABLE semantic_words USING "
        "fts5(text, content='', tokenize='ascii', detail=none, columnsize=0)",
        "INSERT INTO semantic_wordrow (record_id) SELECT id FROM register_record",
        "INSERT INTO semantic_words (rowid, text) SELECT w.id, search_text "
        "FROM semantic_wordrow w JOIN register_record r ON r.id = record_id ORDER BY w.id",
        "CREATE TRIGGER semantic_words_add AFTER INSERT ON register_record "
        f"BEGIN INSERT INTO semantic_wordrow (record_id) VALUES (new.id); {ADD} END",
        "CREATE TRIGGER semantic_words_change AFTER UPDATE OF search_text ON register_record "
        f"WHEN new.search_text <> old.search_text BEGIN {REMOVE} {ADD} END",
        "CREATE TRIGGER semantic_words_remove AFTER DELETE ON register_record "
        f"BEGIN {REMOVE} DELETE FROM semantic_wordrow WHERE record_id = old.id; END",
    ],
    "postgresql": [
        # Its cost keeps the planner from calling it for each record, where the index would do.
        "CREATE FUNCTION semantic_words(text) RETURNS tsvector LANGUAGE plpgsql IMMUTABLE STRICT PARALLEL SAFE "
        "COST 5000 AS $$ BEGIN RETURN "
        "array_to_tsvector(array_remove(string_to_array($1, ' '), '')::varchar(100)[]::text[]); END $$",
        "CREATE INDEX semantic_words_index ON register_record USING gin (semantic_words(search_text))",
    ],
}


def create(apps, editor):
    for statement in STATEMENTS[editor.connection.vendor]:
        editor.execute(statement)


class Migration(migrations.Migration):
    dependencies = [("semantic", "0002_of_records"), ("register", "0004_drop_the_kinds_tables")]
    operations = [migrations.RunPython(create)]
