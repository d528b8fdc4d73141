"""Games and sets whose holes are not known."""
