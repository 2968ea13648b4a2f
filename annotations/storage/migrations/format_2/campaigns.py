"""Rounds, versions of the guidelines, flags, suggested chains and adapted models."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    _extend_queue()
    _add_suggestions()
    _add_rounds()


def _extend_queue() -> None:
    for name in ("skipped", "given", "looking", "assisted"):
        op.add_column("assignment", sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
    op.add_column("assignment", sa.Column("completed", sa.Double()))
    op.add_column("assignment", sa.Column("corrections", sa.Integer()))
    op.add_column("assignment", sa.Column("mentions", sa.Integer()))
    op.create_index("ix_assignment_completed", "assignment", ["completed"])

    marks = op.get_bind().execute(sa.text("SELECT project_id, account_id, priority, served FROM bookmark")).mappings()
    kept = [{**mark, "by_pair": True} for mark in marks]
    op.drop_table("bookmark")
    columns = _required(by_pair=sa.Boolean(), priority=sa.Double(), served=sa.Integer())
    op.bulk_insert(_create("bookmark", ["project", "account"], ["project_id", "account_id", "by_pair"], columns), kept)
    op.create_index("ix_bookmark_place", "bookmark", ["project_id", "priority"])

    columns = _required(reason=sa.String(), note=sa.String(), created=sa.Double())
    _create("flag", ["document", "account"], ["document_id", "account_id"], columns)


def _add_suggestions() -> None:
    columns = _required(edition=sa.String(), source=sa.String(), version=sa.Integer(), title=sa.String())
    columns += _required(notice=sa.String(), doubt=sa.Double(), created=sa.Double())
    columns += [sa.Column("mentions", sa.JSON()), sa.Column("chains", sa.JSON()), *_required(links=sa.JSON())]
    _create("suggested", ["document"], ["document_id"], columns)
    op.create_index("ix_suggested_doubt", "suggested", ["doubt"])

    columns = _required(id=sa.Integer(), source=sa.String(), learnt=sa.Integer(), held_back=sa.Integer())
    columns += [sa.Column("version", sa.Integer()), sa.Column("artefact", sa.String())]
    columns += [sa.Column("before", sa.Double()), sa.Column("after", sa.Double()), *_required(created=sa.Double())]
    _create("adaptation", ["project"], ["id"], columns)
    op.create_index("ix_adaptation_project_id", "adaptation", ["project_id"])
    _create("learnt", ["adaptation", "document"], ["adaptation_id", "document_id"], [])
    op.create_index("ix_learnt_document_id", "learnt", ["document_id"])


def _add_rounds() -> None:
    columns = _required(version=sa.Integer(), created=sa.Double(), reviews=sa.String(), threads=sa.String())
    _create("guidelines", ["project"], ["project_id", "version"], columns)

    columns = _required(id=sa.Integer(), name=sa.String(), overlap=sa.Double(), annotators=sa.Integer())
    columns += [*_required(guidelines_version=sa.Integer(), created=sa.Double()), sa.Column("closed", sa.Double())]
    unique = sa.UniqueConstraint("project_id", "name", name=op.f("uq_round_project_id_name"))
    _create("round", ["project"], ["id"], [*columns, unique], sqlite_autoincrement=True)
    _create("round_person", ["round", "account"], ["round_id", "account_id"], [])
    op.create_index("ix_round_person_account_id", "round_person", ["account_id"])
    columns = _required(position=sa.Integer(), wanted=sa.Integer())
    _create("round_document", ["document", "round"], ["document_id"], columns)
    op.create_index("ix_round_document_place", "round_document", ["round_id", "position"])


def _required(**types: Any) -> list[Any]:
    return [sa.Column(name, kind, nullable=False) for name, kind in types.items()]


def _create(name: str, parents: list[str], key: list[str], columns: list[Any], **options: Any) -> sa.Table:
    """A table whose rows are deleted with any of their parents."""
    references = (
        sa.Column(
            f"{parent}_id",
            sa.Integer(),
            sa.ForeignKey(f"{parent}.id", name=op.f(f"fk_{name}_{parent}_id"), ondelete="CASCADE"),
            nullable=False,
        )
        for parent in parents
    )
    primary = sa.PrimaryKeyConstraint(*key, name=op.f(f"pk_{name}"))
    return op.create_table(name, *references, *columns, primary, **options)
