"""Files for use elsewhere, the same from the dashboard, the API and the CLI."""
