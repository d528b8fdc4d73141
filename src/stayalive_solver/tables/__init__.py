"""Exact values of sliding positions. Private."""
