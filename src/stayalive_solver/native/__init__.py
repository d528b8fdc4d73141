"""Compiles kernels, keeps their machine code, and lets Python call them."""
