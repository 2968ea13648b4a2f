"""Edits beside answers, what help a person has seen, and the state of a document's gold."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    _judgements()
    _sightings()
    op.add_column("summary", sa.Column("state", sa.String(), nullable=False, server_default="unlabelled"))
    op.add_column("summary", sa.Column("held_back", sa.String(), nullable=True))
    for name in ("disagreement", "assisted"):
        op.add_column("summary", sa.Column(name, sa.Integer(), nullable=False, server_default="0"))
    op.add_column("summary", sa.Column("assisted_by", sa.JSON(), nullable=True))
    op.create_index(op.f("ix_adjudication_account_id"), "adjudication", ["account_id", "id"])
    op.execute("UPDATE summary SET changes = changes + 1")


def _judgements() -> None:
    op.drop_index("ix_judgement_document", "judgement")
    with op.batch_alter_table("judgement") as table:
        table.add_column(sa.Column("suggested_by", sa.JSON(), nullable=True))
        table.add_column(sa.Column("edit", sa.JSON(), nullable=True))
        table.drop_constraint(op.f("ck_judgement_about"), type_="check")
        table.create_check_constraint(
            op.f("ck_judgement_about"),
            "(pair_id IS NULL) = (answer IS NULL) AND (pair_id IS NULL) <> (chains IS NULL AND edit IS NULL)",
        )
    op.create_index("ix_judgement_document", "judgement", ["document_id", "account_id", "id"])
    shared = sa.text("basis = 'shared'")
    op.create_index("ix_judgement_shared", "judgement", ["document_id"], sqlite_where=shared, postgresql_where=shared)


def _sightings() -> None:
    op.create_table(
        "sighting",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("document_id", sa.Integer(), nullable=False),
        sa.Column("account_id", sa.Integer(), nullable=False),
        sa.Column("pair_id", sa.Integer(), nullable=True),
        sa.Column("suggested_by", sa.String(), nullable=True),
        sa.CheckConstraint("(pair_id IS NULL) <> (suggested_by IS NULL)", name=op.f("ck_sighting_about")),
        *(
            sa.ForeignKeyConstraint(
                [f"{table}_id"], [f"{table}.id"], name=op.f(f"fk_sighting_{table}_id"), ondelete="CASCADE"
            )
            for table in ("document", "account", "pair")
        ),
        sa.PrimaryKeyConstraint("id", name=op.f("pk_sighting")),
    )
    op.create_index("ix_sighting_document", "sighting", ["document_id", "account_id"])
    op.create_index(op.f("ix_sighting_pair_id"), "sighting", ["pair_id"])
