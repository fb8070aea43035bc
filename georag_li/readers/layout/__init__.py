"""Positioned words to blocks: one path for text layers and for OCR."""
