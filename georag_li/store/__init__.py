"""The knowledge base on disk: one SQLite file, and the indexes derived from it."""
