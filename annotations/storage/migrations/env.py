"""Run by Alembic, on the connection and inside the transaction that `Workspace` hands it."""

from alembic import context

from annotations.storage.tables.projects import ProjectRow

context.configure(
    connection=context.config.attributes["connection"], target_metadata=ProjectRow.metadata, render_as_batch=True
)
context.run_migrations()
