"""Fetching pages from the web, politely, to be read as saved files."""
