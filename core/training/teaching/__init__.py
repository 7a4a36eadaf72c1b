"""Large models complete a dataset's labels, at training time only."""
