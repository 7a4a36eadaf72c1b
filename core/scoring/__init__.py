"""How well a model does on labelled photos, through the same path that users run."""
