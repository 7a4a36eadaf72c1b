"""Alembic migrations. `db.database` applies them whenever a store is opened."""
