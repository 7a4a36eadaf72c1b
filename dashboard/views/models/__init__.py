"""The pages for models: their cards, their scores, and trials on a farm's own photos."""
