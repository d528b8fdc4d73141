"""Bitboards, the rules of the game, and what follows from them without a search."""
