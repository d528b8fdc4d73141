"""Proofs of two-player positions with marbles in hand, their store and their check."""
