"""A job's number is never used again, and a worker says why a GPU is not usable."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("worker", sa.Column("unusable", sa.JSON(none_as_null=True)))
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("job", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
