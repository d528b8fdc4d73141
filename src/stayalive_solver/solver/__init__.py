"""Chooses a method for each position, keeps the limits, and returns plain results."""
