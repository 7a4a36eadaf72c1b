"""From a photo to its assessment."""
