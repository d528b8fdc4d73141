"""Exact values with three or four seats: forced wins, and small state spaces."""
