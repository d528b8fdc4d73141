"""Bitboards and the rules as compiled functions, and the means to run them. Private."""
