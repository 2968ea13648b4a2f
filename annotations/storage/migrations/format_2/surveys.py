"""A project keeps all its analyses of opinions, and users' corrections."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    """An analysis of format 1 keeps its job's number, which its download links hold."""
    connection = op.get_bind()
    earlier = connection.execute(sa.text("SELECT * FROM survey")).mappings().all()
    op.drop_table("survey")
    survey = op.create_table(
        "survey",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("source", sa.String(), nullable=False),
        sa.Column("resolver", sa.String(), nullable=False),
        sa.Column("product_column", sa.String()),
        sa.Column("kind", sa.String()),
        sa.Column("artefact", sa.String(), nullable=False),
        sa.Column("created", sa.Double(), nullable=False),
        *_keys("survey", "id"),
        sqlite_autoincrement=True,
    )
    op.create_index(op.f("ix_survey_project_id"), "survey", ["project_id"])
    if earlier:
        op.bulk_insert(survey, [{**row, "id": row["job_id"], "name": row["source"]} for row in earlier])
        if connection.dialect.name == "postgresql":
            op.execute("SELECT setval(pg_get_serial_sequence('survey', 'id'), max(id)) FROM survey")
    op.create_table(
        "attribute_edit",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("group_key", sa.String(), nullable=False),
        sa.Column("leader", sa.String(), nullable=False),
        sa.Column("name", sa.String()),
        sa.Column("hidden", sa.Boolean(), nullable=False),
        *_keys("attribute_edit", "project_id", "group_key"),
    )
    op.create_table(
        "rejected_opinion",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("fingerprint", sa.String(), nullable=False),
        sa.Column("text_hash", sa.String(), nullable=False),
        *_keys("rejected_opinion", "project_id", "fingerprint"),
    )


def _keys(table: str, *primary: str) -> tuple[sa.Constraint, sa.Constraint]:
    to_project = op.f(f"fk_{table}_project_id")
    return (
        sa.PrimaryKeyConstraint(*primary, name=op.f(f"pk_{table}")),
        sa.ForeignKeyConstraint(["project_id"], ["project.id"], name=to_project, ondelete="CASCADE"),
    )
