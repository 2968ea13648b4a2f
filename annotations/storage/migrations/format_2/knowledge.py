"""A person can add a kind-of link."""

from alembic import op


def upgrade() -> None:
    with op.batch_alter_table("curation") as table:
        table.drop_constraint(op.f("ck_curation_action"), type_="check")
        table.create_check_constraint(op.f("ck_curation_action"), "action IN ('pin', 'block', 'add', 'kind')")
