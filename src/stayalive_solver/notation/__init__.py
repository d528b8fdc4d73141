"""Text and files, to and from plain fields."""
