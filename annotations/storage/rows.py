"""A table's rows as plain values, which mean the same on both databases, read and written a batch at a time."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from typing import Any

from sqlalchemy import JSON, Boolean, Connection, Engine, Table, Text, cast, column, func, select, table, text

Row = Sequence[Any]

_BATCH = 500


@contextmanager
def frozen(engine: Engine) -> Iterator[Connection]:
    """Sees the database as it was at its first query, and holds no writer up."""
    with engine.connect() as connection:
        if connection.dialect.name != "sqlite":
            connection.execution_options(isolation_level="REPEATABLE READ")
        yield connection


def read_batches(connection: Connection, source: Table) -> Iterator[Sequence[Row]]:
    """JSON stays text."""
    columns = (cast(field, Text) if isinstance(field.type, JSON) else field for field in source.columns)
    with connection.execute(select(*columns).execution_options(yield_per=_BATCH)) as result:
        yield from ([*map(tuple, batch)] for batch in result.partitions())


def write_rows(connection: Connection, target: Table, names: Sequence[str], rows: Iterable[Row]) -> int:
    """Returns their number."""
    types = {name: Boolean if isinstance(target.columns[name].type, Boolean) else None for name in names}
    statement = table(target.name, *(column(name, kind) for name, kind in types.items())).insert()
    remaining, count = iter(rows), 0
    while batch := [dict(zip(names, row, strict=True)) for row in islice(remaining, _BATCH)]:
        connection.execute(statement, batch)
        count += len(batch)
    return count


def last_id(connection: Connection, source: Table) -> int | None:
    """The highest id that the table has given out, also if that row has been deleted since."""
    if "id" not in source.columns:
        return None
    if connection.dialect.name == "sqlite":
        given = text("SELECT seq FROM sqlite_sequence WHERE name = :name")
    else:
        given = text("SELECT pg_sequence_last_value(pg_get_serial_sequence(:name, 'id'))")
    highest = connection.scalar(given, {"name": source.name}), connection.scalar(select(func.max(source.columns.id)))
    return max(filter(None, highest), default=None)


def set_last_id(connection: Connection, target: Table, last: int | None) -> None:
    if last is None:
        return
    values = {"name": target.name, "last": last}
    if connection.dialect.name == "sqlite":
        connection.execute(text("DELETE FROM sqlite_sequence WHERE name = :name"), values)
        connection.execute(text("INSERT INTO sqlite_sequence VALUES (:name, :last)"), values)
    else:
        connection.execute(text("SELECT setval(pg_get_serial_sequence(:name, 'id'), :last)"), values)
