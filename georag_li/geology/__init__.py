"""Text to measurements, coordinates, terms and search tokens."""
