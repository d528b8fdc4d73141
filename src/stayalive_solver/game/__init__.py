"""Boards, positions, moves, games and their values."""
