"""Pictures of pages to positioned words."""
