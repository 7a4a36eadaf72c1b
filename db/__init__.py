"""What is kept: tables, migrations, queries, the job queue and photo files."""
