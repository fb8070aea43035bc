"""Plans, sections and drill logs. A label is a `Word` that holds a whole run of text, at any angle."""
