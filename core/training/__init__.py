"""Training and scoring a model on labelled photos."""
