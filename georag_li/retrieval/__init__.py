"""Asking a knowledge base."""
