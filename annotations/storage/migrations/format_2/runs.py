"""A run's number is never used again, and a run knows which gold it was scored on, and when."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    op.add_column("snapshot", sa.Column("gold", sa.JSON(none_as_null=True)))
    op.add_column("run", sa.Column("gold", sa.JSON(none_as_null=True)))
    op.add_column("run", sa.Column("scored", sa.Double))
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("run", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
