"""Two-player proofs once they are found: the store, the book, and their independent check. Private."""
