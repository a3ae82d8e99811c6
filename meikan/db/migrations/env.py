"""Alembic's entry point. `meikan.db.schema.migrate` hands it an open transaction."""

from alembic import context

context.configure(connection=context.config.attributes["connection"], version_table_schema="meikan_store")
context.run_migrations()
