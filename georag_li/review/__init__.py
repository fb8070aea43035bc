"""Review by a geologist: the queue of doubts, and the page that shows it."""

from georag_li.review.queue import Item, Review

__all__ = ["Item", "Review"]
