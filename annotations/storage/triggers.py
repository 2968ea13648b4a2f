"""Triggers, which keep what is stored for speed true whoever writes to the tables.

They are no part of a revision: SQLite loses a table's triggers when a migration rebuilds it. So they are dropped before
migrations and created after them, and a migration that changes what a summary counts adds 1 to `summary.changes`.
"""

from typing import NamedTuple

from sqlalchemy import Connection


class _Trigger(NamedTuple):
    table: str
    event: str
    statement: str
    when: str = "true"


def _mark(document_id: str) -> str:
    return f"UPDATE summary SET changes = changes + 1 WHERE document_id = {document_id}"


_EVENTS = {"INSERT": "NEW", "UPDATE": "NEW", "DELETE": "OLD"}
_SUMMARISED = ("name", "domain", "split", "came_labelled", "for_labelling")
_MOVE_BOOKMARKS = (
    "UPDATE bookmark SET priority = NEW.priority WHERE project_id = NEW.project_id AND priority > NEW.priority"
)
_MARK_SIBLINGS = (
    "UPDATE summary SET changes = changes + 1 WHERE judged > 0 AND document_id IN "
    "(SELECT id FROM document WHERE project_id = OLD.project_id AND conversation = OLD.conversation)"
)

_TRIGGERS = {
    "new_document": _Trigger(
        "document",
        "INSERT",
        "INSERT INTO summary (document_id, corpus_id, changes) VALUES (NEW.id, NEW.corpus_id, 1)",
    ),
    "changed_document": _Trigger(
        "document",
        f"UPDATE OF {', '.join(_SUMMARISED)}",
        _mark("NEW.id"),
        " OR ".join(f"NEW.{column} <> OLD.{column}" for column in _SUMMARISED),
    ),
    "rewritten_document": _Trigger("document", "UPDATE OF record", _mark("NEW.id")),
    "deleted_document": _Trigger("document", "DELETE", _mark("OLD.id")),
    **{
        f"{event.lower()}_{table}": _Trigger(table, event, _mark(f"{row}.document_id"))
        for table in ("pair", "judgement", "adjudication")
        for event, row in _EVENTS.items()
    },
    **{
        f"{event.lower()}_referral": _Trigger(
            "referral", event, _mark(f"(SELECT document_id FROM pair WHERE id = {row}.pair_id)")
        )
        for event, row in _EVENTS.items()
    },
    "deleted_thread": _Trigger("document", "DELETE", _MARK_SIBLINGS, "OLD.conversation IS NOT NULL"),
    **{
        f"{event.lower()}_round_document": _Trigger("round_document", event, _mark(f"{row}.document_id"))
        for event, row in _EVENTS.items()
    },
    "new_assignment": _Trigger("assignment", "INSERT", _mark("NEW.document_id"), "NEW.finished"),
    "finished_assignment": _Trigger("assignment", "UPDATE OF finished", _mark("NEW.document_id")),
    "deleted_assignment": _Trigger("assignment", "DELETE", _mark("OLD.document_id"), "OLD.finished"),
    "arrived_in_queue": _Trigger("document", "INSERT", _MOVE_BOOKMARKS, "NEW.is_open"),
    "moved_in_queue": _Trigger("document", "UPDATE OF project_id, is_open, priority", _MOVE_BOOKMARKS, "NEW.is_open"),
}


def create_triggers(connection: Connection) -> None:
    for name, (table, event, statement, when) in _TRIGGERS.items():
        head = f"CREATE TRIGGER corefdesk_{name} AFTER {event} ON {table} FOR EACH ROW WHEN ({when})"
        if connection.dialect.name == "sqlite":
            connection.exec_driver_sql(f"{head} BEGIN {statement}; END")
        else:
            body = f"$$ BEGIN {statement}; RETURN NULL; END $$"
            connection.exec_driver_sql(f"CREATE FUNCTION corefdesk_{name}() RETURNS trigger LANGUAGE plpgsql AS {body}")
            connection.exec_driver_sql(f"{head} EXECUTE FUNCTION corefdesk_{name}()")


def drop_triggers(connection: Connection) -> None:
    """Also those that only an earlier release had."""
    if connection.dialect.name == "sqlite":
        listing, drop = "SELECT name FROM sqlite_master WHERE type = 'trigger'", "DROP TRIGGER {}"
    else:
        listing = "SELECT routine_name FROM information_schema.routines WHERE routine_schema = current_schema()"
        drop = "DROP FUNCTION {} CASCADE"
    for name in connection.exec_driver_sql(listing).scalars().all():
        if name.startswith("corefdesk_"):
            connection.exec_driver_sql(drop.format(name))
