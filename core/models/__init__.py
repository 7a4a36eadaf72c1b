"""Models: their networks, weights and cards."""
