"""Saved web pages and mail."""
