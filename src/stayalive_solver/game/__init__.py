"""Boards, positions, moves, records, their notation, and the results of solving them."""
