"""Blocks to chunks, along the heading tree."""
