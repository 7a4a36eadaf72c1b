"""What is known: labels, photos, boundaries, models, severity and priority. No SQL, no web."""
