"""Capture on PostgreSQL: permanent triggers that do nothing unless their own transaction asks."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

import msgspec
from sqlalchemy import ARRAY, DateTime, text
from sqlalchemy.dialects.postgresql import DOMAIN, HSTORE
from sqlalchemy.types import NullType

from pactrun.apps.capture.base import Capture
from pactrun.apps.effects import Table, Write
from pactrun.apps.values import ColumnType, Row
from pactrun.journal.database import WRITERS_LOCK

_ON = "current_setting('pact.capture', true) = 'on'"
_NAME = "CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END"
_CLASSES = "pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace"
_THEIRS = "c.relkind IN ('r', 'p') AND n.nspname !~ '^(pg_|information_schema$)' AND c.relname !~ '^pact_'"
_WRITTEN = ("inserted", "updated", "deleted")
_CAPTURED = (
    "EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.oid AND tgname = 'pact_capture' AND tgenabled <> 'D')"
)

# A row of pact_changes is never committed: `pact_unfinished` fails a COMMIT that finds the marker row.
MACHINERY = (
    """CREATE UNLOGGED TABLE pact_changes (
        id bigint GENERATED ALWAYS AS IDENTITY, relation oid, old text, new text
    )""",
    """CREATE FUNCTION pact_refuse() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
        IF EXISTS (SELECT FROM pact_changes WHERE relation IS NULL) THEN
            RAISE EXCEPTION 'An operation cannot commit or truncate';
        END IF;
        RETURN NULL;
    END $$""",
    """CREATE CONSTRAINT TRIGGER pact_unfinished AFTER INSERT ON pact_changes INITIALLY DEFERRED
        FOR EACH ROW WHEN (NEW.relation IS NULL) EXECUTE FUNCTION pact_refuse()""",
)


def _image(row: str) -> str:
    """The row as JSON, and the places of the columns whose null is a JSON null and not an SQL NULL."""
    cells = f"""string_to_array(regexp_replace(btrim(CAST({row} AS text), '()'), '"[^"]*"', '', 'g'), ',')"""
    return f"CAST(json_build_array(to_json({row}), array_positions({cells}, 'null')) AS text)"


CAPTURE_FUNCTION = f"""CREATE OR REPLACE FUNCTION pact_capture() RETURNS trigger
    LANGUAGE plpgsql SET search_path FROM CURRENT AS $$ BEGIN
        INSERT INTO pact_changes (relation, old, new) VALUES (
            coalesce(pg_partition_root(TG_RELID), TG_RELID),
            CASE WHEN TG_OP <> 'INSERT' THEN {_image("OLD")} END,
            CASE WHEN TG_OP <> 'DELETE' THEN {_image("NEW")} END
        );
        RETURN NULL;
    END $$"""
_IMAGE = msgspec.json.Decoder(tuple[msgspec.Raw, list[int]])
_CELLS = msgspec.json.Decoder(dict[str, msgspec.Raw])


class PostgresCapture(Capture):
    WRITING_ISOLATION = "READ COMMITTED"
    REHEARSING_ISOLATION = "REPEATABLE READ"

    def add_triggers(self) -> None:
        lacking = (
            f"SELECT {_NAME} FROM {_CLASSES} WHERE {_THEIRS} AND NOT c.relispartition AND NOT {_CAPTURED}"
        )
        for (name,) in self._run(f"{lacking} AND pg_has_role(c.relowner, 'USAGE')"):
            self._run(
                f"CREATE OR REPLACE TRIGGER pact_capture AFTER INSERT OR UPDATE OR DELETE"
                f" ON {self._table(name)} FOR EACH ROW WHEN ({_ON}) EXECUTE FUNCTION pact_capture()"
            )
            self._run(
                f"CREATE OR REPLACE TRIGGER pact_truncate BEFORE TRUNCATE ON {self._table(name)}"
                f" FOR EACH STATEMENT WHEN ({_ON}) EXECUTE FUNCTION pact_refuse()"
            )
            # Bulk jobs turn ordinary triggers off, with session_replication_role.
            always = "ENABLE ALWAYS TRIGGER pact_capture, ENABLE ALWAYS TRIGGER pact_truncate"
            self._run(f"ALTER TABLE {self._table(name)} {always}")

    def begin(self, *, alone: bool) -> None:
        self._run("SET LOCAL lock_timeout = '10s'")
        if alone:
            self._run(WRITERS_LOCK)

    def lock(self, tables: Sequence[str]) -> None:
        # SERIALIZABLE would not stop a phantom from one of the application's READ COMMITTED writers.
        if present := [name for name in map(self._table, sorted(tables)) if self._exists(name)]:
            self._run(f"LOCK TABLE {', '.join(present)} IN SHARE ROW EXCLUSIVE MODE")

    def tables(self) -> list[str]:
        query = f"SELECT {_NAME} FROM {_CLASSES} WHERE {_THEIRS} AND NOT c.relispartition"
        return [name for (name,) in self._run(query)]

    @contextmanager
    def aside(self, cursor: Any) -> Iterator[None]:
        cursor.execute("SAVEPOINT pact_aside")
        try:
            yield
        finally:
            cursor.execute("ROLLBACK TO pact_aside")
            cursor.execute("RELEASE pact_aside")

    def definitions(self) -> list[tuple[str, str]]:
        theirs = "n.nspname !~ '^(pg_|information_schema$)'"
        return self._run(
            f"SELECT c.relname, pg_get_triggerdef(t.oid) FROM {_CLASSES}"
            " JOIN pg_trigger t ON t.tgrelid = c.oid WHERE NOT t.tgisinternal AND t.tgname !~ '^pact_'"
            f" UNION ALL SELECT c.relname, pg_get_viewdef(c.oid) FROM {_CLASSES}"
            f" WHERE c.relkind = 'v' AND {theirs}"
            " UNION ALL SELECT p.proname, coalesce(pg_get_function_sqlbody(p.oid), p.prosrc)"
            f" FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace WHERE {theirs}"
        )

    def column_values(self, table: str, column: str) -> Iterator[Any]:
        """None, if the application's role may not read them."""
        allowed = "has_schema_privilege(n.oid, 'USAGE') AND has_column_privilege(c.oid, :column, 'SELECT')"
        query = f"SELECT {allowed} FROM {_CLASSES} WHERE {_THEIRS} AND {_NAME} = :name"
        if self._run(query, name=table, column=column) == [(True,)]:
            yield from super().column_values(table, column)

    def touched(self) -> list[str]:
        locked = "SELECT relation FROM pg_locks WHERE pid = pg_backend_pid()"
        query = (
            f"SELECT {_NAME} FROM {_CLASSES} WHERE {_THEIRS} AND NOT c.relispartition AND c.oid IN ({locked})"
        )
        return sorted(name for (name,) in self._run(query))

    @contextmanager
    def recording(self, writes: list[Write]) -> Iterator[None]:
        unseen = self._unseen_writes()
        self._run("SET LOCAL pact.capture = 'on'")
        self._run("INSERT INTO pact_changes (relation) VALUES (NULL)")
        yield
        if not self._run(f"DELETE FROM pact_changes WHERE relation IS NULL AND {_ON} RETURNING id"):
            self.escapes.append("ends the transaction, or changes a setting")
        # Deferred triggers have effects too.
        self._run("SET CONSTRAINTS ALL IMMEDIATE")
        self._run("SET LOCAL pact.capture = 'off'")
        for name, _ in self._unseen_writes() - unseen:
            if name.startswith("pg_"):
                self.escapes.append("changes the schema")
                continue
            remedy = "" if name.startswith("pact_") else " until install() has run again"
            self.escapes.append(f"writes to {name}, where Pact cannot capture changes{remedy}")
        writes += self._run(
            f"WITH taken AS (DELETE FROM pact_changes RETURNING *) SELECT {_NAME}, taken.old, taken.new"
            f" FROM {_CLASSES} JOIN taken ON relation = c.oid ORDER BY id"
        )

    def before_statement(self, sql: str, parameters: Any) -> None:
        """The triggers need no help."""

    def clock(self) -> tuple[datetime, int]:
        [(now, zone)] = self._run("SELECT extract(epoch FROM now()), extract(timezone FROM now())")
        return datetime.fromtimestamp(float(now), UTC), int(zone)

    def decode(self, table: Table, image: str) -> Row:
        document, json_nulls = _IMAGE.decode(image)
        row: Row = {}
        for at, (column, raw) in enumerate(_CELLS.decode(document).items(), 1):
            cell = bytes(raw).decode()
            if _is_json(table, column):
                row[column] = None if cell == "null" and at not in json_nulls else cell
            else:
                row[column] = json.loads(cell, parse_float=str)
        return {column: row.get(column) for column in table.columns}

    def as_fetched(self, table: Table, row: Row) -> Row:
        return {name: json.loads(v) if v and _is_json(table, name) else v for name, v in row.items()}

    def edited(self, table: Table, image: str, keys: Mapping[str, int | None]) -> str:
        document, json_nulls = _IMAGE.decode(image)
        return msgspec.json.encode([{**_CELLS.decode(document), **keys}, json_nulls]).decode()

    def images(self, table: Table, columns: Sequence[str], values: Row | str) -> list[str]:
        rows = f"{self._table(table.name)} t, {self._record(table, 'now')} n"
        query = f"SELECT {_image('t.*')} FROM {rows} WHERE {self._agree(table, columns)}"
        now = values if isinstance(values, str) else json.dumps([values])
        return [image for (image,) in self._run(query, now=now)]

    def put(self, table: Table, now: str | None, wanted: str | None, columns: Sequence[str]) -> None:
        name, names = self._table(table.name), ", ".join(map(self.quote, columns))
        row = self.decode(table, wanted) if wanted else {}
        # JSON is written as the text that it was: a record would respell a string, and drop a null.
        texts = {
            f"v{at}": row.get(each) for at, each in enumerate(columns) if table.type_of(each).kind == "json"
        }
        cells = (
            f"CAST(CAST(:v{at} AS text) AS json)" if f"v{at}" in texts else self.quote(each)
            for at, each in enumerate(columns)
        )
        source = f"SELECT {', '.join(cells)} FROM {self._record(table, 'wanted')}"
        if not now:
            self._run(
                f"INSERT INTO {name} ({names}) OVERRIDING SYSTEM VALUE {source}", wanted=wanted, **texts
            )
            return
        one = (
            f"SELECT t.tableoid, t.ctid FROM {name} t, {self._record(table, 'now')} n"
            f" WHERE {self._agree(table, table.key or table.columns)} LIMIT 1"
        )
        action = f"UPDATE {name} SET ({names}) = ({source})" if wanted else f"DELETE FROM {name}"
        self._run(f"{action} WHERE (tableoid, ctid) = ({one})", now=now, wanted=wanted, **texts)

    def _column_type(self, declared: Any) -> ColumnType:
        if isinstance(declared, DOMAIN):
            return self._column_type(declared.data_type)
        # An image holds these as JSON. A type that SQLAlchemy does not know may be a composite one.
        if isinstance(declared, ARRAY | HSTORE | NullType):
            return ColumnType("structure")
        if isinstance(declared, DateTime) and declared.timezone:
            return ColumnType("instant")
        return super()._column_type(declared)

    def _run(self, sql: str, /, **values: Any) -> list[Any]:
        result = self.connection.execute(text(sql), values)
        return [tuple(row) for row in result] if result.returns_rows else []

    def _unseen_writes(self) -> set[tuple[str, int]]:
        """The statistics count writes to tables that have no trigger: Pact's own and the catalogue too."""
        written = " + ".join(f"pg_stat_get_xact_tuples_{how}(c.oid)" for how in _WRITTEN)
        return set(
            self._run(
                f"SELECT {_NAME}, {written} FROM {_CLASSES} WHERE c.relkind IN ('r', 'm')"
                f" AND {written} > 0 AND c.relname <> 'pact_changes' AND NOT {_CAPTURED}"
            )
        )

    def _exists(self, quoted: str) -> bool:
        return bool(self._run("SELECT to_regclass(:name) IS NOT NULL", name=quoted.replace("\\:", ":"))[0][0])

    def _table(self, name: str) -> str:
        return ".".join(map(self.quote, name.split(".", 1)))

    def _record(self, table: Table, parameter: str) -> str:
        document = f"CAST(CAST(:{parameter} AS text) AS json) -> 0"
        return f"json_populate_record(CAST(NULL AS {self._table(table.name)}), {document})"

    def _agree(self, table: Table, columns: Sequence[str]) -> str:
        if not table.key and tuple(columns) == table.columns:
            return "to_jsonb(t.*) = to_jsonb(n.*)"  # Unlike `=` on columns, this matches nulls.
        return " AND ".join(f"t.{column} = n.{column}" for column in map(self.quote, columns))


def _is_json(table: Table, column: str) -> bool:
    return table.type_of(column).kind in ("json", "structure")
