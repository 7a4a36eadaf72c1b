"""Assessing stored photos in the background."""
