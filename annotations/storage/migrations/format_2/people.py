"""Invitations and reset links know who made them, and a project's number is never used again."""

import sqlalchemy as sa
from alembic import op


def upgrade() -> None:
    with op.batch_alter_table("invitation", table_kwargs={"sqlite_autoincrement": True}) as invitation:
        invitation.add_column(sa.Column("made_by", sa.Integer))
        invitation.create_foreign_key("fk_invitation_made_by", "account", ["made_by"], ["id"], ondelete="CASCADE")
    op.create_table(
        "reset_link",
        sa.Column("token_hash", sa.String, primary_key=True),
        sa.Column("account_id", sa.Integer, sa.ForeignKey("account.id", ondelete="CASCADE"), nullable=False),
        sa.Column("made_by", sa.Integer, sa.ForeignKey("account.id", ondelete="CASCADE"), nullable=False),
        sa.Column("expires", sa.Double, nullable=False),
    )
    if op.get_bind().dialect.name == "sqlite":
        with op.batch_alter_table("project", recreate="always", table_kwargs={"sqlite_autoincrement": True}):
            pass
