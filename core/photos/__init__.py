"""Photo files: finding, reading and drawing on them."""
