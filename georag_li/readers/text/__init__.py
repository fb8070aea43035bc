"""Plain text: prose, Markdown and data exports."""
