"""Labelled photos: Earleaf's own layout, and the way into it from other formats."""
